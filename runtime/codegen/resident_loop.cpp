// The kernel of a resident loop. plan/kernel/resident.cpp writes the arguments in the order of
// these fields.
#include "codegen/statements.hpp"

namespace heddle::codegen {
namespace {

using plan::LoopCode;
using ItemKind = LoopCode::Item::Kind;

Text bytes_at(uint32_t slot) { return Text().add("loop.at<u8>(", slot, ")"); }

class LoopWriter {
 public:
  explicit LoopWriter(const plan::Code& code) : code_(*code.loop), fusions_(code.fusions) {}

  void write(Text& out) {
    write_item(code_.root);
    Text loads;
    Text stores;
    for (size_t n = 0; n < code_.scalars.size(); ++n) {
      const LoopCode::Scalars& each = code_.scalars[n];
      fields_.line("  u8* scalars", n, ";");
      loads.line("  loop.copy_in_block(", bytes_at(each.slot), ", a.scalars", n, ", ", each.bytes,
                 ");");
      if (each.written)
        stores.line("  loop.copy_in_block(a.scalars", n, ", ", bytes_at(each.slot), ", ",
                    each.bytes, ");");
    }
    out.line("struct Arguments {").add(fields_).line("  ResidentMemory memory;\n};");
    out.line("HD_KERNEL(", plan::tuning::block_size, ") {");
    out.line("  alignas(16) HD_SHARED u8 scalars[", code_.shared_bytes, "];");
    out.line("  Resident loop(a.memory, scalars);").add(loads).line("  sync_block();");
    out.add(body_)
        .line("  loop.finish();\n  if (!loop.in_first_block()) return;")
        .add(stores)
        .line("}");
  }

 private:
  // A block works out its own scalars while it waits for the others' arrays.
  void write_items(const std::vector<LoopCode::Item>& items) {
    bool has_arrived = false;
    for (const LoopCode::Item& item : items) {
      if (has_arrived && !is_scalar(item)) body_.line("  loop.wait();");
      has_arrived = item.syncs_grid || (has_arrived && is_scalar(item));
      write_item(item);
    }
    if (has_arrived) body_.line("  loop.wait();");
  }

  bool is_scalar(const LoopCode::Item& next) const {
    if (next.syncs_grid) return false;
    if (next.kind == ItemKind::Map) return fusions_[maps_].space.empty();
    return next.kind == ItemKind::Copy && next.slot != plan::none;
  }

  void write_item(const LoopCode::Item& item) {
    if (item.kind == ItemKind::Loop) {
      body_.line("  while (loop.condition(", item.slot, ") != 0) {");
      write_items(item.bodies[0]);
      body_.line("  loop.end_pass();\n  }");
    } else if (item.kind == ItemKind::Branch) {
      body_.line("  switch (loop.condition(", item.slot, ")) {");
      for (size_t number = 0; number < item.bodies.size(); ++number) {
        body_.line("  case ", number, ":");
        write_items(item.bodies[number]);
        body_.line("  break;");
      }
      body_.line("  }");
    } else {
      item.kind == ItemKind::Map ? write_call() : write_copy(item);
      body_.line(item.syncs_grid ? "  loop.arrive();" : "  sync_block();");
    }
  }

  void write_call() {
    const size_t n = maps_++;
    fields_.line("  part", n, "::Arguments map", n, ";");
    body_.line(fusions_[n].space.empty() ? "  if (loop.leads_block()) " : "  ", "part", n,
               "::run(a.map", n, ", loop);");
  }

  void write_copy(const LoopCode::Item& item) {
    const size_t n = copies_++;
    fields_.line("  CopyArguments copy", n, ";");
    const Text source = item.source_slot != plan::none ? bytes_at(item.source_slot)
                                                       : Text().add("a.copy", n, ".source");
    if (item.slot != plan::none) {
      body_.line("  loop.copy_in_block(", bytes_at(item.slot), ", ", source, ", int(a.copy", n,
                 ".bytes));");
    } else {
      body_.line("  loop.copy(a.copy", n, ".target, ", source, ", a.copy", n, ".bytes);");
    }
  }

  const LoopCode& code_;
  const std::vector<plan::Fusion>& fusions_;
  Text fields_, body_;
  size_t maps_ = 0;
  size_t copies_ = 0;
};

}  // namespace

void write_resident_loop(const plan::Code& code, Text& out) { LoopWriter(code).write(out); }

}  // namespace heddle::codegen
