#include "declarations.hpp"

namespace heddle::source {
namespace {

using kernels::is_one_of;

// Removes a leading "template <...>", and gives what was between its brackets.
Tokens take_template(Tokens& head) {
  if (head.size() < 2 || head[0] != "template") return {};
  int depth = 0;
  for (size_t i = 1; i < head.size(); ++i) {
    depth += head[i] == "<" ? 1 : head[i] == ">" ? -1 : 0;
    if (depth > 0) continue;
    const Tokens parameters = head.subspan(std::min<size_t>(2, i), std::max<size_t>(i, 2) - 2);
    head = head.subspan(i + 1);
    return parameters;
  }
  return {};
}

class Finder {
 public:
  explicit Finder(Tokens tokens) : rest_(tokens) {}

  Declarations run() {
    while (!rest_.empty()) {
      size_t end = 0;
      while (end < rest_.size() && !is_one_of(rest_[end].text, {";", "{", "}"})) {
        end = rest_[end] == "(" ? closing_bracket(rest_, end) : end + 1;
      }
      if (end == rest_.size()) break;
      const Tokens head = rest_.first(end);
      const bool opens_scope =
          rest_[end] == "{" && (contains(head, "namespace") || (end == 2 && head[0] == "extern"));
      if (rest_[end] == "{" && !opens_scope) {
        definition(head);
        continue;
      }
      if (opens_scope) {
        const size_t name = std::min(find_outside_brackets(head, "namespace") + 1, end);
        scopes_.push_back(name < end ? text_of(head.subspan(name), "") + "::" : "");
      }
      if (rest_[end] == "}" && !scopes_.empty()) scopes_.pop_back();
      if (rest_[end] == ";") alias(head);
      rest_ = rest_.subspan(end + 1);
    }
    return std::move(found_);
  }

 private:
  void alias(Tokens words) {
    if (words.size() > 2 && words[0] == "typedef") {
      found_.aliases[words.back().text].assign(words.begin() + 1, words.end() - 1);
    } else if (words.size() > 3 && words[0] == "using" && words[2] == "=") {
      found_.aliases[words[1].text].assign(words.begin() + 3, words.end());
    }
  }

  void definition(Tokens head) {
    const size_t close = closing_bracket(rest_, head.size());
    if (close == rest_.size())
      throw rest_[head.size()].origin().error("this \"{\" is never closed");
    const Tokens body = rest_.subspan(head.size() + 1, close - head.size() - 1);
    const Token* start = rest_.data();
    rest_ = rest_.subspan(close + 1);

    const Tokens template_parameters = take_template(head);
    Struct type{body};
    const std::vector<Token> words = without_attributes(head, type.alignment);
    const size_t open = find_outside_brackets(words, "(");
    if (words.empty() || find_outside_brackets(words, "=") < open) return;
    if (open == words.size()) {
      type.is_plain =
          template_parameters.empty() && !contains(words, ":") && !contains(words, "union");
      type_definition(words, type);
      return;
    }
    // Operators, specialisations and members defined outside their class are nobody's entry.
    if (open < 2 || !words[open - 1].is_name() || words[open - 2] == "::" ||
        contains(words, "operator"))
      return;
    const auto at = [&](size_t position) {
      return words.begin() + static_cast<ptrdiff_t>(position);
    };
    found_.functions.push_back({kernels::joined(scopes_, "") + std::string(words[open - 1].text),
                                start,
                                contains(words, "__global__"),
                                template_parameters,
                                {at(0), at(open - 1)},
                                {at(open + 1), at(closing_bracket(words, open))},
                                body});
  }

  void type_definition(Tokens words, const Struct& type) {
    const size_t colon = find_outside_brackets(words, ":");
    std::vector<std::string_view> names;
    if (colon > 1 && !is_one_of(words[colon - 1].text, {"struct", "enum"}))
      names.push_back(words[colon - 1].text);
    if (words[0] == "typedef" && !rest_.empty()) names.push_back(rest_[0].text);
    for (const std::string_view name : names) {
      if (contains(words, "enum")) {
        std::vector<Token>& underlying =
            found_.aliases[name] = {{"int", {}, words[0].file, words[0].line}};
        if (colon < words.size())
          underlying.assign(words.begin() + static_cast<ptrdiff_t>(colon) + 1, words.end());
      } else if (contains(words, "struct") || contains(words, "class") ||
                 contains(words, "union")) {
        found_.structs[name] = type;
      }
    }
  }

  Tokens rest_;
  std::vector<std::string> scopes_;
  Declarations found_;
};

}  // namespace

std::vector<Token> without_attributes(Tokens tokens, size_t& alignment) {
  std::vector<Token> kept;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view word = tokens[i].text;
    const std::string_view next = i + 1 < tokens.size() ? tokens[i + 1].text : "";
    if (word == "[" && next == "[") {
      i = closing_bracket(tokens, i);
    } else if (next == "(" &&
               is_one_of(word, {"alignas", "__align__", "__attribute__", "__maxnreg__",
                                "__launch_bounds__", "__cluster_dims__", "__block_size__"})) {
      const size_t close = closing_bracket(tokens, i + 1);
      const Tokens attribute = tokens.subspan(i, close - i);
      for (const Token& each : attribute) {
        uint16_t number = 0;
        std::from_chars(each.text.data(), each.text.data() + each.text.size(), number);
        if (word.find("align") != std::string_view::npos || contains(attribute, "aligned")) {
          alignment = std::max<size_t>(alignment, number);
        }
      }
      i = close;
    } else {
      kept.push_back(tokens[i]);
    }
  }
  return kept;
}

Declarations find_declarations(Tokens tokens) { return Finder(tokens).run(); }

}  // namespace heddle::source
