// Nodes gathered into the units that become steps, and the passes from there to a plan.
#pragma once

#include <bitset>

#include "plan/ir/graph.hpp"

namespace heddle::plan {

// Bit d: the item d + 1 places earlier in the same list must finish first. Further back nothing is
// known, which keeps planning linear.
using Ancestors = std::bitset<256>;

inline void inherit(Ancestors& ancestors, const Ancestors& of_earlier, size_t distance) {
  if (distance > ancestors.size()) return;
  ancestors |= of_earlier << distance;
  ancestors.set(distance - 1);
}
inline bool descends(const Ancestors& ancestors, size_t distance) {
  return distance == 0 || (distance <= ancestors.size() && ancestors[distance - 1]);
}

struct Read {
  enum class How : uint8_t {
    InStep,  // Each element by the thread that then writes that element: it may be overwritten.
    Tied,
    Other
  };

  ValueId root = 0;
  How how = How::Other;
};

struct Sequence;

// How a kernel's threads share out its elements.
struct Space {
  struct Axis {
    DimId dim = 0;
    ValueId count = 0;
    uint8_t repeat = 0;  // Tells apart the axes of one dimension.

    bool operator==(const Axis&) const = default;
  };

  PerAxis<Axis> axes;
  uint8_t row_first = 0;
  uint8_t row_last = 0;

  bool has_row() const { return row_last > row_first; }
  size_t items() const { return axes.size() - (row_last - row_first); }
};

// A node that a kernel must compute for every element: it is stored, or has an effect.
struct Root {
  NodeId node = 0;
  uint8_t owned = 0;
  bool in_row = false;
};

struct Task {
  NodeId lead = 0;              // It names the step.
  std::vector<NodeId> members;  // In the graph's order. A cheap one may be in several tasks.
  std::vector<Root> roots;
  Space space;
  std::optional<Tiling> tiling;
  uint32_t cost = 0;          // Of one thread's element, with all its small axes.
  uint64_t loaded_bytes = 0;  // Likewise.
  bool needs_coordinates = false;
  bool in_loop = false;
  std::vector<Read> reads;  // One for each value.
  std::vector<Definition> writes;
  std::vector<ValueId> out_of_step;  // Writes that may not overwrite a read.
  std::vector<Sequence> bodies;
  uint32_t rank = 0;  // Where it stands if nothing else matters.
  Ancestors ancestors;
};

struct Sequence {
  ScopeId scope = 0;
  std::vector<Task> tasks;
  std::vector<size_t> states;
  std::vector<ValueId> results;  // Needed when it ends.
  std::vector<ValueId> outside;  // What it reads of the scopes around it.
};

// Where a node's values live.
struct Storage {
  enum class Kind : uint8_t { Inline, Register, Row, Tile, Global };

  Kind kind = Kind::Register;
  uint8_t stage = 0;
  uint8_t owned = 0;  // Of a reduction by a team.
  bool by_team = false;
  bool is_turned = false;
  uint64_t shared_uses = 0;  // Bit k: use k is a stencil over the tile.
};

struct Cause {
  Reason reason = Reason::None;
  NodeId reader = none;
};

struct Partition {
  std::vector<Cause> causes;     // For each value that is stored.
  std::vector<Storage> storage;  // For each node.
  Sequence frame;
};

// Decides where each value lives, and so what the kernels are.
Partition partition(const Graph& graph, const Options& options);

// Sorts tasks so that each can run, and so that a value's readers come before the task that would
// like to overwrite it.
void schedule(Sequence& frame, const Graph& graph);

// Gives each value its memory, and each task its step. It takes what the plan keeps of the graph.
Plan place_buffers(Graph& graph, const Partition& partition, const Options& options);

// Makes one kernel of each loop that holds only generated steps.
void make_resident(Plan& plan);

// Works out which steps must wait for which, from the memory that they touch.
void order(Plan& plan);

// Gives each temporary, and each step's tickets, a place in an allocation: its own, unless
// `shares`.
void pack(Plan& plan, bool shares);

// Adds the steps that time the others.
void stamp(Plan& plan);

// What a step's arguments need from the one that places buffers.
class Addresses {
 public:
  virtual Location of(ValueId value) = 0;
  virtual Location scratch(uint64_t bytes) = 0;
  virtual Location tickets(uint64_t count) = 0;

 protected:
  ~Addresses() = default;
};

// A task's code, arguments and launch.
Step kernel_step(const Task& task, const Graph& graph, std::span<const Storage> storage,
                 Addresses& addresses, tuning::CardSize card);

// For a value that is not in memory.
Binding bind_by_value(const Value& value, uint32_t at);
void bind_address(Step& step, uint32_t at, Location location, bool writes);
// No step, if there are no bytes.
void add_copy(Plan& plan, StepList& list, Location source, Location target, uint64_t bytes,
              BlockId block);

// A carried value that a pass cannot update in place.
struct Swap {
  uint32_t home;
  uint32_t partner;
  uint64_t bytes;
};

// Makes a loop's body run twice, the second time from the partners back to the homes, so that only
// an odd last pass has to copy.
void add_second_pass(Plan& plan, StepList& body, uint32_t condition, const std::vector<Swap>& swaps,
                     BlockId block);

}  // namespace heddle::plan
