// Maps that give each thread a few neighbouring elements, and may reduce them.
#include "jit/map_writer.hpp"

namespace heddle::jit {
namespace {

class ChunkWriter final : public MapWriter {
 public:
  using MapWriter::MapWriter;

 private:
  void write_elements(Text& types, Text& body) override {
    for (const MapCode::Call& call : code_.calls) {
      if (call.rank > 0) write_call(call, each_);
    }
    for (size_t n = 0; n < code_.results.size(); ++n) write_result(n);
    if (code_.reduces()) {
      types.line("struct alignas(8) Totals {").add(totals_);
      types.line("  HD_FN void merge(const Totals& other) {").add(merges_).line("  }\n};");
    }
    write_loop(body);
  }

  void declare_element(uint32_t n) override {
    if (declared_[n]) return;
    declared_[n] = true;
    const MapCode::Variable& variable = code_.variables[n];
    if (variable.role == Role::Local)
      return void(each_.line("      ", variable.type, " v", n, "{};"));
    each_.add("      const auto v", n, " = ");
    if (variable.role != Role::Stencil) {
      packs_.line("    Pack<", variable.type, ", ", code_.width, "> p", n, ";");
      if (variable.role == Role::Dense) {
        note_pack(variable.type, field(n));
        loads_.line("      chunk.load<fast>(p", n, ", ", field(n), ");");
      } else {
        loads_.line("      chunk.load_stretched<fast, ", variable.rank, ", ", variable.stretched,
                    ">(p", n, ", ", field(n), ");");
      }
      each_.line("p", n, ".items[k];");
    } else if (variable.radius == 0) {
      each_.line("stencil_at<Edge(", variable.edge, ")>(", field(n), ", chunk.element(k), ",
                 variable.count != plan::no_variable ? "v" + std::to_string(variable.count) : "-1",
                 ");");
    } else {
      packs_.line("    Window<", variable.type, ", ", variable.rank, ", Edge(", variable.edge,
                  "), ", variable.radius, ", ", code_.width, ", Index> p", n, ";");
      note_pack(variable.type, field(n));
      has_window_ = true;
      loads_.line("      p", n, ".load<fast>(", field(n), ", chunk.start);");
      each_.line("p", n, ".view(", field(n), ", chunk.element(k), k);");
    }
  }

  void note_pack(Type type, const Text& address) {
    has_pack_ |= code_.width > 1 || type.is_vector() || type.is_record() || type.is_complex();
    addresses_.add(" | u64(", address, ")");
  }

  void write_result(size_t n) {
    const MapCode::Result& result = code_.results[n];
    const Type type = code_.variables[result.variable].type;
    if (result.reduced) {
      totals_.line("  ",
                   result.reduce >= HEDDLE_REDUCE_ARGMIN ? "IndexAccumulator<" : "Accumulator<",
                   type, ", Reduce(", result.reduce, ")> r", n, ";");
      merges_.line("    r", n, ".merge(other.r", n, ");");
      each_.line("      if (k < chunk.valid) totals.r", n, ".take(v", result.variable,
                 code_.drive == Drive::ReduceAll ? ", chunk.start.index_ + k);" : ", position);");
      gives_.line("    ", target(n), "[result] = totals.r", n, ".result();");
    } else {
      packs_.line("    Pack<", type, ", ", code_.width, "> out", n, ";");
      note_pack(type, target(n));
      each_.line("      out", n, ".items[k] = v", result.variable, ";");
      stores_.line("      chunk.store<fast>(out", n, ", ", target(n), ");");
    }
  }

  // One branch around all the loads, so that they are in flight together.
  void write_both_ways(const Text& moves, Text& out) const {
    if (moves.str().empty()) return;
    if (style_.quick || !has_pack_)
      return void(out.line("    {\n      constexpr bool fast = false;").add(moves).line("    }"));
    out.line("    if (is_fast) {\n      constexpr bool fast = true;").add(moves);
    out.line("    } else {\n      constexpr bool fast = false;").add(moves).line("    }");
  }

  void write_chunk(Text& out) const {
    out.line("    const Part chunk(a.domain, rows, number);");
    if (has_pack_ && !style_.quick)
      out.line("    const bool is_fast = chunk.is_fast(0", addresses_, ");");
    out.add(packs_);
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
    out.line("  const i64 rows = ", rows(), ";");
    if (code_.reduces()) {
      const bool all = code_.drive == Drive::ReduceAll;
      out.line("  const Reduction& r = a.reduction;");
      out.add(style_.in_loop && all ? "  loop." : "  ", "reduce<Totals, Index>(r, ");
      out.add(all ? "256, 1, Part::count(a.domain, rows), 1"
                  : "r.team, (r.outer_in_row < 0 ? 1 : rows * r.outer_in_row) * r.inner, "
                    "r.outer_in_row < 0 ? rows * r.length : r.length, r.inner");
      out.line(", [&](Totals& totals, Index number, Index position) HD_INLINE {");
    } else {
      out.line("  for_each_chunk(Part::count(a.domain, rows), [&](Index number) HD_INLINE {");
    }
    write_chunk(out);
    if (code_.reduces())
      out.line("  }, [&](const Totals& totals, Index result) HD_INLINE {").add(gives_);
    out.line("  });");
  }

  std::vector<bool> declared_ = std::vector<bool>(code_.variables.size());
  bool has_pack_ = false;
  bool has_window_ = false;
  Text addresses_, packs_, loads_, each_, stores_, totals_, merges_, gives_;
};

}  // namespace

std::unique_ptr<MapWriter> make_chunk_writer(const plan::MapCode& code,
                                             MapWriter::Functions functions, Style style) {
  return std::make_unique<ChunkWriter>(code, functions, style);
}

}  // namespace heddle::jit
