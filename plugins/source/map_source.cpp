#include "map_source.hpp"

#include <set>

#include "../common/kernel_types.hpp"

namespace heddle::source {
namespace {

using namespace kernels;

// The host's compiler does not know these, and NVRTC does not need them.
std::string without_qualifiers(const SourceFile& file) {
  std::string text = file.text;
  const auto blank = [&](const Token& token) {
    if (is_one_of(token.text,
                  {"__device__", "__host__", "__constant__", "__forceinline__", "__noinline__"})) {
      std::fill_n(text.begin() + (token.text.data() - file.text.data()), token.text.size(), ' ');
    }
  };
  for (const Token& token : file.tokens) {
    blank(token);
    if (!token.is_directive) continue;
    const std::vector<Token> words = tokens_of_directive(token);
    if (words.size() > 2 && words[0] == "define")
      std::for_each(words.begin() + 2, words.end(), blank);
  }
  return text;
}

// Of one of CUDA's own types and functions, in the prelude's terms; empty for any other name.
std::string definition_of(const std::string& name) {
  constexpr std::pair<std::string_view, const char*> spelled_out[] = {
      {"rsqrtf", "(f32 a) { return 1 / hd::sqrt(a); }"},
      {"fabsf", "(f32 a) { return hd::abs(a); }"},
      {"fabs", "(f64 a) { return hd::abs(a); }"},
      {"roundf", "(f32 a) { return hd::trunc(a + hd::copysign(0.49999997F, a)); }"},
      {"fminf", "(f32 a, f32 b) { return b != b || a < b ? a : b; }"},
      {"fmaxf", "(f32 a, f32 b) { return b != b || a > b ? a : b; }"},
      {"fmin", "(f64 a, f64 b) { return b != b || a < b ? a : b; }"},
      {"fmax", "(f64 a, f64 b) { return b != b || a > b ? a : b; }"},
      {"fmaf", "(f32 a, f32 b, f32 c) { return f32(f64(a) * b + c); }"},
      {"__saturatef", "(f32 a) { return a > 0 ? hd::min(a, 1.0F) : 0.0F; }"},
      {"__fdividef", "(f32 a, f32 b) { return a / b; }"},
      {"__float_as_int", "(f32 a) { return hd::bit_cast<i32>(a); }"},
      {"__float_as_uint", "(f32 a) { return hd::bit_cast<u32>(a); }"},
      {"__int_as_float", "(i32 a) { return hd::bit_cast<f32>(a); }"},
      {"__uint_as_float", "(u32 a) { return hd::bit_cast<f32>(a); }"}};
  for (const auto& [known, rest] : spelled_out) {
    if (known == name) return "HD_FN auto " + name + rest;
  }
  if (name == "round") {
    return "HD_FN f32 round(f32 a) { return hd::trunc(a + hd::copysign(0.49999997F, a)); }"
           "template <class T> HD_FN f64 round(T a) {"
           "  return hd::trunc(f64(a) + hd::copysign(0.49999999999999994, f64(a))); }";
  }
  if (is_one_of(name, {"INFINITY", "NAN"})) {
    return "\n#ifndef " + name + "\n#define " + name + " hd::bit_cast<f32>(" +
           (name == "NAN" ? "0x7fffffff" : "0x7f800000") + ")\n#endif\n";
  }
  if (name == "M_PI") return "constexpr f64 M_PI = 3.14159265358979323846;";
  if (name.ends_with('f')) {
    const size_t start = name.starts_with("__") ? 2 : 0;
    const std::string plain = name.substr(start, name.size() - start - 1);
    if (is_one_of(plain, {"atan2", "hypot", "pow", "fmod", "copysign"})) {
      return "HD_FN f32 " + name + "(f32 a, f32 b) { return hd::" + plain + "(a, b); }";
    }
    if (is_one_of(plain,
                  {"floor", "ceil", "trunc", "rint",  "sqrt",  "cbrt",  "erf",   "exp",  "exp2",
                   "expm1", "log",  "log2",  "log10", "log1p", "sin",   "cos",   "tan",  "asin",
                   "acos",  "atan", "sinh",  "cosh",  "tanh",  "asinh", "acosh", "atanh"})) {
      return "HD_FN f32 " + name + "(f32 a) { return hd::" + plain + "(a); }";
    }
  }
  const bool makes = name.starts_with("make_");
  const std::optional<Type> type = type_named(name.substr(makes ? 5 : 0));
  if (!type || Type::parse(name)) return "";
  if (makes && type->is_vector()) {
    return "template <class... Lanes> HD_FN auto " + name + "(Lanes... lanes) { return " +
           type->name() + "(" + type->scalar().name() + "(lanes)...); }";
  }
  const bool is_cudas =
      type->is_vector() || name.ends_with("_t") || is_one_of(name, {"uint", "__half"});
  return is_cudas && !makes ? "using " + name + " = " + type->name() + ";" : "";
}

void add_macro_bodies(const SourceFile& file, std::vector<Token>& tokens) {
  for (const Token& token : file.tokens) {
    if (!token.is_directive) continue;
    const std::vector<Token> words = tokens_of_directive(token);
    if (words.size() > 2 && words[0] == "define")
      tokens.insert(tokens.end(), words.begin() + 2, words.end());
  }
}

// Only those that the unit mentions and does not define itself.
std::string cuda_names(const Unit& unit, const Declarations& declarations) {
  std::set<std::string_view> done;
  for (const Function& each : declarations.functions) done.insert(each.name);
  std::vector<Token> tokens = unit.tokens;
  std::set<const SourceFile*> files = {unit.main.get()};
  for (const Include& each : unit.includes) {
    if (each.file && files.insert(each.file.get()).second) add_macro_bodies(*each.file, tokens);
  }
  add_macro_bodies(*unit.main, tokens);
  std::string text;
  for (const Token& token : tokens) {
    const std::string_view name = token.text;
    if (!token.is_name() || !done.insert(name).second || declarations.aliases.contains(name) ||
        declarations.structs.contains(name)) {
      continue;
    }
    text += definition_of(std::string(name));
  }
  return text + "\n";
}

class Flattener {
 public:
  explicit Flattener(const Unit& unit) : unit_(unit) {}

  void add(const SourceFile& file, std::string& text) {
    if (!added_.insert(&file).second) return;
    const std::string plain = without_qualifiers(file);
    size_t copied = 0;
    text += line_directive(file, 1);
    for (const Token& token : file.tokens) {
      if (!token.is_directive) continue;
      const Include* include = include_at(token);
      if (include == nullptr && text_of(tokens_of_directive(token)) != "pragma once") continue;
      const auto start = static_cast<size_t>(token.text.data() - file.text.data());
      text.append(plain, copied, start - copied);
      copied = start + token.text.size();
      if (include == nullptr) continue;
      add_header(*include, text);
      text += "\n" + line_directive(file, token.line);
    }
    text.append(plain, copied);
  }

 private:
  const Include* include_at(const Token& directive) const {
    for (const Include& each : unit_.includes) {
      if (each.directive == &directive) return &each;
    }
    return nullptr;
  }

  void add_header(const Include& include, std::string& text) {
    if (include.file) {
      add(*include.file, text);
    } else if (!is_one_of(include.name, {"math.h", "cmath", "stdint.h", "cstdint", "stddef.h",
                                         "cuda_runtime.h"})) {
      throw include.directive->origin().error(
          in_quotes(include.name) +
          " is not beside this file. A per-element function can include only its own "
          "headers; a __global__ kernel can include CUDA's");
    }
  }

  // The path is escaped, so that it stays text. Until a header, the engine's name stands.
  std::string line_directive(const SourceFile& file, uint32_t line) const {
    std::string path;
    for (const char each : file.path) {
      if (each == '"' || each == '\\') path += '\\';
      path += static_cast<unsigned char>(each) < ' ' ? '_' : each;
    }
    const bool keeps_name = added_.size() == 1;
    return "#line " + std::to_string(line) +
           (keeps_name ? "" : " " + in_quotes(path.empty() ? "code" : path)) + "\n";
  }

  const Unit& unit_;
  std::set<const SourceFile*> added_;
};

}  // namespace

std::string map_source(const Unit& unit, const Declarations& declarations) {
  std::string text = cuda_names(unit, declarations);
  Flattener(unit).add(*unit.main, text);
  return text + "\n";
}

}  // namespace heddle::source
