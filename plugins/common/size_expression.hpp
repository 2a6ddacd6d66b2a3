// Integer expressions over a kernel's dimensions, such as "cdiv(n, 1024)" or "m % 128 == 0".
#pragma once

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::kernels {

struct SizeError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct SizeExpression {
  enum class Kind { Number, Name, Call };

  Kind kind = Kind::Number;
  int64_t number = 0;
  std::string name;  // of a dimension, a function or an operator
  std::vector<SizeExpression> operands;
};

// What the names in an expression stand for.
class SizeScope {
 public:
  virtual ~SizeScope() = default;
  virtual int64_t number(const std::string& name) = 0;
  virtual std::vector<int64_t> extents(const std::string& buffer) = 0;
};

inline bool is_name_character(char each) {
  const auto byte = static_cast<unsigned char>(each);
  return std::isalnum(byte) != 0 || each == '_' || byte >= 0x80;
}

class SizeParser {
 public:
  static SizeExpression parse(std::string_view text) {
    // The length bounds the depth of the tree, and so of every recursion over it.
    if (text.size() > 500) throw SizeError("it is longer than 500 characters");
    SizeParser parser(text);
    SizeExpression expression = parser.binary(0);
    parser.skip_space();
    if (!parser.rest_.empty()) parser.fail("an operator");
    return expression;
  }

 private:
  using Kind = SizeExpression::Kind;
  struct Operator {
    std::string_view symbol;
    int level;
  };
  struct Function {
    std::string_view name;
    size_t operands;
  };
  static constexpr Operator operators[] = {{"||", 0}, {"&&", 1}, {"==", 2}, {"!=", 2}, {"<=", 2},
                                           {">=", 2}, {"<", 2},  {">", 2},  {"+", 3},  {"-", 3},
                                           {"*", 4},  {"//", 4}, {"/", 4},  {"%", 4}};
  static constexpr Function functions[] = {{"cdiv", 2}, {"min", 2}, {"max", 2},
                                           {"size", 1}, {"len", 1}, {"shape", 2}};

  explicit SizeParser(std::string_view text) : rest_(text) {}

  [[noreturn]] void fail(const std::string& expected) const {
    throw SizeError("expected " + expected +
                    (rest_.empty() ? " at the end" : " before \"" + std::string(rest_) + "\""));
  }
  void skip_space() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size())); }
  bool take(std::string_view token) {
    skip_space();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  SizeExpression binary(int lowest_level) {
    SizeExpression left = operand();
    for (;;) {
      const auto* found = std::find_if(std::begin(operators), std::end(operators), [&](auto each) {
        return each.level >= lowest_level && take(each.symbol);
      });
      if (found == std::end(operators)) return left;
      SizeExpression call{Kind::Call, 0, std::string(found->symbol), {}};
      call.operands.push_back(std::move(left));
      call.operands.push_back(binary(found->level + 1));
      left = std::move(call);
    }
  }

  SizeExpression operand() {
    if (take("-")) return {Kind::Call, 0, "-", {{}, operand()}};
    if (take("!")) return {Kind::Call, 0, "==", {{}, operand()}};
    if (take("(")) {
      SizeExpression inner = binary(0);
      if (!take(")")) fail("\")\"");
      return inner;
    }
    const std::string word(rest_.begin(),
                           std::find_if_not(rest_.begin(), rest_.end(), is_name_character));
    if (word.empty()) fail("a whole number or a name");
    rest_.remove_prefix(word.size());
    if (word[0] < '0' || word[0] > '9') {
      return take("(") ? call(word) : SizeExpression{Kind::Name, 0, word, {}};
    }
    SizeExpression literal;
    const auto [end, error] =
        std::from_chars(word.data(), word.data() + word.size(), literal.number);
    if (error != std::errc() || end != word.data() + word.size() || rest_.starts_with('.')) {
      throw SizeError("sizes are whole numbers of at most 63 bits");
    }
    return literal;
  }

  SizeExpression call(const std::string& name) {
    const auto* function = std::find_if(std::begin(functions), std::end(functions),
                                        [&](const Function& each) { return each.name == name; });
    if (function == std::end(functions)) {
      throw SizeError("there is no function \"" + name +
                      "\". The functions are cdiv, min, max, size, len and shape");
    }
    SizeExpression result{Kind::Call, 0, name, {}};
    for (size_t i = 0; i < function->operands; ++i) {
      if (i > 0 && !take(",")) fail("a second argument of " + name);
      result.operands.push_back(binary(0));
    }
    if (!take(")")) fail("\")\"");
    const bool of_buffer = name == "size" || name == "len" || name == "shape";
    if (of_buffer && result.operands[0].kind != Kind::Name) {
      throw SizeError(name + " takes the name of a buffer");
    }
    return result;
  }

  std::string_view rest_;
};

// Results stay within plus or minus the largest i64, so that negating one is safe.
inline int64_t apply_size_operator(const std::string& name, int64_t a, int64_t b) {
  constexpr int64_t most = std::numeric_limits<int64_t>::max();
  const auto check = [](bool fits) {
    if (!fits) throw SizeError("it overflows 64 bits");
  };
  check(a >= -most && b >= -most);
  if (name == "-") return apply_size_operator("+", a, -b);
  if (name == "+") {
    check(b >= 0 ? a <= most - b : a >= -most - b);
    return a + b;
  }
  if (name == "*") {
    check(a == 0 || std::abs(b) <= most / std::abs(a));
    return a * b;
  }
  if (name == "min") return std::min(a, b);
  if (name == "max") return std::max(a, b);
  if (name == "==" || name == "!=") return (a == b) == (name == "==");
  if (name == "<" || name == ">=") return (a < b) == (name == "<");
  if (name == ">" || name == "<=") return (a > b) == (name == ">");
  if (b == 0) throw SizeError("it divides by zero");
  const bool inexact = a % b != 0;
  const bool negative = (a < 0) != (b < 0);
  if (name == "cdiv") return a / b + (inexact && !negative ? 1 : 0);
  if (name == "%") return a % b + (inexact && negative ? b : 0);
  return a / b - (inexact && negative ? 1 : 0);
}

inline int64_t evaluate(const SizeExpression& expression, SizeScope& scope) {
  const auto& [kind, number, name, operands] = expression;
  if (kind == SizeExpression::Kind::Number) return number;
  if (kind == SizeExpression::Kind::Name) return scope.number(name);
  if (name == "size") {
    int64_t elements = 1;
    for (const int64_t extent : scope.extents(operands[0].name)) {
      elements = apply_size_operator("*", elements, extent);
    }
    return elements;
  }
  if (name == "len" || name == "shape") {
    const std::vector<int64_t> extents = scope.extents(operands[0].name);
    const auto rank = static_cast<int64_t>(extents.size());
    const int64_t axis = name == "len" ? 0 : evaluate(operands[1], scope);
    if (axis < -rank || axis >= rank) {
      throw SizeError("\"" + operands[0].name + "\" has no axis " + std::to_string(axis));
    }
    return extents[static_cast<size_t>(axis < 0 ? axis + rank : axis)];
  }
  const int64_t left = evaluate(operands[0], scope);
  if (name == "&&") return left != 0 && evaluate(operands[1], scope) != 0;
  if (name == "||") return left != 0 || evaluate(operands[1], scope) != 0;
  return apply_size_operator(name, left, evaluate(operands[1], scope));
}

}  // namespace heddle::kernels
