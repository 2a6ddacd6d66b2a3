#include "plan/ir/code.hpp"

#include "core/text.hpp"

namespace heddle::plan {

size_t MapFunction::Hash::operator()(const MapFunction& function) const {
  return std::hash<std::string>()(function.body) ^ function.declarations.size();
}

std::vector<uint8_t> Fusion::passes() const {
  std::vector<uint8_t> before(ops.size());
  for (size_t index = 0; has_row() && index < ops.size(); ++index) {
    const auto wait_for = [&](TermId term) {
      if (term != none) before[index] = std::max(before[index], before[terms[term].op]);
    };
    for (const Operand& operand : ops[index].operands) {
      wait_for(operand.term);
      wait_for(operand.count);
    }
    before[index] += ops[index].by_team ? 1 : 0;
  }
  return before;
}

uint64_t Fusion::totals_bytes() const {
  const auto is_wide = [&](const Op& op) {
    return op.by_team &&
           (terms[op.operands[0].term].type.scalar().size() > 4 || finds_index(op.reduce));
  };
  const uint64_t word = std::ranges::any_of(ops, is_wide) ? 8 : 4;
  uint64_t bytes = 0;
  for (const Op& op : ops) {
    if (!op.by_team) continue;
    uint64_t each = (terms[op.operands[0].term].type.size() + word - 1) / word * word +
                    (finds_index(op.reduce) ? word : 0);
    for (size_t axis = 0; axis < op.domain.size(); ++axis)
      each *= ((op.owned & ~op.axes) >> axis & 1) != 0 ? dims[op.domain[axis]].small : 1;
    bytes += each;
  }
  return bytes;
}

CodePtr Code::seal(Code code) {
  uint64_t hash = hash_of(code.text) ^ hash_of(code.entry);
  const auto mix = [&](uint64_t part) { hash = (hash ^ part) * 0x100000001b3 + (hash >> 29); };
  for (const MapFunction& function : code.functions) mix(hash_of(function.body));
  for (const Fusion& fusion : code.fusions) {
    for (const Fusion::Term& term : fusion.terms) mix(term.type.code() * 8 + term.dims.size());
    for (const Fusion::Op& op : fusion.ops) {
      mix(op.function * 8 + static_cast<uint64_t>(op.kind));
      for (const Fusion::Operand& operand : op.operands) mix(operand.term);
    }
  }
  code.hash = hash;
  return std::make_shared<const Code>(std::move(code));
}

}  // namespace heddle::plan
