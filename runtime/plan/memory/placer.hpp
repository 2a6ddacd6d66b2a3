// The state of the memory pass. place.cpp places a task's values, and scopes.cpp a scope's.
#pragma once

#include "core/layout.hpp"
#include "plan/ir/task.hpp"

namespace heddle::plan {

class Placer final : public Addresses {
 public:
  Placer(const Graph& graph, const Partition& partition, const Options& options)
      : graph_(graph),
        partition_(partition),
        reuses_(options.reuse),
        card_(options.card),
        buffers_of_(graph.values.size(), none) {}

  Plan place_frame(const Sequence& frame);

 private:
  static constexpr uint32_t forever = UINT32_MAX;

  // A buffer that must hold `result` when the scope ends.
  struct Home {
    uint32_t buffer;
    ValueId start;
    ValueId result;
    size_t state = SIZE_MAX;
    uint32_t partner = none;
    uint32_t needed_at = 0;  // The first task that would like to write it.
  };
  struct Scope {
    const Sequence& sequence;
    std::vector<Home> homes;
    std::unordered_map<uint32_t, size_t> home_at;
    std::unordered_map<ValueId, size_t> wishes;
    std::unordered_map<ValueId, uint32_t> last_use;  // Only of values that are its to reuse.
    std::unordered_map<uint32_t, std::vector<uint32_t>> users;
    uint32_t position = 0;
    StepList steps;
    std::vector<uint32_t> released;
  };
  // Who last used a buffer that is free.
  struct Free {
    size_t depth;
    std::vector<uint32_t> users;
  };

  Scope& scope() { return *scopes_.back(); }
  const Task& task() { return scope().sequence.tasks[scope().position]; }
  BlockId block();
  uint32_t add_buffer(Buffer::Kind kind, uint64_t bytes, BlockId owner);
  Location append_to(uint32_t& buffer, Buffer::Kind kind, uint64_t bytes);
  Location tickets(uint64_t count) override;
  Location scratch(uint64_t bytes) override { return {scratch_.emplace_back(temporary(bytes))}; }

  Location of(ValueId id) override;
  bool adds_no_wait(const Free& free);
  uint64_t largest_meanwhile(ValueId value);
  uint32_t temporary(uint64_t bytes, uint64_t most_times_larger = 4, uint64_t to_spare = 0);
  void release(uint32_t buffer);
  uint32_t last_use(ValueId value);
  bool can_overwrite(const Read& read, const Definition& write);
  bool is_vacant(uint32_t buffer, const Definition& write);
  uint32_t in_place(const Definition& write);
  uint32_t borrow_home(const Definition& write);
  uint32_t choose_buffer(const Definition& write);
  void record(ValueId id);
  void place_task();
  Step work_step(const Node& node);
  Step region_step(const Node& node);
  void open_scope(Scope& opened);
  bool is_captured(const Home& home) const;
  void close_scope(std::vector<Swap>* swaps, size_t first_step);
  StepList place_scope(const Sequence& sequence, std::vector<Home> homes, std::vector<Swap>* swaps);

  const Graph& graph_;
  const Partition& partition_;
  std::unordered_map<ValueId, Location> words_;
  bool reuses_;
  tuning::CardSize card_;
  Plan plan_;
  std::vector<uint32_t> buffers_of_;
  std::unordered_map<const Array*, uint32_t> constant_buffers_;
  std::vector<ValueId> holders_;
  std::vector<std::pair<size_t, size_t>> parts_;  // Each of the graph's states, in the plan's.
  std::vector<Scope*> scopes_;
  std::multimap<uint64_t, uint32_t> free_;  // By size.
  std::unordered_map<uint32_t, Free> left_by_;
  std::unordered_set<uint32_t> captured_;
  std::vector<uint32_t> scratch_;
};

}  // namespace heddle::plan
