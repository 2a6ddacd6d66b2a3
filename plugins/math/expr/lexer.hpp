// Splits the code of math.expr into tokens.
#pragma once

#include <heddle/sdk/error.hpp>
#include <vector>

#include "math/number.hpp"

namespace heddle::math {

enum class TokenKind { Name, Number, Symbol, End };

struct Token {
  TokenKind kind;
  std::string_view text;
  uint32_t line;
  uint32_t column;
  // A `//` comment that follows on the same line, which may have been meant as a division.
  std::string_view comment;
};

// An error at a place in the code. Its own type, so that a place is given only once.
struct CodeError : BlockError {
  CodeError(const Token& token, std::string text)
      : BlockError(BlockError("code", std::move(text)).at(token.line, token.column)) {}
};

struct Literal {
  Number number;
  Promotable type;
};

bool is_name(std::string_view text);
// The last token is TokenKind::End. They point into `code`.
std::vector<Token> tokenize(std::string_view code);
Literal literal_of(const Token& number);

}  // namespace heddle::math
