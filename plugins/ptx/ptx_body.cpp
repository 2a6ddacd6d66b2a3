// Follows each parameter through an entry's instructions, ignoring their order. What it finds is a
// good guess: enough to draft a sidecar, and to notice one that is plainly wrong.
#include <charconv>
#include <unordered_map>
#include <unordered_set>

#include "../common/kernel_spec.hpp"
#include "module.hpp"

namespace heddle::ptx {
namespace {

using kernels::is_one_of;
using Word = std::string_view;

struct Instruction {
  Word verb() const { return opcode.substr(0, opcode.find('.')); }
  Word type() const { return opcode.substr(opcode.rfind('.') + 1); }

  Word opcode;
  std::vector<Word> operands;   // outside brackets; the first is usually the result
  std::vector<Word> addresses;  // what each pair of brackets starts with
};

std::vector<Instruction> instructions_of(const std::vector<Word>& body) {
  std::vector<Instruction> list(1);
  bool in_brackets = false;
  for (size_t i = 0; i < body.size(); ++i) {
    const Word token = body[i];
    Instruction& current = list.back();
    if (token == ";") {
      list.emplace_back();
    } else if (token == "[" || token == "]") {
      in_brackets = token == "[";
      if (in_brackets && i + 1 < body.size()) current.addresses.push_back(body[i + 1]);
    } else if (token == "@") {  // A predicate, which may be negated.
      i += i + 1 < body.size() && body[i + 1] == "!" ? 2 : 1;
    } else if (in_brackets || token.ends_with(':') || is_one_of(token, {"{", "}", ",", "-"})) {
      continue;
    } else if (current.opcode.empty()) {
      current.opcode = token;
    } else {
      current.operands.push_back(token);
    }
  }
  return list;
}

using Uses = std::unordered_map<Word, std::vector<const Instruction*>>;

void note_access(const Instruction& access, Word address, Slot& slot) {
  const Word verb = access.verb();
  const bool is_atomic = verb == "atom" || verb == "red";
  const bool is_copy_target =
      verb == "cp" && access.addresses.size() > 1 && access.addresses[0] == address;
  const bool writes = verb == "st" || is_atomic || is_copy_target;
  slot.written_through |= writes;
  slot.read_through |= !writes;
  slot.atomic |= is_atomic;
  size_t bits = 0;
  const Word type = access.type();
  if (type.size() > 1) std::from_chars(type.data() + 1, type.data() + type.size(), bits);
  if (bits < 8 || (slot.access_size > 0 && slot.access_size <= bits / 8)) return;
  slot.access_size = bits / 8;
  slot.access_type = type;
}

// Whether an address in `source` makes the instruction's result an address in the same buffer.
bool carries_address(const Instruction& instruction, Word source) {
  const Word verb = instruction.verb();
  if (verb == "mad") return instruction.operands.back() == source;
  if (verb == "sub") return instruction.operands.size() > 1 && instruction.operands[1] == source;
  return is_one_of(verb, {"mov", "cvta", "add", "selp", "and", "or", "xor"});
}

void follow(const Uses& uses, Slot& slot) {
  const auto loads = uses.find(slot.name);
  slot.used = loads != uses.end();
  if (!slot.used || slot.size != 8 || slot.is_aggregate || slot.kind == Slot::Kind::Float) return;
  std::vector<Word> pending;
  bool may_be_address = false;
  for (const Instruction* load : loads->second) {
    if (load->verb() == "ld" && !load->operands.empty()) pending.push_back(load->operands[0]);
  }
  const std::unordered_set<Word> loaded(pending.begin(), pending.end());
  std::unordered_set<Word> seen = loaded;
  bool is_arithmetic = false;
  while (!pending.empty()) {
    const Word current = pending.back();
    pending.pop_back();
    const auto found = uses.find(current);
    if (found == uses.end()) continue;
    for (const Instruction* use : found->second) {
      const Word verb = use->verb();
      if (std::find(use->addresses.begin(), use->addresses.end(), current) !=
          use->addresses.end()) {
        note_access(*use, current, slot);
        may_be_address = true;
      } else if (carries_address(*use, current)) {
        if (verb == "cvta" && loaded.contains(current)) slot.kind = Slot::Kind::Pointer;
        if (seen.insert(use->operands[0]).second) pending.push_back(use->operands[0]);
      } else if (verb == "setp") {  // Pointers are compared too, but rarely for order.
        is_arithmetic |= !use->opcode.starts_with("setp.eq") && !use->opcode.starts_with("setp.ne");
      } else if (is_one_of(verb, {"mul", "mad", "shl", "div", "min", "max"})) {
        is_arithmetic = true;
      } else {
        may_be_address = true;
      }
    }
  }
  slot.only_a_number = is_arithmetic && !may_be_address && slot.kind != Slot::Kind::Pointer;
}

// A factor below 16 is more likely an element's size in bytes than a tile's in elements.
uint64_t stride_of(const Uses& uses, const std::vector<const Instruction*>& index_moves) {
  for (const Instruction* move : index_moves) {
    const auto found = uses.find(move->operands[0]);
    if (found == uses.end()) continue;
    for (const Instruction* use : found->second) {
      const Word factor = use->operands.empty() ? "" : use->operands.back();
      uint32_t number = 0;
      std::from_chars(factor.data(), factor.data() + factor.size(), number);
      if (use->verb() == "shl" && number >= 4 && number < 31) return uint64_t{1} << number;
      if (use->verb() == "mul" && number >= 16) return number;
    }
  }
  return 0;
}

}  // namespace

void analyse_body(const std::vector<Word>& body, Entry& entry) {
  const std::vector<Instruction> instructions = instructions_of(body);
  Uses uses;
  for (const Instruction& each : instructions) {
    const Word verb = each.verb();
    entry.uses_atomics |= verb == "atom" || verb == "red";
    entry.multiplies_halves |= verb.ends_with("mma") && each.opcode.find(".f16.f16") != Word::npos;
    const size_t first_source = verb == "st" || verb == "red" ? 0 : 1;
    for (size_t i = first_source; i < each.operands.size(); ++i)
      uses[each.operands[i]].push_back(&each);
    for (const Word address : each.addresses) uses[address].push_back(&each);
  }
  for (Slot& slot : entry.slots) follow(uses, slot);
  constexpr std::array<Word, 3> indices = {"%ctaid.x", "%ctaid.y", "%ctaid.z"};
  for (size_t axis = 0; axis < indices.size(); ++axis) {
    auto found = uses.find(indices[axis]);
    if (found == uses.end()) continue;
    std::erase_if(found->second, [](const Instruction* use) { return use->operands.empty(); });
    entry.grid_axes = axis + 1;
    entry.block_strides[axis] = stride_of(uses, found->second);
  }
}

}  // namespace heddle::ptx
