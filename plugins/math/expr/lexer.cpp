#include "math/expr/lexer.hpp"

#include <charconv>

#include "common/spelling.hpp"

namespace heddle::math {
namespace {

constexpr size_t max_code_bytes = size_t{1} << 20;

constexpr std::string_view no_break_space = "\xc2\xa0";  // Code pasted from a page has them.

// Longer ones first.
constexpr auto long_symbols = std::to_array<std::string_view>(
    {"<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=",
     "-=",  "*=",  "/=", "%=", "&=", "|=", "^=", "++", "--", "**"});
constexpr std::string_view short_symbols = "+-*/%<>=!~&|^?:;,.()[]{}";

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
// Names under `in` may be in any script.
bool in_name(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
         !is_ascii(c);
}
bool is_hex(std::string_view text) { return text.starts_with("0x") || text.starts_with("0X"); }

size_t name_length(std::string_view text) {
  text = text.substr(
      0, static_cast<size_t>(std::find_if_not(text.begin(), text.end(), in_name) - text.begin()));
  return std::min(text.size(), text.find(no_break_space));
}

// Takes in whatever clings to the number, so that "1.2.3" and "2x" are each one bad number.
size_t number_length(std::string_view text) {
  size_t length = 1;
  for (; length < text.size(); ++length) {
    const char c = text[length];
    const bool after_e = !is_hex(text) && (text[length - 1] == 'e' || text[length - 1] == 'E');
    if (text.substr(length).starts_with(no_break_space)) break;
    if (!in_name(c) && c != '.' && !(after_e && (c == '+' || c == '-'))) break;
  }
  return length;
}

size_t symbol_length(std::string_view text) {
  if (short_symbols.find(text.front()) == std::string_view::npos) return 0;
  for (const std::string_view symbol : long_symbols) {
    if (symbol.front() == text.front() && text.starts_with(symbol)) return symbol.size();
  }
  return 1;
}

class Lexer {
 public:
  explicit Lexer(std::string_view code) : rest_(code) {}

  std::vector<Token> run() {
    if (rest_.size() > max_code_bytes) {
      throw CodeError(here(), "this code is too long: split it between blocks");
    }
    for (skip_blanks(); !rest_.empty(); skip_blanks()) read_token();
    tokens_.push_back(here());
    return std::move(tokens_);
  }

 private:
  Token here(TokenKind kind = TokenKind::End, size_t length = 0) const {
    return {kind, rest_.substr(0, length), line_, column_, {}};
  }

  void advance(size_t length) {
    for (const char c : rest_.substr(0, length)) {
      if (c == '\n') {
        ++line_;
        column_ = 1;
      } else if ((static_cast<unsigned char>(c) & 0xc0) != 0x80) {  // Columns count characters.
        ++column_;
      }
    }
    rest_.remove_prefix(std::min(length, rest_.size()));
  }

  void skip_blanks() {
    while (true) {
      advance(rest_.find_first_not_of(" \t\r\n"));
      if (rest_.starts_with(no_break_space)) {
        advance(no_break_space.size());
      } else if (rest_.starts_with("//")) {
        const std::string_view comment = rest_.substr(0, rest_.find('\n'));
        if (!tokens_.empty() && tokens_.back().line == line_) tokens_.back().comment = comment;
        advance(comment.size());
      } else if (rest_.starts_with("/*")) {
        const size_t end = rest_.find("*/", 2);
        if (end == std::string_view::npos) throw CodeError(here(), R"(this comment has no "*/")");
        advance(end + 2);
      } else {
        return;
      }
    }
  }

  void read_token() {
    const char first = rest_.front();
    if (is_digit(first) || (first == '.' && rest_.size() > 1 && is_digit(rest_[1]))) {
      tokens_.push_back(here(TokenKind::Number, number_length(rest_)));
    } else if (in_name(first)) {
      tokens_.push_back(here(TokenKind::Name, name_length(rest_)));
    } else if (const size_t length = symbol_length(rest_); length > 0) {
      tokens_.push_back(here(TokenKind::Symbol, length));
    } else {
      const bool visible = first > ' ' && first <= '~';
      throw CodeError(here(),
                      (visible ? plugins::in_quotes(rest_.substr(0, 1)) : "a control character") +
                          " has no meaning here");
    }
    advance(tokens_.back().text.size());
  }

  std::string_view rest_;
  uint32_t line_ = 1;
  uint32_t column_ = 1;
  std::vector<Token> tokens_;
};

template <class T, class... Format>
T parse_all(const Token& token, std::string_view digits, Format... format) {
  T value{};
  const char* const last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, value, format...);
  if (error == std::errc() && end == last) return value;
  const bool too_large = error == std::errc::result_out_of_range;
  throw CodeError(token, plugins::in_quotes(token.text) +
                             (too_large ? " is out of range" : " is not a number"));
}

}  // namespace

bool is_name(std::string_view text) {
  return !text.empty() && !is_digit(text.front()) && name_length(text) == text.size();
}

std::vector<Token> tokenize(std::string_view code) { return Lexer(code).run(); }

Literal literal_of(const Token& number) {
  std::string_view digits = number.text;
  const auto take_suffix = [&](std::string_view letters) {
    const bool found = letters.find(digits.back()) != std::string_view::npos;
    if (found) digits.remove_suffix(1);
    return found;
  };
  const bool hex = is_hex(digits);
  if (!hex && (take_suffix("fF") || digits.find_first_of(".eE") != std::string_view::npos)) {
    return {{0, parse_all<double>(number, digits)}, {types::f64, true}};
  }
  const bool is_unsigned = take_suffix("uU");
  if (!hex && digits.size() > 1 && digits.front() == '0' && is_digit(digits[1])) {
    throw CodeError(number, "leave out the leading 0: there are no octal numbers");
  }
  const auto whole = parse_all<uint64_t>(number, digits.substr(hex ? 2 : 0), hex ? 16 : 10);
  const Number bits{static_cast<int64_t>(whole)};
  if (!is_unsigned && whole <= INT64_MAX) return {bits, {types::i64, true}};
  return {bits, {whole <= UINT32_MAX ? types::u32 : types::u64, false}};
}

}  // namespace heddle::math
