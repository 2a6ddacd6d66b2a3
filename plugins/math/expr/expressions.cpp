// The grammar of expressions: C's operators, with C's precedence.
#include "math/expr/parser.hpp"

namespace heddle::math {

Operator binary_operator(std::string_view symbol) {
  static constexpr auto operators = std::to_array<Operator>({{"*", "mul", 10},
                                                             {"/", "div", 10},
                                                             {"%", "remainder", 10},
                                                             {"+", "add", 9},
                                                             {"-", "sub", 9},
                                                             {"<<", "left_shift", 8},
                                                             {">>", "right_shift", 8},
                                                             {"<", "less", 7},
                                                             {"<=", "less_equal", 7},
                                                             {">", "greater", 7},
                                                             {">=", "greater_equal", 7},
                                                             {"==", "equal", 6},
                                                             {"!=", "not_equal", 6},
                                                             {"&", "bitwise_and", 5},
                                                             {"^", "bitwise_xor", 4},
                                                             {"|", "bitwise_or", 3},
                                                             {"&&", "logical_and", 2},
                                                             {"||", "logical_or", 1}});
  for (const Operator& each : operators) {
    if (each.symbol == symbol) return each;
  }
  return {};
}

Ref Parser::expression() {
  const Nested nested(*this);
  const Ref condition = binary(1);
  const Token& mark = peek();
  if (!accept("?")) return condition;
  const Ref yes = expression();
  expect(":");
  const Ref no = expression();
  return located(mark, [&] { return program_.call("where", {condition, yes, no}); });
}

Ref Parser::binary(int lowest_precedence) {
  Ref left = unary();
  while (true) {
    const Token& symbol = peek();
    if (symbol.text == "**") throw CodeError(symbol, R"(there is no "**": write pow(a, b))");
    const Operator found = binary_operator(symbol.text);
    if (found.precedence < lowest_precedence) return left;
    take();
    const Ref right = binary(found.precedence + 1);
    if (symbol.text == "^" && program_[left].type.is_float()) {
      throw CodeError(symbol, R"("^" is the exclusive or of integers: write pow(a, b))");
    }
    left = located(symbol, [&] { return program_.call(found.function, {left, right}); });
  }
}

Ref Parser::unary() {
  const Token& first = peek();
  const bool casts = first.text == "(" && peek(2).text == ")" && !names_a_value(peek(1).text);
  if (const Type type = casts ? type_named(peek(1).text) : Type()) {
    const Nested nested(*this);
    next_ += 3;
    const Ref value = unary();
    return located(first, [&] { return program_.cast(value, type); });
  }
  if (!accept("-") && !accept("+") && !accept("!") && !accept("~")) return postfix();
  const Nested nested(*this);
  const Ref value = unary();
  if (first.text == "+") return value;
  const char* function = first.text == "-"   ? "negative"
                         : first.text == "!" ? "logical_not"
                                             : "invert";
  return located(first, [&] { return program_.call(function, {value}); });
}

Ref Parser::postfix() {
  Ref value = primary();
  while (true) {
    const Token& symbol = peek();
    if (accept(".")) {
      const Token& name = take_name();
      value = located(name, [&] { return member(value, name); });
    } else if (accept("[")) {
      value = located(symbol, [&] { return indexed_lane(value, arguments("]")); });
    } else {
      refuse_floor_division();
      return value;
    }
  }
}

Ref Parser::primary() {
  if (accept("(")) {
    const Ref value = expression();
    expect(")");
    return value;
  }
  if (peek().kind != TokenKind::Number && peek().kind != TokenKind::Name) expected("a value");
  const Token& token = take();
  return located(token, [&] {
    if (token.kind == TokenKind::Number) {
      const Literal literal = literal_of(token);
      return program_.constant(literal.number, literal.type);
    }
    if (accept("(")) return call(token, arguments(")"));
    const auto input = find_input(token.text);
    const auto accessed = input ? buffer_access(*input) : std::nullopt;
    return accessed ? *accessed : named_value(token);
  });
}

// Python's `a // b` would silently give `a`. Prose has a second word where an expression has none.
void Parser::refuse_floor_division() const {
  const Token& last = tokens_[next_ - 1];
  if (last.comment.empty() || peek().text == ";") return;
  std::vector<Token> words;
  try {
    words = tokenize(last.comment.substr(2));
  } catch (const CodeError&) {
    return;
  }
  for (size_t i = 1; i < words.size(); ++i) {
    const auto is_word = [](const Token& token) {
      return token.kind == TokenKind::Name || token.kind == TokenKind::Number;
    };
    if (is_word(words[i - 1]) && is_word(words[i])) return;
  }
  const Token& first =
      words[words.size() > 1 && (words[0].text == "(" || words[0].text == "-") ? 1 : 0];
  if (first.kind != TokenKind::Number && !names_a_value(first.text)) return;
  Token place = last;
  place.column += static_cast<uint32_t>(last.comment.data() - last.text.data());
  throw CodeError(place,
                  R"("//" starts a comment: to divide and round down, write floor_divide(a, b))");
}

std::vector<Ref> Parser::arguments(std::string_view closer) {
  std::vector<Ref> values;
  if (accept(closer)) return values;
  do {
    values.push_back(expression());
  } while (accept(","));
  if (!accept(closer)) expected(R"("," or )" + in_quotes(closer));
  return values;
}

}  // namespace heddle::math
