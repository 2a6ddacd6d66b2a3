// A patch compiled: steps, their order, and where each buffer lives. Plain data, no CUDA types.
#pragma once

#include "plan/card.hpp"
#include "plan/flatten/flat.hpp"
#include "plan/ir/code.hpp"

namespace heddle::plan {

// One element that the host holds. Changing it only rewrites the steps that it feeds.
struct Parameter {
  enum class Source { Constant, Value, Frame, Seconds, Delta, Fresh, InputCount };

  Source source = Source::Constant;
  Scalar value;
  std::string key;           // Of a Value: "decay" or "faded.b".
  bool shapes_plan = false;  // It was read while planning, so a change needs a new plan.
  bool is_knob = false;
};

struct Buffer {
  enum class Kind {
    Temporary,
    Input,
    Constant,
    State,
    Tickets,  // Zero at first; the steps leave it so.
    Status,   // Host memory that the device can write.
    Profile   // Zero before each frame that is measured.
  };

  Kind kind = Kind::Temporary;
  uint64_t bytes = 0;
  BlockId block = no_block;  // The first to use it.
  std::shared_ptr<const Array> contents;
  uint32_t allocation =
      none;  // Of a temporary or of tickets. The others have memory to themselves.
  uint64_t offset = 0;
};

// Memory in which buffers lie, side by side or one after another.
struct Allocation {
  uint64_t bytes = 0;
  uint64_t zeroed = 0;  // How many of its first bytes are tickets.

  auto operator<=>(const Allocation&) const = default;
};

struct Location {
  uint32_t buffer = none;
  uint64_t offset = 0;

  bool operator==(const Location&) const = default;
};

// A part of a step's arguments that is filled in when the plan runs.
struct Binding {
  enum class Kind : uint8_t { Address, Parameter, Condition };

  Kind kind = Kind::Address;
  bool must_fit = false;
  Type type;
  uint32_t at = 0;
  uint32_t index = 0;
  uint64_t offset = 0;

  bool operator==(const Binding&) const = default;
};

// How a buffer reaches a kernel. The device stages all but a pointer, and supplies the handle.
struct Passing {
  uint32_t how = HEDDLE_PASS_POINTER;
  uint32_t image = HEDDLE_IMAGE_PLAIN;
  uint32_t texture_flags = 0;
  uint32_t symbol = 0;  // Among the code's.
  uint64_t symbol_offset = 0;
  uint32_t handle_at = 0;  // In the arguments.
  bool reads = false;
  bool writes = false;

  bool operator==(const Passing&) const = default;
};

// One argument of a kernel or capture step, as its callbacks see it.
struct Operand {
  enum class Kind : uint8_t { Buffer, Value, Bytes };

  Kind kind = Kind::Bytes;
  bool is_field = false;
  uint32_t at = 0;
  uint32_t size = 0;  // In the arguments: of a buffer, its pointer's.
  Layout layout;
  Passing passing;

  bool operator==(const Operand&) const = default;
};

struct Launch {
  using Axes = std::array<uint64_t, 3>;

  Axes threads{};  // If `grid` is all zero.
  Axes grid{};
  Axes block{};
  Axes cluster{};
  uint32_t shared_bytes = 0;
  bool cooperative = false;  // Of a capture: it takes turns with the others that say so.
  bool strides = false;      // The kernel loops, so the device may choose a smaller grid.
  bool seldom_full = false;  // It is counted or guarded, so idle blocks should be few.
  uint32_t most_waves = 0;   // Limits the blocks to this many times what the card holds, unless 0.

  bool operator==(const Launch&) const = default;
};

struct Callbacks {
  std::shared_ptr<const LoadedPlugin> plugin;
  Bytes config;
  heddle_call_fn prepare = nullptr;
  heddle_call_fn record = nullptr;
  void (*release)(void*) = nullptr;
  heddle_call_fn reference = nullptr;

  bool operator==(const Callbacks&) const = default;
};

// In bytes. The arguments of a copy or a fill are its target's address, then its source's.
struct Transfer {
  struct Pitches {
    uint64_t row = 0;
    uint64_t slice = 0;

    bool operator==(const Pitches&) const = default;
  };

  static constexpr uint32_t source_at = 16;

  uint64_t width = 0;
  uint64_t height = 1;
  uint64_t depth = 1;
  Pitches source;
  Pitches target;
  uint32_t pattern = 0;
  uint32_t pattern_size = 1;

  bool operator==(const Transfer&) const = default;
};

enum class StepKind { Map, Kernel, Capture, Copy, Fill, Branch, Loop };
using StepList = std::vector<uint32_t>;  // In an order in which they can run.

struct Step {
  StepKind kind = StepKind::Map;
  std::string name;             // With the first block's path, it is the key.
  std::vector<BlockId> blocks;  // All that it does the work of.
  std::vector<uint32_t> after;  // Steps of the same list.
  std::vector<uint32_t> reads;  // Buffers, with those of its bodies.
  std::vector<uint32_t> writes;
  bool repeatable = true;
  bool is_second_pass = false;  // Repeats the steps before it, with their buffers swapped.
  bool is_stamp = false;        // The profiler's.
  // If any, it need run only while one of these parameters holds.
  std::vector<uint32_t> start_when;

  Bytes arguments;
  std::vector<Binding> bindings;
  std::vector<Operand> operands;
  CodePtr code;
  std::vector<BlockId> function_blocks;  // Who wrote each of a map's functions.
  Shape domain;
  uint64_t bytes = 0;  // Of the values that it reads and writes, each counted whole and once.
  Launch launch;
  std::shared_ptr<const Callbacks> callbacks;
  Transfer transfer;

  // A branch runs the body that its condition numbers. A loop runs its body while that is not 0.
  uint32_t condition = none;
  std::vector<StepList> bodies;
};

// All that one block keeps between frames. It is kept, or starts afresh, as a whole.
struct State {
  struct Part {
    std::string name;
    Layout layout;
    uint32_t buffer = none;   // None if nothing uses it.
    uint32_t partner = none;  // If there is one, a frame writes it, and the two then trade places.
  };

  BlockId block = no_block;
  uint32_t fresh = none;  // A parameter: true on the first frame.
  std::vector<Part> parts;
};

struct Input {
  BlockId block = no_block;
  Layout layout;
  uint32_t buffer = none;  // None if nothing uses it.
  uint32_t count = none;   // A parameter.
};

struct Output {
  std::string name;
  Layout layout;
  Location data;
  Location count;
};

// Shown on a block while its word, one i64 in the status buffer, is not zero.
struct StatusWord {
  BlockId block = no_block;
  heddle_severity severity = HEDDLE_WARNING;
  std::string text;

  bool operator==(const StatusWord&) const = default;
};

// Where a profiled plan leaves what it measures.
struct Profile {
  static constexpr uint32_t off = 0, frames = 1, steps = 2, buffers = 3;

  // In nanoseconds.
  struct Timer {
    int64_t runs, first_start, total;
  };
  struct Statistics {
    int64_t ran;
    double low, high;
    int64_t nans;
  };
  struct Probe {
    BlockId block = no_block;
    std::string port;
    uint64_t at = 0;
  };

  uint32_t level = off;
  uint32_t buffer = none;
  uint64_t idle_at = 0;             // The timer of nothing.
  std::vector<uint64_t> timers_at;  // For each step but the stamps, which come last.
  std::vector<Probe> probes;
};

// Why a value is in memory.
enum class Reason : uint8_t {
  None,
  Output,
  State,
  Step,
  Made,
  Scatter,
  Carried,
  Control,
  Ordered,
  Unfused,
  Repeated,
  Shared,
  Gathered,
  Neighbours,
  Reduced,
  Size,
  Region
};

struct StoredValue {
  BlockId block = no_block;
  BlockId reader = no_block;  // The one that the reason speaks of.
  Reason reason = Reason::None;
  Layout layout;
};

struct BlockFacts {
  bool used = false;
  SmallVector<std::pair<std::string, Layout>, 1> outputs;
};

struct Plan {
  std::shared_ptr<const FlatPatch> patch;
  std::vector<BlockFacts> blocks;
  std::vector<Parameter> parameters;
  std::vector<Buffer> buffers;
  std::vector<Allocation> allocations;
  std::vector<Step> steps;
  StepList root;
  uint32_t conditions = 0;
  std::vector<Input> inputs;
  std::vector<Output> outputs;
  std::vector<State> states;
  std::vector<StoredValue> stored;
  std::vector<StatusWord> status_words;
  uint32_t status_buffer = none;
  Profile profile;
  Diagnostics notes;

  const BlockSite& site(BlockId block) const {
    return block == no_block ? patch->root.site : patch->blocks[block].site;
  }
  const BlockSite& site(const Step& step) const {
    return site(step.blocks.empty() ? no_block : step.blocks[0]);
  }
  // Library workspaces aside.
  uint64_t device_bytes() const;
  // The paths of all its blocks.
  std::string label(const Step& step) const;
  // For a message on its block: `in the step "rows", `, if the block has several.
  std::string within(const Step& step) const;
  std::string key(const Step& step) const { return site(step).path + ":" + step.name; }
};

struct BoundInput {
  Layout layout;
  bool aligned = true;  // To 16 bytes.

  bool operator==(const BoundInput&) const = default;
};

struct Options {
  bool fuse = true;
  bool reuse = true;
  bool pack = true;     // Whether buffers may share an allocation.
  bool reside = true;   // Whether a loop may become one cooperative kernel.
  bool verify = false;  // After each pass.
  bool check_arguments = false;
  uint32_t profile = Profile::off;
  uint64_t pass_budget = 1'000'000;
  double loop_seconds = 0.75;
  tuning::CardSize card;
  std::optional<CardLimits> limits;
  TextMap<BoundInput> inputs;
  TextMap<Scalar> values;  // Knobs and literals that have changed since the patch was written.
};

// What a pass leaves, as text. It stays empty if there is no such pass.
struct Printout {
  std::string_view pass;
  std::optional<std::string> text;
};

// Throws PlacedError, with all that is wrong.
Plan compile(std::shared_ptr<const FlatPatch> patch, const Options& options,
             Printout* printout = nullptr);

// Whether a graph made for one can be updated to run the other.
bool same_structure(const Plan& a, const Plan& b);
// Steps whose code is unchanged take the earlier plan's, so that later comparisons are of pointers.
void share_code(const Plan& before, Plan& after);

// The host API's level bits for the way from one plan to the next.
constexpr uint32_t hot = 1, warm = 2, recapture = 4, code = 8, cold = 16;
// `values` are those of the first plan's parameters now, if they may have changed.
uint32_t levels_between(const Plan& before, const std::vector<Scalar>* values, const Plan& after);

const char* name_of(StepKind kind);
const char* name_of(Buffer::Kind kind);
std::string explain(const Plan& plan, const StoredValue& value);
Json to_json(const Plan& plan);
Json to_json(const Layout& layout, Json fields);

}  // namespace heddle::plan
