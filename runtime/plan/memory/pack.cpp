// Lays the temporaries and tickets out in allocations. Two may overlap if all the steps that use
// one already come before all that use the other, so no step waits longer for it.
#include "plan/ir/task.hpp"

namespace heddle::plan {
namespace {

constexpr uint64_t tiny_bytes = 4096;  // Below this, the driver's rounding is much of a buffer.
constexpr size_t most_compared = 256;  // For each buffer, so that planning stays linear.

// As the driver's own allocations are aligned, and as generated code needs.
constexpr uint64_t full_alignment = 512;
constexpr uint64_t least_alignment = 16;

// Steps are given by their places in the frame, where a region counts as one.
struct Life {
  uint32_t first = none;
  std::vector<uint32_t> last;   // The last to write it, and those that read it since.
  bool starts_with_all = true;  // All its other steps come after the first.
  bool is_written = false;
  bool is_output = false;
  bool is_captured = false;
  bool is_foreign = false;  // More than generated code sees its address.
};

class Packer {
 public:
  explicit Packer(Plan& plan) : plan_(plan), lives_(plan.buffers.size()) { find_lives(); }

  // Tickets, then tiny temporaries, share one allocation. Temporaries would leave the tickets'
  // part of it dirty, so they stay beyond that.
  void run(std::vector<uint32_t> buffers) {
    std::ranges::stable_sort(buffers, std::greater(), [&](uint32_t each) { return bytes(each); });
    const auto must_be_zero = [&](uint32_t each) {
      return plan_.buffers[each].kind == Buffer::Kind::Tickets && bytes(each) > 0;
    };
    for (const uint32_t buffer : buffers) {
      if (!must_be_zero(buffer)) continue;
      size_t compared = 0;
      put(buffer, common(), lowest_offset(buffer, common(), compared));
    }
    if (common_ != none) {
      plan_.allocations[common_].zeroed = plan_.allocations[common_].bytes;
      residents_[common_].clear();
    }
    for (const uint32_t buffer : buffers) {
      if (!must_be_zero(buffer)) place_temporary(buffer);
    }
  }

 private:
  uint64_t bytes(uint32_t buffer) const { return plan_.buffers[buffer].bytes; }

  void find_lives() {
    std::vector<uint32_t> positions(plan_.steps.size());
    ancestors_.resize(plan_.root.size());
    for (uint32_t position = 0; position < plan_.root.size(); ++position) {
      const Step& step = plan_.steps[plan_.root[position]];
      positions[plan_.root[position]] = position;
      for (const uint32_t earlier : step.after) {
        inherit(ancestors_[position], ancestors_[positions[earlier]],
                position - positions[earlier]);
      }
      for (const uint32_t buffer : step.writes) note_use(lives_[buffer], position, true);
      for (const uint32_t buffer : step.reads) note_use(lives_[buffer], position, false);
    }
    for (const Step& step : plan_.steps) {
      if (step.kind != StepKind::Kernel && step.kind != StepKind::Capture) continue;
      for (const Binding& binding : step.bindings) {
        if (binding.kind != Binding::Kind::Address) continue;
        lives_[binding.index].is_foreign = true;
        lives_[binding.index].is_captured |= step.kind == StepKind::Capture;
      }
    }
    for (const Output& output : plan_.outputs) {
      for (const uint32_t buffer : {output.data.buffer, output.count.buffer}) {
        if (buffer != none) lives_[buffer].is_output = lives_[buffer].is_foreign = true;
      }
    }
  }

  static void note_use(Life& life, uint32_t position, bool writes) {
    if (life.first == none) life.first = position;
    // Steps that only read do not wait for each other.
    if (!writes && !life.is_written && life.first != position) life.starts_with_all = false;
    if (writes) life.last.clear();
    life.is_written |= writes;
    life.last.push_back(position);
  }

  bool ends_before(const Life& a, const Life& b) const {
    return !a.is_output && b.first != none && b.starts_with_all &&
           std::ranges::all_of(a.last, [&](uint32_t position) {
             return position < b.first && descends(ancestors_[b.first], b.first - position);
           });
  }

  uint64_t aligned(uint64_t offset, uint32_t buffer) const {
    const uint64_t unit =
        lives_[buffer].is_foreign || bytes(buffer) >= tiny_bytes ? full_alignment : least_alignment;
    return (offset + unit - 1) / unit * unit;
  }

  // Where it is in no one's way. That may be the allocation's end, or reach past it.
  uint64_t lowest_offset(uint32_t buffer, uint32_t allocation, size_t& compared) const {
    const Life& life = lives_[buffer];
    uint64_t offset = aligned(plan_.allocations[allocation].zeroed, buffer);
    for (const auto& [start, other] : residents_[allocation]) {
      if (start >= offset + bytes(buffer)) break;
      if (++compared > most_compared) return aligned(plan_.allocations[allocation].bytes, buffer);
      if (!ends_before(life, lives_[other]) && !ends_before(lives_[other], life))
        offset = std::max(offset, aligned(start + bytes(other), buffer));
    }
    return offset;
  }

  void place_temporary(uint32_t buffer) {
    if (bytes(buffer) == 0) return put(buffer, plan_.allocations.empty() ? common() : 0, 0);
    // A resize anywhere may move the common allocation, and a library call is then recorded again.
    const bool may_be_common = bytes(buffer) < tiny_bytes && !lives_[buffer].is_captured;
    uint32_t best = none;
    uint64_t best_offset = 0;
    uint64_t least_growth = bytes(buffer);
    size_t compared = 0;
    for (uint32_t each = 0;
         each < plan_.allocations.size() && least_growth > 0 && ++compared < most_compared;
         ++each) {
      if (each == common_ && !may_be_common) continue;
      const uint64_t offset = lowest_offset(buffer, each, compared);
      const uint64_t size = plan_.allocations[each].bytes;
      const uint64_t growth = std::max(offset + bytes(buffer), size) - size;
      if (growth < least_growth)
        std::tie(best, best_offset, least_growth) = std::tuple(each, offset, growth);
    }
    if (best != none) return put(buffer, best, best_offset);
    if (!may_be_common) return put(buffer, add_allocation(), 0);
    const uint32_t shared = common();
    put(buffer, shared, aligned(plan_.allocations[shared].bytes, buffer));
  }

  uint32_t add_allocation() {
    plan_.allocations.emplace_back();
    residents_.emplace_back();
    return static_cast<uint32_t>(residents_.size() - 1);
  }
  uint32_t common() { return common_ != none ? common_ : common_ = add_allocation(); }

  void put(uint32_t buffer, uint32_t allocation, uint64_t offset) {
    plan_.buffers[buffer].allocation = allocation;
    plan_.buffers[buffer].offset = offset;
    uint64_t& size = plan_.allocations[allocation].bytes;
    size = std::max(size, offset + bytes(buffer));
    residents_[allocation].emplace(offset, buffer);
  }

  Plan& plan_;
  std::vector<Life> lives_;
  std::vector<Ancestors> ancestors_;
  std::vector<std::multimap<uint64_t, uint32_t>> residents_;  // Of each allocation, by offset.
  uint32_t common_ = none;
};

}  // namespace

void pack(Plan& plan, bool shares) {
  std::vector<uint32_t> buffers;
  for (uint32_t index = 0; index < plan.buffers.size(); ++index) {
    const Buffer::Kind kind = plan.buffers[index].kind;
    if (kind == Buffer::Kind::Temporary || kind == Buffer::Kind::Tickets) buffers.push_back(index);
  }
  if (shares) return Packer(plan).run(std::move(buffers));
  for (const uint32_t index : buffers) {
    Buffer& buffer = plan.buffers[index];
    buffer.allocation = static_cast<uint32_t>(plan.allocations.size());
    plan.allocations.push_back(
        {buffer.bytes, buffer.kind == Buffer::Kind::Tickets ? buffer.bytes : 0});
  }
}

}  // namespace heddle::plan
