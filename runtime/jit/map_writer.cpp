#include "jit/writers.hpp"

namespace heddle::jit {
namespace {

using plan::MapCode;
using Role = MapCode::Role;
using Drive = MapCode::Drive;

// Variable n is `vn`. Its field in the arguments is `a.fieldn`, and its pack or window is `pn`.
class KernelWriter {
 public:
  KernelWriter(const MapCode& code, std::span<const plan::MapFunction> functions, Style style)
      : code_(code), functions_(functions), style_(style), declared_(code.variables.size()) {}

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
    if (style_.in_loop) {
      out.line("HD_FN void run(const Arguments& a, Resident& loop) {");
    } else {
      out.line("HD_KERNEL(", code_.drive == Drive::Single ? 1 : plan::map_block_size, ") {");
    }
    out.add(once_);
    if (code_.drive != Drive::Single) write_loop(out);
    out.line("}");
  }

 private:
  // A resident loop keeps its scalars in each block's shared memory.
  static Text address(const char* field, size_t n, Type type, uint32_t slot) {
    return slot == plan::no_slot ? Text().add("a.", field, n)
                                 : Text().add("loop.at<", type, ">(", slot, ")");
  }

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
    const Text field = address("field", n, variable.type, variable.slot);
    Text opened;
    opened.add(">>(", field);
    if (variable.rank > 0) opened.add(", a.extents", n, ", ", rows);
    const auto start = [&](Text& text) -> Text& {
      return text.add(&text == &once_ ? "  " : "      ", "const auto v", n, " = ");
    };
    switch (variable.role) {
      case Role::Value:  // With a slot, it is a region's handle.
        start(once_).line(variable.slot != plan::no_slot ? "u64(" : "(", field, ");");
        break;
      case Role::Pointer:
        start(once_).line(field, ";");
        break;
      case Role::Scalar:
        start(once_).line("*", field, ";");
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
          addresses_.add(" | u64(", field, ")");
          note_pack(variable.type);
          loads_.line("      chunk.load<fast>(p", n, ", ", field, ");");
        } else {
          loads_.line("      chunk.load_stretched<fast, ", variable.rank, ", ", variable.stretched,
                      ">(p", n, ", ", field, ");");
        }
        start(each_).line("p", n, ".items[k];");
        break;
      case Role::Stencil:
        if (variable.rank == 0) {
          start(once_).line("stencil_at<", edge, ">(", field, ", Element<0, Index>{}, -1);");
        } else if (variable.radius == 0) {
          start(each_).line("stencil_at<", edge, ">(", field, ", chunk.element(k), ", rows,
                            ");");
        } else {
          packs_.line("    Window<", variable.type, ", ", variable.rank, ", ", edge, ", ",
                      variable.radius, ", ", code_.width, ", Index> p", n, ";");
          addresses_.add(" | u64(", field, ")");
          has_window_ = true;
          loads_.line("      p", n, ".load<fast>(", field, ", chunk.start);");
          start(each_).line("p", n, ".view(", field, ", chunk.element(k), k);");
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
    Text here;
    if (functions_[call.function].uses_position())
      here.add("chunk.element<", call.rank, ", ", call.stretched, ">(k)");
    out.line("      ", scatters ? "if (k < chunk.valid) " : "", "map", call.function,
             "::heddle_run(", here.str().empty() ? "0" : here.str(), arguments, ");");
  }

  void note_pack(Type type) { has_pack_ |= code_.width > 1 || type.is_vector() || type.is_record() || type.is_complex(); }

  void write_result(size_t n) {
    const MapCode::Result& result = code_.results[n];
    const Type type = code_.variables[result.variable].type;
    const bool finds_index = result.reduced && result.reduce >= HEDDLE_REDUCE_ARGMIN;
    const Type stored = finds_index ? types::i64 : type;
    const Text target = address("result", n, stored, result.slot);
    fields_.line("  alignas(8) ", stored, "* result", n, ";");
    if (code_.drive == Drive::Single) {
      once_.line("  *", target, " = v", result.variable, ";");
    } else if (result.reduced) {
      totals_.line("  ", finds_index ? "IndexAccumulator<" : "Accumulator<", type, ", Reduce(",
                   result.reduce, ")> r", n, ";");
      merges_.line("    r", n, ".merge(other.r", n, ");");
      each_.line("      if (k < chunk.valid) totals.r", n, ".take(v", result.variable,
                 code_.drive == Drive::ReduceAll ? ", chunk.start.index_ + k);" : ", position);");
      gives_.line("    ", target, "[result] = totals.r", n, ".result();");
    } else {
      packs_.line("    Pack<", type, ", ", code_.width, "> out", n, ";");
      addresses_.add(" | u64(", target, ")");
      note_pack(type);
      each_.line("      out", n, ".items[k] = v", result.variable, ";");
      stores_.line("      chunk.store<fast>(out", n, ", ", target, ");");
    }
  }

  // One branch around all the loads, so that they are in flight together.
  void write_both_ways(const Text& moves, Text& out) const {
    if (moves.str().empty()) return;
    if (style_.quick || !(has_pack_ || has_window_))
      return void(out.line("    {\n      constexpr bool fast = false;").add(moves).line("    }"));
    out.line("    if (is_fast) {\n      constexpr bool fast = true;").add(moves);
    out.line("    } else {\n      constexpr bool fast = false;").add(moves).line("    }");
  }

  void write_chunk(Text& out) const {
    Text work;
    work.line("    HD_UNROLL\n    for (int k = 0; k < ", code_.width, "; ++k) {")
        .add(each_)
        .line("    }");
    // The compiler would move the loads that both ways share after the branch, where they wait.
    if (has_window_) return write_both_ways(Text().add(loads_, work, stores_), out);
    write_both_ways(loads_, out);
    out.add(work);
    write_both_ways(stores_, out);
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
      out.add(style_.in_loop && code_.drive == Drive::ReduceAll
                  ? "  loop.reduce<Totals, Index>(r, "
                  : "  reduce<Totals, Index>(r, ");
      out.add(code_.drive == Drive::ReduceAll
                  ? "256, 1, Part::count(a.domain, rows), 1"
                  : "r.team, (r.outer_in_row < 0 ? 1 : rows * r.outer_in_row) * r.inner, "
                    "r.outer_in_row < 0 ? rows * r.length : r.length, r.inner");
      out.line(", [&](Totals& totals, Index number, Index position) HD_INLINE {");
    }
    out.line("    const Part chunk(a.domain, rows, number);");
    out.line("    const bool is_fast = chunk.is_fast(addresses);").add(packs_);
    write_chunk(out);
    if (code_.drive != Drive::Chunks)
      out.line("  }, [&](const Totals& totals, Index result) HD_INLINE {").add(gives_);
    out.line("  });");
  }

  const MapCode& code_;
  std::span<const plan::MapFunction> functions_;
  Style style_;
  std::vector<bool> declared_;
  bool has_pack_ = false;
  bool has_window_ = false;
  Text fields_, once_, addresses_, packs_, loads_, each_, stores_, totals_, merges_, gives_;
};

}  // namespace

void write_map(const MapCode& code, std::span<const plan::MapFunction> functions, Style style,
               Text& out) {
  KernelWriter(code, functions, style).write(out);
}

}  // namespace heddle::jit
