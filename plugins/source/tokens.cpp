#include "tokens.hpp"

namespace heddle::source {
namespace {

using kernels::is_name_character;
using kernels::is_one_of;

size_t past(std::string_view text, std::string_view end, size_t from) {
  const size_t at = text.find(end, from);
  return at == std::string_view::npos ? text.size() : at + end.size();
}

size_t comment_length(std::string_view rest) {
  if (rest.starts_with("/*")) return past(rest, "*/", 2);
  return rest.starts_with("//") ? std::min(rest.find('\n'), rest.size()) : 0;
}

size_t token_length(std::string_view rest) {
  size_t end = 1;
  if (rest.starts_with("R\"")) {
    const size_t open = past(rest.substr(0, 20), "(", 2);
    return past(rest, ")" + std::string(rest.substr(2, std::max<size_t>(open, 3) - 3)) + "\"",
                open);
  }
  if (rest[0] == '"' || rest[0] == '\'') {
    while (end < rest.size() && rest[end] != rest[0] && rest[end] != '\n')
      end += rest[end] == '\\' ? 2 : 1;
    return std::min(end < rest.size() && rest[end] == '\n' ? end : end + 1, rest.size());
  }
  const auto is_digit = [&](size_t at) {
    return at < rest.size() && rest[at] >= '0' && rest[at] <= '9';
  };
  const bool is_number = is_digit(rest[0] == '.' ? 1 : 0);
  if (!is_number && !is_name_character(rest[0])) return rest.starts_with("::") ? 2 : 1;
  for (; end < rest.size(); ++end) {
    const bool is_exponent_sign =
        (rest[end] == '+' || rest[end] == '-') && (rest[end - 1] | 32) == 'e';
    const bool in_number = rest[end] == '.' || rest[end] == '\'' || is_exponent_sign;
    if (!is_name_character(rest[end]) && !(is_number && in_number)) break;
  }
  return end;
}

size_t directive_length(std::string_view rest) {
  size_t end = 1;
  while (end < rest.size() && rest[end] != '\n') {
    const std::string_view here = rest.substr(end);
    const size_t continuation = here.starts_with("\\\n") ? 2 : here.starts_with("\\\r\n") ? 3 : 0;
    end += std::max({continuation, comment_length(here), here[0] == '"' ? token_length(here) : 1});
  }
  return end;
}

std::vector<Token> tokenize(std::string_view rest, const SourceFile* file, uint32_t line,
                            bool has_directives) {
  std::vector<Token> tokens;
  std::string_view comment;
  uint32_t comment_end = 0;
  while (!rest.empty()) {
    size_t length = comment_length(rest);
    if (length > 0) {
      const bool continues = !comment.empty() && line <= comment_end + 1;
      const bool trails = !tokens.empty() && tokens.back().line == line;
      comment = {continues ? comment.data() : rest.data(), rest.data() + length};
      if (trails) comment = {};
    } else if (static_cast<unsigned char>(rest[0]) <= ' ' || rest[0] == '\\') {
      if (rest[0] == '\n') ++line;
      rest.remove_prefix(1);
      continue;
    } else {
      const bool is_directive = has_directives && rest[0] == '#';
      length = is_directive ? directive_length(rest) : token_length(rest);
      if (line > comment_end + 1) comment = {};
      tokens.push_back(
          {rest.substr(0, length), std::exchange(comment, {}), file, line, is_directive});
    }
    line += static_cast<uint32_t>(std::count(rest.data(), rest.data() + length, '\n'));
    comment_end = line;
    rest.remove_prefix(length);
  }
  return tokens;
}

bool opens(const Token& token) { return is_one_of(token.text, {"(", "[", "{"}); }

}  // namespace

kernels::Origin Token::origin() const { return {file->path, "code", line, 0}; }

SourceFile::SourceFile(std::string file_path, std::string_view contents)
    : path(std::move(file_path)), text(contents), tokens(tokenize(text, this, 1, true)) {}

std::vector<Token> tokens_of_directive(const Token& directive) {
  return tokenize(directive.text.substr(1), directive.file, directive.line, false);
}

size_t closing_bracket(Tokens tokens, size_t open) {
  size_t depth = 0;
  for (size_t i = open; i < tokens.size(); ++i) {
    if (opens(tokens[i])) ++depth;
    if (is_one_of(tokens[i].text, {")", "]", "}"}) && --depth == 0) return i;
  }
  return tokens.size();
}

size_t find_outside_brackets(Tokens tokens, std::string_view text) {
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i] == text) return i;
    if (opens(tokens[i])) i = closing_bracket(tokens, i);
  }
  return tokens.size();
}

std::vector<Tokens> split_at_commas(Tokens tokens) {
  std::vector<Tokens> parts;
  size_t start = 0;
  int angles = 0;
  bool in_default = false;  // There, < is an operator.
  for (size_t i = 0; i < tokens.size(); ++i) {
    in_default |= tokens[i] == "=";
    if (!in_default) angles += tokens[i] == "<" ? 1 : tokens[i] == ">" ? -1 : 0;
    if (tokens[i] == "," && angles == 0) {
      parts.push_back(tokens.subspan(start, i - start));
      start = i + 1;
      in_default = false;
    }
    if (opens(tokens[i])) i = closing_bracket(tokens, i);
  }
  parts.push_back(tokens.subspan(start));
  std::erase_if(parts, [](Tokens part) { return part.empty(); });
  return parts;
}

bool contains(Tokens tokens, std::string_view text) {
  return std::find(tokens.begin(), tokens.end(), text) != tokens.end();
}

std::string text_of(Tokens tokens, const char* separator) {
  std::string text;
  for (const Token& token : tokens) text.append(text.empty() ? "" : separator).append(token.text);
  return text;
}

}  // namespace heddle::source
