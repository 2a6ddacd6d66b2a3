// As much of the preprocessor as reading a signature needs: quoted includes, conditions, and macros
// without arguments. The compiler gets the original text.
#pragma once

#include <functional>
#include <map>

#include "tokens.hpp"

namespace heddle::source {

using SourcePtr = std::shared_ptr<const SourceFile>;

struct Include {
  const Token* directive;
  std::string name;  // as spelled
  SourcePtr file;    // null if it is left to the compiler
};

struct Macro {
  std::optional<std::vector<std::string_view>> parameters;  // of one that is like a function
  std::vector<Token> body;
};

struct Unit {
  SourcePtr main;
  std::vector<Include> includes;
  std::vector<Token> tokens;
  std::map<std::string_view, Macro> macros;  // the last definition of each
};

// Gives the file that `includer` means by a name, or null. The same file is the same pointer.
using IncludeReader = std::function<SourcePtr(const SourceFile& includer, const std::string& name)>;

Unit preprocess(SourcePtr main, const IncludeReader& read);

}  // namespace heddle::source
