#include "jit/source.hpp"

#include "chunks.h.h"
#include "element.h.h"
#include "jit/writers.hpp"
#include "math.h.h"
#include "random.h.h"
#include "reader.h.h"
#include "reductions.h.h"
#include "resident.h.h"
#include "scalars.h.h"
#include "stencils.h.h"
#include "tiles.h.h"
#include "vectors.h.h"
#include "writer.h.h"

namespace heddle::jit {
namespace {

using plan::MapCode;
using Role = MapCode::Role;
using Drive = MapCode::Drive;

// The f32 functions of libm that are long to compile. The last three take two arguments.
constexpr std::array long_functions = {
    "sin",   "cos", "tan",  "asin",  "acos",  "atan",  "sinh", "cosh", "tanh",  "asinh", "acosh",
    "atanh", "log", "log2", "log10", "log1p", "expm1", "cbrt", "erf",  "atan2", "hypot", "pow"};

Text signature_of(size_t function) {
  return Text().add("extern \"C\" __device__ float hd_", long_functions[function], "f(float a",
                    function + 3 < long_functions.size() ? ")" : ", float b)");
}

bool mentions(const plan::Code& code, std::string_view word) {
  return std::ranges::any_of(code.map.functions, [&](const plan::MapFunction& function) {
    return function.body.find(word) != std::string::npos ||
           function.declarations.find(word) != std::string::npos;
  });
}

void undefine_macros(std::string_view source, Text& out) {
  for (size_t at = source.find('#'); at != std::string_view::npos; at = source.find('#', at + 1)) {
    std::string_view rest =
        source.substr(std::min(source.find_first_not_of(" \t", at + 1), source.size()));
    if (!rest.starts_with("define ") && !rest.starts_with("define\t")) continue;
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t", 6), rest.size()));
    const std::string_view name = rest.substr(
        0,
        rest.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"));
    if (!name.empty() && name[0] > '9' && name != "HD_FN") out.line("#undef ", name);
  }
}

void write_function(const plan::MapFunction& function, size_t number, Text& out) {
  Text types;
  Text parameters;
  for (const auto* list : {&function.inputs, &function.outputs}) {
    for (const auto& parameter : *list) {
      if (parameter.is_object) {
        types.add(", class Object_", parameter.name);
        parameters.add(", const Object_", parameter.name, "& ", parameter.name);
      } else {
        parameters.add(", ", parameter.type, list == &function.outputs ? "& " : " ",
                       parameter.name);
      }
    }
  }
  out.line("namespace map", number, " {");
  out.line("#line 1 \"declarations", number, "\"").line(function.declarations);
  out.line("#line 1 \"body", number, "\"");
  if (function.uses_position()) {
    types.add(", class Here");
    parameters.add(", const Here& here");
  }
  // A template takes longer to compile, but only in one does `if constexpr` hide a branch.
  if (types.str().empty() && function.body.find("constexpr") != std::string::npos)
    types.add(", int = 0");
  if (!types.str().empty()) out.add("template <", types.str().substr(2), "> ");
  out.line("HD_FN void heddle_run(", parameters.str().substr(2), ") { ", function.body);
  out.line("}}");
  undefine_macros(function.declarations, out);
  undefine_macros(function.body, out);
}

}  // namespace

std::string long_functions_source() {
  Text out;
  for (size_t i = 0; i < long_functions.size(); ++i) {
    out.line(signature_of(i), " { return ", long_functions[i],
             i + 3 < long_functions.size() ? "f(a); }" : "f(a, b); }");
  }
  return out.str();
}

// The linker does not know the driver's function that steers a graph.
bool links_long_functions(const plan::Code& code) {
  return code.kind == plan::Code::Kind::Map && (code.loop || !mentions(code, "steer")) &&
         std::ranges::any_of(long_functions,
                             [&](const char* name) { return mentions(code, name); });
}

std::string map_source(const plan::Code& code, bool quick) {
  const std::span parts = code.loop ? std::span(code.loop->maps) : std::span(&code.map, 1);
  const auto has = [&](Role role) {
    return std::ranges::any_of(parts, [&](const MapCode& part) {
      return std::ranges::count(part.variables, role, &MapCode::Variable::role) > 0;
    });
  };
  Text out;
  if (code.loop) out.line("#define HD_NO_GRAPH 1");
  if (quick && links_long_functions(code)) {
    for (size_t i = 0; i < long_functions.size(); ++i)
      out.line(signature_of(i), ";\n#define ", long_functions[i], "f hd_", long_functions[i], "f");
  }
  // Parsing is a good part of a small compile, so what cannot be needed is left out.
  out.add(scalars_h_text, vectors_h_text, math_h_text, element_h_text);
  if (mentions(code, "Random") || mentions(code, "philox")) out.add(random_h_text);
  if (has(Role::Gather) || has(Role::Stencil) || mentions(code, "Edge") || mentions(code, "Reader"))
    out.add(reader_h_text);
  if (has(Role::Writer)) out.add(writer_h_text);
  out.add(chunks_h_text);
  if (has(Role::Stencil)) out.add(stencils_h_text);
  if (code.map.drive == Drive::Tiles) out.add(tiles_h_text);
  if (code.loop || code.map.reduces()) out.add(reductions_h_text);
  if (code.loop) out.add(resident_h_text);
  out.line("namespace hd {");
  for (size_t number = 0; number < code.map.functions.size(); ++number)
    write_function(code.map.functions[number], number, out);
  if (code.loop) {
    write_resident_loop(code, quick, out);
  } else {
    write_map(code.map, code.map.functions, {.quick = quick}, out);
  }
  return out.line("}  // namespace hd").str();
}

}  // namespace heddle::jit
