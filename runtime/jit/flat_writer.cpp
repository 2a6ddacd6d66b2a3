// The quick form of maps that need no coordinates: a bare loop, with no templates to instantiate.
#include "jit/map_writer.hpp"

namespace heddle::jit {
namespace {

class FlatWriter final : public MapWriter {
 public:
  using MapWriter::MapWriter;

 private:
  void write_elements(Text&, Text& body) override {
    for (const MapCode::Call& call : code_.calls) {
      if (call.rank > 0) write_call(call, each_);
    }
    body.line("  const auto count = Index(", rows(), " * a.domain.elements_in_row);");
    body.line("  HD_FOR_EACH(number, count) {").add(each_);
    for (size_t n = 0; n < code_.results.size(); ++n)
      body.line("      ", target(n), "[number] = v", code_.results[n].variable, ";");
    body.line("  }");
  }

  void declare_element(uint32_t n) override {
    if (declared_[n]) return;
    declared_[n] = true;
    each_.add("      ", code_.variables[n].type, " v", n);
    each_.line(code_.variables[n].has_field() ? Text().add(" = ", field(n), "[number];")
                                              : Text().add("{};"));
  }

  std::vector<bool> declared_ = std::vector<bool>(code_.variables.size());
  Text each_;
};

}  // namespace

std::unique_ptr<MapWriter> make_flat_writer(const plan::MapCode& code,
                                            MapWriter::Functions functions, Style style) {
  using Role = plan::MapCode::Role;
  const auto needs_place = [](const plan::MapCode::Variable& each) {
    return each.role == Role::Broadcast || each.role == Role::Stencil || each.role == Role::Writer;
  };
  const auto asks_place = [&](const plan::MapCode::Call& each) {
    return functions[each.function].uses_position();
  };
  if (code.drive != plan::MapCode::Drive::Chunks ||
      std::ranges::any_of(code.variables, needs_place) ||
      std::ranges::any_of(code.calls, asks_place))
    return nullptr;
  return std::make_unique<FlatWriter>(code, functions, style);
}

}  // namespace heddle::jit
