// A loop of generated steps and copies becomes one cooperative kernel, where a pass costs a few
// barriers instead of several launches. codegen/common/resident.h says how it runs.
#include <cstring>
#include <set>

#include "plan/ir/task.hpp"

namespace heddle::plan {
namespace {

using Field = Signature::Field;
using Item = LoopCode::Item;

constexpr uint64_t most_argument_bytes = 16384;
constexpr uint64_t most_scalar_bytes = 128;

enum class Touch { ReadsScalar, Reads, WritesScalar, Writes, Ignores };

// With no items, every block works out the results for itself.
Touch touch_of(const Fusion& fusion, uint32_t index) {
  const Field& field = fusion.signature.fields[index];
  if (field.kind == Field::Kind::Value) return Touch::Reads;
  if (field.kind == Field::Kind::Reads) return field.is_scalar ? Touch::ReadsScalar : Touch::Reads;
  if (field.kind == Field::Kind::Scatters || fusion.has_items()) return Touch::Writes;
  if (field.kind == Field::Kind::Scratch) return Touch::Ignores;
  const auto result = std::ranges::find(fusion.results, index, &Fusion::Result::field);
  return result != fusion.results.end() && result->in_row ? Touch::Writes : Touch::WritesScalar;
}

const Binding* binding_at(const Step& step, uint32_t at) {
  const auto found = std::ranges::find(step.bindings, at, &Binding::at);
  return found != step.bindings.end() ? &*found : nullptr;
}

class Merger {
 public:
  Merger(Plan& plan, const Step& loop) : plan_(plan), loop_(loop) {}

  std::optional<Step> merge() {
    touches_[loop_.reads[0]].insert(Touch::ReadsScalar);
    if (!survey(loop_.bodies[0]) || !assign_slots()) return std::nullopt;
    // The map that would have steered the first pass also leaves its answer in memory.
    condition_slots_[loop_.condition] = slots_.at(loop_.reads[0]);
    made_.name = loop_.name;
    made_.blocks = loop_.blocks;
    made_.reads = loop_.reads;
    made_.launch = {.threads = {tuning::block_size, 1, 1},
                    .block = {tuning::block_size, 1, 1},
                    .cooperative = true,
                    .strides = true};
    loop_code_.root = item_for(loop_);
    for (const uint32_t buffer : scalar_buffers_)
      bind_address(made_, reserve(8), {buffer}, touches_[buffer].contains(Touch::WritesScalar));
    bind_address(made_, reserve(8), {add_buffer(Buffer::Kind::Tickets, 4)}, true);
    bind_address(made_, reserve(8), {add_buffer(Buffer::Kind::Temporary, 2 * half_bytes_ + 16)},
                 true);
    const uint32_t at = reserve(8);
    std::memcpy(&made_.arguments[at], &half_bytes_, 8);
    code_.loop = std::move(loop_code_);
    made_.code = Code::seal(std::move(code_));
    return std::move(made_);
  }

 private:
  bool is_small(uint32_t buffer) const { return plan_.buffers[buffer].bytes <= most_scalar_bytes; }
  bool is_memory(const Binding& binding) const {
    return binding.kind == Binding::Kind::Address &&
           plan_.buffers[binding.index].kind < Buffer::Kind::Status;
  }

  bool survey(const StepList& list) {
    return std::ranges::all_of(list, [&](uint32_t index) {
      const Step& step = plan_.steps[index];
      argument_bytes_ += step.arguments.size();
      if (++steps_ > tuning::resident_steps || argument_bytes_ > most_argument_bytes) return false;
      if (step.kind == StepKind::Map) return survey_kernel(step);
      if (step.kind == StepKind::Copy) {
        copies_.push_back(&step);
        return step.transfer.height == 1 && step.transfer.depth == 1;
      }
      return !step.bodies.empty() &&
             std::ranges::all_of(step.bodies, [&](const StepList& body) { return survey(body); });
    });
  }

  bool survey_kernel(const Step& step) {
    const Fusion& fusion = step.code->fusions[0];
    cost_ += fusion.space.empty() ? 0 : fusion.cost;
    for (uint32_t index = 0; index < fusion.signature.fields.size(); ++index) {
      const Binding* binding = binding_at(step, fusion.signature.fields[index].at);
      if (binding == nullptr || !is_memory(*binding)) continue;
      // Each block would scatter again.
      if (fusion.space.empty() && touch_of(fusion, index) == Touch::Writes) return false;
      touches_[binding->index].insert(touch_of(fusion, index));
    }
    return cost_ <= tuning::resident_cost && fusion.guard.empty();
  }

  // False if some buffer is written both as a scalar, by every block, and as an array.
  bool assign_slots() {
    for (const Step* copy : copies_) {
      const uint32_t target = binding_at(*copy, 0)->index;
      const std::set<Touch>& uses = touches_[target];
      // An array that happens to be small is copied as an array, so that a resize compiles nothing.
      const bool is_scalar =
          is_small(target) && !uses.contains(Touch::Writes) &&
          (uses.contains(Touch::ReadsScalar) || uses.contains(Touch::WritesScalar));
      touches_[target].insert(is_scalar ? Touch::WritesScalar : Touch::Writes);
    }
    for (const auto& [buffer, uses] : touches_) {
      const bool written = uses.contains(Touch::WritesScalar);
      if (uses.contains(Touch::Writes) || !is_small(buffer)) {
        if (written) return false;
      } else if (written || uses.contains(Touch::ReadsScalar)) {
        const auto bytes = static_cast<uint32_t>(plan_.buffers[buffer].bytes);
        loop_code_.scalars.push_back({slots_[buffer] = new_slot(bytes), bytes, written});
        scalar_buffers_.push_back(buffer);
      }
    }
    return slots_.contains(loop_.reads[0]);
  }

  uint32_t new_slot(uint32_t bytes) {
    return std::exchange(loop_code_.shared_bytes, loop_code_.shared_bytes + (bytes + 15) / 16 * 16);
  }
  uint32_t condition_slot(uint32_t condition) {
    const auto [found, is_new] = condition_slots_.emplace(condition, loop_code_.shared_bytes);
    return is_new ? new_slot(4) : found->second;
  }
  uint32_t reserve(size_t bytes) {
    made_.arguments.resize(made_.arguments.size() + bytes);
    return static_cast<uint32_t>(made_.arguments.size() - bytes);
  }
  uint32_t add_buffer(Buffer::Kind kind, uint64_t bytes) {
    plan_.buffers.push_back({kind, bytes, loop_.blocks.empty() ? no_block : loop_.blocks[0]});
    return static_cast<uint32_t>(plan_.buffers.size() - 1);
  }

  // Gives the binding's slot, if it has one. Otherwise the kernel's arguments take it over.
  uint32_t adopt(Binding binding, uint32_t base, Touch touch, Item& item) {
    if (binding.kind == Binding::Kind::Condition) return condition_slot(binding.index);
    if (touch == Touch::Ignores) return none;
    if (is_memory(binding)) {
      if (const auto slot = slots_.find(binding.index); slot != slots_.end())
        return slot->second + static_cast<uint32_t>(binding.offset);
      item.syncs_grid |= touches_[binding.index].contains(Touch::Writes);
      (touch == Touch::Writes ? made_.writes : made_.reads).push_back(binding.index);
    }
    binding.at += base;
    made_.bindings.push_back(binding);
    return none;
  }

  Item item_for(const Step& step) {
    Item item;
    if (!step.bodies.empty()) {
      item = {step.kind == StepKind::Loop ? Item::Kind::Loop : Item::Kind::Branch,
              condition_slot(step.condition)};
      for (const StepList& body : step.bodies) {
        std::vector<Item> items;
        for (const uint32_t index : body) items.push_back(item_for(plan_.steps[index]));
        item.bodies.push_back(std::move(items));
      }
      return item;
    }
    if (step.kind == StepKind::Map) return add_kernel(step);
    const uint32_t base = reserve(Transfer::source_at + sizeof(void*));
    item.kind = Item::Kind::Copy;
    item.slot = adopt(*binding_at(step, 0), base, Touch::Writes, item);
    item.source_slot = adopt(*binding_at(step, Transfer::source_at), base, Touch::Reads, item);
    std::memcpy(&made_.arguments[base + 8], &step.transfer.width, 8);
    make_room_for(step.transfer.width / 16);
    return item;
  }

  Item add_kernel(const Step& step) {
    const uint32_t base = reserve(step.arguments.size());
    std::ranges::copy(step.arguments, made_.arguments.begin() + base);
    Item item;
    Fusion& fusion = code_.fusions.emplace_back(step.code->fusions[0]);
    for (uint32_t index = 0; index < fusion.signature.fields.size(); ++index) {
      Field& field = fusion.signature.fields[index];
      if (const Binding* binding = binding_at(step, field.at))
        field.slot = adopt(*binding, base, touch_of(fusion, index), item);
    }
    for (Fusion::Op& op : fusion.ops) {
      if (op.kind != Fusion::Kind::Map) continue;
      const MapFunction& function = step.code->functions[op.function];
      const auto number = static_cast<size_t>(std::ranges::find(code_.functions, function) -
                                              code_.functions.begin());
      if (number == code_.functions.size()) {
        code_.functions.push_back(function);
        made_.function_blocks.push_back(step.function_blocks[op.function]);
      }
      op.function = static_cast<uint32_t>(number);
    }
    if (fusion.has_row() && !fusion.has_items()) {
      item.syncs_grid = item.syncs_grid && !fusion.splits_rows;  // It has a barrier of its own.
      const uint64_t bytes = step.launch.threads[0] / tuning::block_size * fusion.totals_bytes();
      half_bytes_ = std::max(half_bytes_, (bytes + 7) / 8 * 8);  // Another's totals may be wider.
    }
    made_.launch.shared_bytes = std::max(made_.launch.shared_bytes, step.launch.shared_bytes);
    for (const BlockId block : step.blocks) {
      if (std::ranges::count(made_.blocks, block) == 0) made_.blocks.push_back(block);
    }
    made_.repeatable &= step.repeatable;
    if (step.domain.elements() >= made_.domain.elements()) made_.domain = step.domain;
    make_room_for(step.launch.threads[0]);
    return item;
  }

  void make_room_for(uint64_t threads) {
    made_.launch.threads[0] = std::max(made_.launch.threads[0], threads);
  }

  Plan& plan_;
  const Step& loop_;
  size_t steps_ = 0;
  uint64_t argument_bytes_ = 0;
  uint32_t cost_ = 0;
  std::vector<const Step*> copies_;
  std::map<uint32_t, std::set<Touch>> touches_;
  std::unordered_map<uint32_t, uint32_t> slots_;
  std::unordered_map<uint32_t, uint32_t> condition_slots_;
  std::vector<uint32_t> scalar_buffers_;
  uint64_t half_bytes_ = 0;
  Code code_;
  LoopCode loop_code_;
  Step made_;
};

// `steer` takes a handle of all ones for none.
void stop_steering(Step& step, const std::unordered_set<uint32_t>& conditions) {
  std::erase_if(step.bindings, [&](const Binding& binding) {
    const bool steers =
        binding.kind == Binding::Kind::Condition && conditions.contains(binding.index);
    if (steers) std::memset(&step.arguments[binding.at], 0xff, sizeof(uint64_t));
    return steers;
  });
}

void move_steps(std::vector<Step>& from, StepList& list, std::vector<Step>& to) {
  for (uint32_t& index : list) {
    Step step = std::move(from[index]);
    for (StepList& body : step.bodies) move_steps(from, body, to);
    index = static_cast<uint32_t>(to.size());
    to.push_back(std::move(step));
  }
}

}  // namespace

// Only the frame's own loops: inside a conditional node, MPS refuses a cooperative kernel.
void make_resident(Plan& plan) {
  std::unordered_set<uint32_t> conditions;
  for (const uint32_t index : plan.root) {
    if (plan.steps[index].kind != StepKind::Loop) continue;
    std::optional<Step> merged = Merger(plan, plan.steps[index]).merge();
    if (!merged) continue;
    conditions.insert(plan.steps[index].condition);
    plan.steps[index] = std::move(*merged);
  }
  if (conditions.empty()) return;
  for (const uint32_t index : plan.root) stop_steering(plan.steps[index], conditions);
  std::vector<Step> all = std::exchange(plan.steps, {});
  move_steps(all, plan.root, plan.steps);
}

}  // namespace heddle::plan
