// Several stages of stencil maps on one tile. A value that a later stage needs stays in its pack.
#include <set>

#include "jit/map_writer.hpp"

namespace heddle::jit {
namespace {

class TileWriter final : public MapWriter {
 public:
  using MapWriter::MapWriter;

 private:
  void write_elements(Text& types, Text& body) override {
    find_kept();
    Text stages;
    for (uint8_t stage = 0; stage <= code_.calls.back().stage; ++stage) write_stage(stage, stages);
    for (size_t n = 0; n < code_.results.size(); ++n)
      stages.line("    chunk.store(p", code_.results[n].variable, ", ", target(n), ");");
    types.line("using Part = Tile<", code_.tile_height, ", ", code_.halo, ", ",
               wraps_ ? "true" : "false", ", Index>;");
    body.line("  alignas(16) HD_SHARED u8 planes[", most_plane_bytes_, "];");
    body.line("  Part::for_each(a.domain, [&](const Part& chunk) HD_INLINE {")
        .add(stages)
        .line("  });");
  }

  void find_kept() {
    std::vector<int> first_stage(code_.variables.size(), -1);
    for (const MapCode::Call& call : code_.calls) {
      for (const uint32_t n : call.variables) {
        if (first_stage[n] < 0) first_stage[n] = call.stage;
        if (first_stage[n] < call.stage) kept_.insert(n);
        kept_.insert(code_.variables[n].source);
      }
    }
    for (const MapCode::Result& result : code_.results) kept_.insert(result.variable);
  }

  void write_stage(uint8_t stage, Text& out) {
    loads_ = planes_ = clamps_ = each_ = keeps_ = {};
    in_stage_.clear();
    plane_bytes_ = 0;
    for (const MapCode::Call& call : code_.calls) {
      if (call.rank > 0 && call.stage == stage) write_call(call, each_);
    }
    most_plane_bytes_ = std::max(most_plane_bytes_, plane_bytes_);
    out.add(loads_).line("    {", stage > 0 ? " sync_block();" : "").add(planes_);
    if (!clamps_.str().empty())
      out.line("    if (chunk.crosses_edge()) {\n      sync_block();").add(clamps_).line("    }");
    if (plane_bytes_ > 0) out.line("    sync_block();");
    out.line("    HD_UNROLL\n    for (int k = 0; k < Part::cells; ++k) {")
        .add(each_, keeps_)
        .line("    }}");
  }

  // False if the variable has been seen before.
  bool add_pack(uint32_t n) {
    if (!seen_.insert(n).second) return false;
    const MapCode::Variable& variable = code_.variables[n];
    if (variable.has_field() || kept_.contains(n))
      loads_.line("    Pack<", variable.type, ", Part::cells> p", n, ";");
    if (variable.has_field())
      loads_.line("    chunk.load<", variable.rank, ", ", variable.stretched, ">(p", n, ", ",
                  field(n), ");");
    return true;
  }

  void declare_element(uint32_t n) override {
    if (!in_stage_.insert(n).second) return;
    const MapCode::Variable& variable = code_.variables[n];
    const bool is_new = add_pack(n);
    if (variable.source != plan::no_variable) add_pack(variable.source);
    if (variable.role == Role::Stencil) {
      planes_.line("    Plane<", variable.type, ", Edge(", variable.edge, "), ", variable.radius,
                   ", Part> plane", n, "(chunk, planes + ", plane_bytes_, ", p",
                   variable.has_field() ? n : variable.source, ");");
      plane_bytes_ += plan::plane_bytes(variable.type, variable.radius, code_.tile_height);
      if (variable.edge == HEDDLE_EDGE_CLAMP) clamps_.line("      plane", n, ".clamp();");
      wraps_ = variable.edge == HEDDLE_EDGE_WRAP;
      each_.line("      const auto v", n, " = plane", n, ".view(k);");
    } else if (variable.role == Role::Local && is_new) {
      each_.line("      ", variable.type, " v", n, "{};");
      if (kept_.contains(n)) keeps_.line("      p", n, ".items[k] = v", n, ";");
    } else {
      each_.line("      const auto v", n, " = p", n, ".items[k];");
    }
  }

  std::set<uint32_t> kept_, seen_, in_stage_;
  uint32_t plane_bytes_ = 0;
  uint32_t most_plane_bytes_ = 0;
  bool wraps_ = false;
  Text loads_, planes_, clamps_, each_, keeps_;
};

}  // namespace

std::unique_ptr<MapWriter> make_tile_writer(const plan::MapCode& code,
                                            MapWriter::Functions functions, Style style) {
  return std::make_unique<TileWriter>(code, functions, style);
}

}  // namespace heddle::jit
