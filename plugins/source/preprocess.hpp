// As much of the preprocessor as reading a signature needs: quoted includes, conditions, and macros
// without arguments. The compiler gets the original text.
#pragma once

#include <functional>

#include "tokens.hpp"

namespace heddle::source {

using SourcePtr = std::shared_ptr<const SourceFile>;

struct Include {
  const Token* directive;
  std::string name;  // as spelled
  SourcePtr file;    // null if it is left to the compiler
};

struct Unit {
  SourcePtr main;
  std::vector<Include> includes;
  std::vector<Token> tokens;
};

// Gives the file that `includer` means by a name, or null. The same file is the same pointer.
using IncludeReader = std::function<SourcePtr(const SourceFile& includer, const std::string& name)>;

Unit preprocess(SourcePtr main, const IncludeReader& read);

}  // namespace heddle::source
