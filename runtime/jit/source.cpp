#include "jit/source.hpp"

#include "chunks.h.h"
#include "element.h.h"
#include "math.h.h"
#include "random.h.h"
#include "reader.h.h"
#include "reductions.h.h"
#include "scalars.h.h"
#include "stencils.h.h"
#include "vectors.h.h"
#include "writer.h.h"

namespace heddle::jit {
namespace {

using plan::MapCode;
using Role = MapCode::Role;
using Drive = MapCode::Drive;

class Text {
 public:
  template <class... Parts>
  Text& add(const Parts&... parts) {
    (put(parts), ...);
    return *this;
  }
  template <class... Parts>
  Text& line(const Parts&... parts) {
    return add(parts..., "\n");
  }
  const std::string& str() const { return text_; }

 private:
  void put(std::string_view part) { text_ += part; }
  void put(const Text& part) { text_ += part.text_; }
  void put(Type type) { text_ += type.source_name(); }
  void put(uint64_t number) { text_ += std::to_string(number); }

  std::string text_;
};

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
  out.line("template <class Here", types, "> HD_FN void heddle_run(const Here& here", parameters,
           ") { ", function.body);
  out.line("}}");
  undefine_macros(function.declarations, out);
  undefine_macros(function.body, out);
}

// Variable n is `vn`. Its field in the arguments is `a.fieldn`, and its pack or window is `pn`.
class KernelWriter {
 public:
  explicit KernelWriter(const MapCode& code) : code_(code), declared_(code.variables.size()) {}

  void write(Text& out) {
    if (code_.drive != Drive::Single) fields_.line("  Domain<", code_.rank, "> domain;");
    for (size_t n = 0; n < code_.variables.size(); ++n) add_field(n);
    write_uniform_part();
    for (const MapCode::Call& call : code_.calls) {
      if (call.rank > 0) write_call(call, each_);
    }
    for (size_t n = 0; n < code_.results.size(); ++n) write_result(n);
    if (code_.drive >= Drive::ReduceAll) fields_.line("  Reduction reduction;");

    out.line("#line 1 \"kernel\"").line("using Index = ", code_.wide ? "i64;" : "i32;");
    out.line("struct Arguments {")
        .add(fields_.str().empty() ? "  i64 unused;\n" : fields_.str())
        .line("};");
    if (code_.drive >= Drive::ReduceAll) {
      out.line("struct alignas(8) Totals {")
          .add(totals_)
          .line("  HD_FN void merge(const Totals& other) {")
          .add(merges_)
          .line("  }\n};");
    }
    out.line("HD_KERNEL(", code_.drive == Drive::Single ? 1 : plan::map_block_size, ") {")
        .add(once_);
    if (code_.drive != Drive::Single) write_loop(out);
    out.line("}");
  }

 private:
  void add_field(size_t n) {
    const MapCode::Variable& variable = code_.variables[n];
    const bool writes = variable.role == Role::Writer || variable.role == Role::Pointer;
    if (variable.role == Role::Local) return;
    if (variable.role == Role::Value) {
      fields_.line("  alignas(8) ", variable.type, " field", n, ";");
    } else {
      fields_.line("  alignas(8) ", writes ? "" : "const ", variable.type, "* field", n, ";");
    }
    if ((variable.role == Role::Gather || variable.role == Role::Writer) && variable.rank > 0) {
      fields_.line("  i64 extents", n, "[", variable.rank, "];");
    }
  }

  // The guard comes as early as it can, so that a resting kernel reads nothing else.
  void write_uniform_part() {
    size_t call = 0;
    const auto catch_up = [&](uint32_t variable) {
      while (code_.variables[variable].role == Role::Local && !declared_[variable])
        write_call(code_.calls[call++], once_);
      declare(variable);
    };
    Text any;
    for (const uint32_t flag : code_.guard) {
      catch_up(flag);
      any.add(" && !v", flag);
    }
    if (!code_.guard.empty()) once_.line("  if (true", any, ") return;");
    if (code_.count != plan::no_variable) catch_up(code_.count);
    for (; call < code_.calls.size(); ++call) {
      if (code_.calls[call].rank == 0) write_call(code_.calls[call], once_);
    }
  }

  void declare(uint32_t n) {
    if (declared_[n]) return;
    declared_[n] = true;
    const MapCode::Variable& variable = code_.variables[n];
    if (variable.count != plan::no_variable) declare(variable.count);
    const std::string rows =
        variable.count != plan::no_variable ? "v" + std::to_string(variable.count) : "-1";
    Text edge;
    edge.add("Edge(", variable.edge, ")");
    Text opened;
    opened.add(">>(a.field", n);
    if (variable.rank > 0) opened.add(", a.extents", n, ", ", rows);
    const auto start = [&](Text& text) -> Text& {
      return text.add(&text == &once_ ? "  " : "      ", "const auto v", n, " = ");
    };
    switch (variable.role) {
      case Role::Value:
      case Role::Pointer:
        start(once_).line("a.field", n, ";");
        break;
      case Role::Scalar:
        start(once_).line("*a.field", n, ";");
        break;
      case Role::Gather:
        start(once_).line("open<Reader<", variable.type, ", ", variable.rank, ", ", edge, ", Index",
                          opened, ");");
        break;
      case Role::Writer:
        start(once_).line("open<Writer<", variable.type, ", ", variable.rank, ", Index", opened,
                          ");");
        break;
      case Role::Dense:
      case Role::Broadcast:
        packs_.line("    Pack<", variable.type, ", ", code_.width, "> p", n, ";");
        if (variable.role == Role::Dense) {
          addresses_.add(" | u64(a.field", n, ")");
          loads_.line("      chunk.load<fast>(p", n, ", a.field", n, ");");
        } else {
          loads_.line("      chunk.load_stretched<fast, ", variable.rank, ", ", variable.stretched,
                      ">(p", n, ", a.field", n, ");");
        }
        start(each_).line("p", n, ".items[k];");
        break;
      case Role::Stencil:
        if (variable.rank == 0) {
          start(once_).line("stencil_at<", edge, ">(a.field", n, ", Element<0, Index>{}, -1);");
        } else if (variable.radius == 0) {
          start(each_).line("stencil_at<", edge, ">(a.field", n, ", chunk.element(k), ", rows,
                            ");");
        } else {
          packs_.line("    Window<", variable.type, ", ", variable.rank, ", ", edge, ", ",
                      variable.radius, ", ", code_.width, ", Index> p", n, ";");
          addresses_.add(" | u64(a.field", n, ")");
          loads_.line("      p", n, ".load<fast>(a.field", n, ", chunk.start);");
          start(each_).line("p", n, ".view(a.field", n, ", chunk.element(k), k);");
        }
        break;
      case Role::Local:
        (variable.rank == 0 ? once_ : each_)
            .line(variable.rank == 0 ? "  " : "      ", variable.type, " v", n, "{};");
        break;
    }
  }

  void write_call(const MapCode::Call& call, Text& out) {
    Text arguments;
    bool scatters = false;
    for (const uint32_t variable : call.variables) {
      declare(variable);
      arguments.add(", v", variable);
      scatters |= code_.variables[variable].role == Role::Writer;
    }
    if (call.rank == 0)
      return void(
          out.line("  map", call.function, "::heddle_run(Element<0, Index>{}", arguments, ");"));
    out.line("      ", scatters ? "if (k < chunk.valid) " : "", "map", call.function,
             "::heddle_run(chunk.element<", call.rank, ", ", call.stretched, ">(k)", arguments,
             ");");
  }

  void write_result(size_t n) {
    const MapCode::Result& result = code_.results[n];
    const Type type = code_.variables[result.variable].type;
    const bool finds_index = result.reduced && result.reduce >= HEDDLE_REDUCE_ARGMIN;
    fields_.line("  alignas(8) ", finds_index ? types::i64 : type, "* result", n, ";");
    if (code_.drive == Drive::Single) {
      once_.line("  *a.result", n, " = v", result.variable, ";");
    } else if (result.reduced) {
      totals_.line("  ", finds_index ? "IndexAccumulator<" : "Accumulator<", type, ", Reduce(",
                   result.reduce, ")> r", n, ";");
      merges_.line("    r", n, ".merge(other.r", n, ");");
      each_.line("      if (k < chunk.valid) totals.r", n, ".take(v", result.variable,
                 code_.drive == Drive::ReduceAll ? ", chunk.start.index_ + k);" : ", position);");
      gives_.line("    a.result", n, "[result] = totals.r", n, ".result();");
    } else {
      packs_.line("    Pack<", type, ", ", code_.width, "> out", n, ";");
      addresses_.add(" | u64(a.result", n, ")");
      each_.line("      out", n, ".items[k] = v", result.variable, ";");
      stores_.line("      chunk.store<fast>(out", n, ", a.result", n, ");");
    }
  }

  // One branch around all the loads, so that they are in flight together.
  static void write_both_ways(const Text& moves, Text& out) {
    if (moves.str().empty()) return;
    out.line("    if (is_fast) {\n      constexpr bool fast = true;").add(moves);
    out.line("    } else {\n      constexpr bool fast = false;").add(moves).line("    }");
  }

  void write_loop(Text& out) const {
    out.line("  using Part = Chunk<", code_.rank, ", ", code_.width, ", ",
             code_.by_rows ? "true" : "false", ", Index>;");
    out.line("  const i64 rows = ",
             code_.count != plan::no_variable ? "v" + std::to_string(code_.count)
                                              : "a.domain.axes[0].extent",
             ";");
    out.line("  const u64 addresses = 0", addresses_, ";");
    if (code_.drive == Drive::Chunks) {
      out.line("  for_each_chunk(Part::count(a.domain, rows), [&](Index number) HD_INLINE {");
    } else {
      out.line("  const Reduction& r = a.reduction;");
      out.add("  reduce<Totals, Index>(r, ");
      out.add(code_.drive == Drive::ReduceAll
                  ? "256, 1, Part::count(a.domain, rows), 1"
                  : "r.team, (r.outer_in_row < 0 ? 1 : rows * r.outer_in_row) * r.inner, "
                    "r.outer_in_row < 0 ? rows * r.length : r.length, r.inner");
      out.line(", [&](Totals& totals, Index number, Index position) HD_INLINE {");
    }
    out.line("    const Part chunk(a.domain, rows, number);");
    out.line("    const bool is_fast = chunk.is_fast(addresses);").add(packs_);
    write_both_ways(loads_, out);
    out.line("    HD_UNROLL\n    for (int k = 0; k < ", code_.width, "; ++k) {")
        .add(each_)
        .line("    }");
    write_both_ways(stores_, out);
    if (code_.drive != Drive::Chunks)
      out.line("  }, [&](const Totals& totals, Index result) HD_INLINE {").add(gives_);
    out.line("  });");
  }

  const MapCode& code_;
  std::vector<bool> declared_;
  Text fields_, once_, addresses_, packs_, loads_, each_, stores_, totals_, merges_, gives_;
};

}  // namespace

std::string map_source(const MapCode& code) {
  const auto mentions = [&](std::string_view word) {
    return std::ranges::any_of(code.functions, [&](const plan::MapFunction& function) {
      return function.body.find(word) != std::string::npos ||
             function.declarations.find(word) != std::string::npos;
    });
  };
  const auto has = [&](Role role) {
    return std::ranges::count(code.variables, role, &MapCode::Variable::role) > 0;
  };
  // Parsing is a good part of a small compile, so what cannot be needed is left out.
  Text out;
  out.add(scalars_h_text, vectors_h_text, math_h_text, random_h_text, element_h_text);
  if (has(Role::Gather) || has(Role::Stencil) || mentions("Edge") || mentions("Reader"))
    out.add(reader_h_text);
  if (has(Role::Writer)) out.add(writer_h_text);
  out.add(chunks_h_text);
  if (has(Role::Stencil)) out.add(stencils_h_text);
  if (code.drive >= Drive::ReduceAll) out.add(reductions_h_text);
  out.line("namespace hd {");
  for (size_t number = 0; number < code.functions.size(); ++number)
    write_function(code.functions[number], number, out);
  KernelWriter(code).write(out);
  return out.line("}  // namespace hd").str();
}

}  // namespace heddle::jit
