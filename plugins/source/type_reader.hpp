// Works out C++ types as far as ports need them: numbers, vectors, pointers and plain structs.
#pragma once

#include "../common/kernel_types.hpp"
#include "declarations.hpp"

namespace heddle::source {

using namespace kernels;

constexpr size_t max_type_depth = 16;
constexpr size_t max_type_steps = 20'000;

struct CType {
  Type element;  // none for void, and for what a template leaves open
  bool is_void = false;
  bool constant = false;
  bool reference = false;
  int pointers = 0;
  const Struct* definition = nullptr;
};

struct Fields {
  std::vector<Parameter> list;
  size_t size = 0;
  size_t alignment = 1;
};

// A literal as JSON, or nothing.
inline std::string json_of(Tokens tokens) {
  std::string text = text_of(tokens, "");
  if (text == "true" || text == "false") return text;
  text.erase(text.find_last_not_of("fFuUlL") + 1);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || tokens.back().is_name())
    return "";
  const size_t first = text[0] == '-' ? 1 : 0;
  const bool is_whole = text.find_first_of(".eE") == std::string::npos;
  if (is_whole) return text[first] == '0' && text.size() > first + 1 ? "" : text;  // not octal
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
}

class TypeReader {
 public:
  explicit TypeReader(const Declarations& declarations) : declarations_(declarations) {}

  // No `argument` leaves the type open.
  void bind(std::string_view name, Tokens argument) { bound_[name] = argument; }

  CType type_of(Tokens tokens, const Origin& origin, size_t depth = 0) {
    if (depth > max_type_depth || ++steps_ > max_type_steps)
      throw origin.error("this type is too deep or too large");
    CType outer;
    std::vector<Token> words;
    for (const Token& token : tokens) {
      if (token == "*") ++outer.pointers;
      outer.reference |= token == "&";
      outer.constant |= token == "const" && outer.pointers == 0;
      if (token == "::" && !words.empty()) words.pop_back();
      if (!is_decoration(token.text)) words.push_back(token);
    }
    CType type = named(text_of(words), origin, depth);
    type.constant |=
        outer.constant && type.pointers == 0;  // On a pointer's alias, const is the pointer's.
    type.pointers += outer.pointers;
    type.reference |= outer.reference;
    return type;
  }

  // Adds a parameter, and a struct's fields after it. Returns its alignment.
  size_t add(const CType& type, Parameter parameter, std::vector<Parameter>& list, size_t depth) {
    if (type.pointers > 1)
      throw parameter.origin.error(in_quotes(parameter.name) +
                                   " points to pointers, which no buffer holds");
    parameter.type = type.element;
    parameter.pointer = type.pointers == 1;
    if ((parameter.pointer || type.reference) && !type.constant)
      parameter.direction = Direction::Out;
    if (type.definition == nullptr) {
      list.push_back(parameter);
      return parameter.pointer || !type.element ? 8 : alignment_of(type.element);
    }
    const Fields fields = fields_of(*type.definition, parameter.origin, depth + 1);
    if (parameter.pointer && fields.size > Type::max_record_size) {
      throw parameter.origin.error("a buffer's elements are at most 4096 bytes");
    }
    if (parameter.pointer) {
      parameter.type = Type::record(static_cast<uint32_t>(fields.size));
      parameter.alignment = static_cast<uint32_t>(std::max<size_t>(fields.alignment, 16));
      list.push_back(parameter);
      return 8;
    }
    parameter.struct_size = fields.size;
    list.push_back(parameter);
    for (Parameter field : fields.list) {
      field.name = parameter.name + "_" + field.name;
      list.push_back(std::move(field));
    }
    return fields.alignment;
  }

 private:
  static bool is_decoration(std::string_view word) {
    return word.starts_with('"') || is_one_of(word, {"*",
                                                     "&",
                                                     "::",
                                                     "const",
                                                     "volatile",
                                                     "struct",
                                                     "enum",
                                                     "typename",
                                                     "static",
                                                     "inline",
                                                     "extern",
                                                     "constexpr",
                                                     "mutable",
                                                     "HD_FN",
                                                     "__restrict__",
                                                     "__restrict",
                                                     "__grid_constant__",
                                                     "__global__",
                                                     "__device__",
                                                     "__host__",
                                                     "__forceinline__",
                                                     "__noinline__",
                                                     "__inline__"});
  }

  CType named(const std::string& name, const Origin& origin, size_t depth) {
    if (const auto bound = bound_.find(name); bound != bound_.end()) {
      return bound->second.empty() ? CType() : type_of(bound->second, origin, depth + 1);
    }
    if (const auto found = declarations_.structs.find(name); found != declarations_.structs.end()) {
      return {.definition = &found->second};
    }
    if (const auto alias = declarations_.aliases.find(name); alias != declarations_.aliases.end()) {
      return type_of(alias->second, origin, depth + 1);
    }
    if (name == "void" || name == "auto") return {.is_void = name == "void"};
    if (const auto element = type_named(name)) return {*element};
    throw origin.error(
        "the type " + in_quotes(name) +
        " cannot be a port's. Use a number, a vector such as "
        "float3, or a plain struct that this file or one of its own headers defines");
  }

  Fields fields_of(const Struct& type, const Origin& origin, size_t depth) {
    if (!type.is_plain || depth > max_type_depth || contains(type.members, "virtual")) {
      throw origin.error("a struct here must be plain: no union, base class or template");
    }
    Fields fields{.alignment = type.alignment};
    for (Tokens rest = type.members; !rest.empty();) {
      if (rest.size() > 1 && rest[1] == ":") {  // public:
        rest = rest.subspan(2);
        continue;
      }
      size_t end = find_outside_brackets(rest, ";");
      size_t alignment = 1;
      const std::vector<Token> words = without_attributes(rest.first(end), alignment);
      const bool is_function = contains(words, "operator") || find_outside_brackets(words, "(") <
                                                                  find_outside_brackets(words, "=");
      if (const size_t body = find_outside_brackets(rest, "{"); is_function && body < end)
        end = closing_bracket(rest, body);
      if (!is_function && !words.empty() &&
          !is_one_of(words[0].text, {"static", "using", "typedef"})) {
        add_members(words, alignment, fields, depth);
      }
      rest = rest.subspan(std::min(end + 1, rest.size()));
    }
    fields.size = round_up(std::max<size_t>(fields.size, 1), fields.alignment);
    return fields;
  }

  // Such as "float a, *b, c[4]".
  void add_members(Tokens words, size_t stated_alignment, Fields& fields, size_t depth) {
    const Origin origin = words[0].origin();
    std::vector<Token> base;
    for (const Tokens declarator : split_at_commas(words)) {
      const size_t equals = find_outside_brackets(declarator, "=");
      const size_t end = std::min(equals, find_outside_brackets(declarator, "["));
      uint16_t length = 1;
      if (end < equals) {
        const std::string_view digits = equals == end + 3 ? declarator[end + 1].text : "";
        length = 0;
        std::from_chars(digits.data(), digits.data() + digits.size(), length);
      }
      if (end == 0 || length == 0 || !declarator[end - 1].is_name()) {
        throw origin.error(
            "a member here must be a plain name, or an array with a number as its length");
      }
      std::vector<Token> spelled = base;
      spelled.insert(spelled.end(), declarator.begin(),
                     declarator.begin() + static_cast<ptrdiff_t>(end) - 1);
      if (base.empty())
        base.assign(spelled.begin(), std::find(spelled.begin(), spelled.end(), "*"));
      for (size_t i = 0; i < length; ++i) {
        Parameter member{.name = std::string(declarator[end - 1].text), .origin = origin};
        if (end < equals) member.name += std::to_string(i);
        if (equals + 1 < declarator.size())
          member.fallback = json_of(declarator.subspan(equals + 1));
        std::vector<Parameter> added;
        const size_t alignment = std::max(add(type_of(spelled, origin), member, added, depth),
                                          i == 0 ? stated_alignment : 1);
        const size_t start = round_up(fields.size, alignment);
        fields.size = start + added[0].bytes();
        fields.alignment = std::max(fields.alignment, alignment);
        for (Parameter& each : added) {
          each.offset = start + each.offset.value_or(0);
          if (!each.is_struct()) fields.list.push_back(std::move(each));
        }
      }
    }
  }

  const Declarations& declarations_;
  std::map<std::string_view, Tokens> bound_;
  size_t steps_ = 0;
};

}  // namespace heddle::source
