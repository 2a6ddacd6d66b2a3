#include "knobs.hpp"

#include <algorithm>

#include "json_text.hpp"

namespace heddle::studio {
namespace {

// Of the string or comment at `start`, or else of its one character.
size_t end_of_piece(const std::string& text, size_t start) {
  size_t last = start;
  if (text[start] == '"') {
    for (++last; last < text.size() && text[last] != '"';) last += text[last] == '\\' ? 2 : 1;
  } else if (text.compare(start, 2, "//") == 0) {
    last = text.find('\n', start);
  } else if (text.compare(start, 2, "/*") == 0) {
    last = std::min(text.find("*/", start + 2), text.size()) + 1;
  }
  return std::min(last, text.size() - 1) + 1;
}

// Each number becomes a string that starts with #, which a parser leaves as it is.
std::string with_numbers_quoted(const std::string& text) {
  std::string quoted;
  for (size_t at = 0, end = 0; at < text.size(); at = end) {
    if (text[at] == '-' || (text[at] >= '0' && text[at] <= '9')) {
      end = std::min(text.find_first_not_of("+-.0123456789eE", at), text.size());
      quoted.append("\"#").append(text, at, end - at).append("\"");
    } else {
      end = end_of_piece(text, at);
      quoted.append(text, at, end - at);
    }
  }
  return quoted;
}

std::string spelling_of(const Json& value) {
  if (value.is_string() && value.text().starts_with('#')) return value.text().substr(1);
  if (!value.is_array()) return value.source();
  std::vector<std::string> items;
  for (const Json& item : value.items()) items.push_back(spelling_of(item));
  return list_text(items);
}

}  // namespace

Knobs knobs_of(const std::string& patch) {
  Knobs knobs;
  for (const auto& [name, input] : Json::parse(with_numbers_quoted(patch))["inputs"].members()) {
    if (input["value"]) knobs[name] = spelling_of(input["value"]);
  }
  return knobs;
}

}  // namespace heddle::studio
