// The functions and types that a unit defines, found but not yet understood, so that code which no
// signature mentions may use all of C++.
#pragma once

#include <map>

#include "tokens.hpp"

namespace heddle::source {

struct Function {
  std::string name;  // with its namespaces
  const Token* start;
  bool is_kernel;
  Tokens template_parameters;
  std::vector<Token> result;  // what comes before the name
  std::vector<Token> parameters;
  Tokens body;
};

struct Struct {
  Tokens members;
  size_t alignment = 1;  // as declared
  bool is_plain = true;  // no union, base or template
};

struct Declarations {
  std::vector<Function> functions;
  std::map<std::string_view, std::vector<Token>> aliases;
  std::map<std::string_view, Struct> structs;
};

// It points into `tokens`.
Declarations find_declarations(Tokens tokens);

// Without [[...]], __launch_bounds__(...) and the like. Raises `alignment` to any that is stated.
std::vector<Token> without_attributes(Tokens tokens, size_t& alignment);

}  // namespace heddle::source
