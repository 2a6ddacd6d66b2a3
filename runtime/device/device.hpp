// What runs a plan. Work is queued in order, as on one stream. Every function may be called from
// any thread, and throws Error.
#pragma once

#include <mutex>

#include "device/shared.hpp"
#include "jit/compiler.hpp"

namespace heddle::device {

// Whoever drops the last reference must know that no queued work uses it.
struct Memory {
  std::byte* address = nullptr;
  uint64_t bytes = 0;
  bool has_guard_bands = false;
  std::shared_ptr<const Memory> whole = nullptr;  // If it is part of another.
};
using MemoryPtr = std::shared_ptr<const Memory>;

// A point in the queue. One that was never marked is reached.
class Event {
 public:
  virtual ~Event() = default;
  virtual void mark() = 0;
  virtual bool reached() = 0;
  virtual void wait() = 0;
  // For events made as timers, once both are reached.
  virtual double seconds_since(Event& earlier) = 0;
};
using EventPtr = std::shared_ptr<Event>;

struct Function {
  virtual ~Function() = default;
  bool is_quick = false;
  bool was_cached = false;
};
using FunctionPtr = std::shared_ptr<const Function>;

// A step with all that it needs to run.
struct BoundStep {
  Bytes arguments;
  bool enabled = true;
  FunctionPtr function;
  std::array<uint32_t, 3> grid{};
  std::array<uint32_t, 3> block{};

  std::shared_ptr<void> prepared;
  uint64_t workspace_bytes = 0;
  MemoryPtr workspace;
  std::shared_ptr<void> recording;  // Of these arguments: reset it when they change.
};

struct Program {
  std::shared_ptr<const plan::Plan> plan;
  std::vector<BoundStep> steps;
};

// One executable form of a program. It serves any later program of the same structure.
class Graph {
 public:
  virtual ~Graph() = default;
  // False if this change needs a new graph.
  virtual bool update(Program& program, uint32_t step) = 0;
  virtual void launch(Program& program) = 0;
};

struct MemoryUse {
  uint64_t in_use = 0;
  uint64_t pooled = 0;       // Held, and free for reuse.
  uint64_t allocations = 0;  // Asked of the driver so far.
};

class Device {
 public:
  explicit Device(bool guard_bands) : guard_bands_(guard_bands) {}
  virtual ~Device() = default;
  virtual std::string name() const = 0;
  // Of its memory, in bytes a second; 0 if that is not known.
  virtual double bandwidth() const { return 0; }
  virtual plan::tuning::CardSize size() const { return {}; }
  virtual bool can_run_loops_in_kernels() const { return true; }

  // With guard bands, it starts as bytes of 0xff, which are NaN as floats, and has bands of other
  // NaNs.
  MemoryPtr allocate(uint64_t bytes);
  // Whether the bands of all such memory are intact. Nothing that uses any may be queued.
  bool all_guard_bands_hold();
  // Host memory that the device can reach at the same address.
  virtual MemoryPtr allocate_pinned(uint64_t bytes) = 0;
  virtual MemoryUse memory_use() const = 0;
  // Lets go of what is cached beyond reason, and of all that a plugin outside `catalog` made.
  virtual void trim(const Catalog* /*catalog*/) {}

  // Queued. Either side of a copy may be pinned memory.
  virtual void copy(void* target, const void* source, uint64_t bytes) = 0;
  virtual void fill(void* target, uint8_t byte, uint64_t bytes) = 0;
  // Queued too, on any thread. `work` must not call the device, and `data` must outlast it.
  virtual void call(void (*work)(void* data), void* data) { work(data); }
  // Done at once, beside the queue, so only for memory that no queued work uses.
  virtual void copy_now(void* target, const void* source, uint64_t bytes) = 0;
  virtual void fill_now(void* target, uint8_t byte, uint64_t bytes) = 0;

  virtual EventPtr make_event(bool timer) = 0;
  virtual bool idle() = 0;
  virtual void wait() = 0;

  virtual bool needs_function(const plan::Step& step) const = 0;
  virtual FunctionPtr load(const plan::Code& code, bool quick, const jit::ShouldStop& stop) = 0;
  virtual void warm_up() {}
  // Checks a step against its function and the device, chooses its launch, and prepares its library
  // calls. Unless `may_wait`, it gives false instead of doing anything slow.
  virtual bool prepare(const plan::Plan& plan, const plan::Step& step, BoundStep& bound,
                       bool may_wait) = 0;
  // Records the library calls that have no recording, with the same meaning of `may_wait`.
  virtual bool record(Program& /*program*/, bool /*may_wait*/) { return true; }
  // Registers and occupancy, for the profiler.
  virtual Json describe(const plan::Step& /*step*/, const BoundStep& /*bound*/) {
    return Json::object();
  }

  virtual std::unique_ptr<Graph> instantiate(Program& program) = 0;
  // Queues one step that is not a region, with no graph.
  virtual void run(const plan::Plan& plan, const plan::Step& step, BoundStep& bound) = 0;

  // The CUstream and the card's ordinal, and ordering against another CUstream.
  virtual std::pair<void*, int> stream() const { return {nullptr, -1}; }
  virtual void run_after(void* /*other*/) {}
  virtual void run_before(void* /*other*/) {}

  virtual ResourcePtr import_resource(const ResourceSpec& spec) = 0;
  virtual std::shared_ptr<Semaphore> import_semaphore(Semaphore::Kind kind, void* object,
                                                      int fd) = 0;

 private:
  virtual MemoryPtr allocate_plain(uint64_t bytes) = 0;

  bool guard_bands_;
  std::mutex guarded_mutex_;
  std::vector<std::weak_ptr<const Memory>> guarded_;
};

struct DeviceOptions {
  std::shared_ptr<jit::DiskCache> cache;
  bool guard_bands = false;
  bool step_by_step = false;
  Log log;
  std::optional<plan::CardLimits> limits;
};

// Each throws HEDDLE_NO_DEVICE, saying what is missing.
std::shared_ptr<Device> open_cpu(const DeviceOptions& options);
std::shared_ptr<Device> open_cuda(int ordinal, const DeviceOptions& options);
Json probe_cuda();
// By an adapter's LUID or UUID.
int find_cuda_device(std::string_view id);

// Nothing that uses the memory may be queued.
bool guard_bands_hold(Device& device, const Memory& memory);

// Runs a program from the host, one step at a time, and waits for each. With `names_strays`, it
// looks at the guard bands after each.
std::unique_ptr<Graph> make_interpreter(Device& device, const Program& program, bool names_strays);

// Puts the regions' handles into a step's arguments.
void bind_conditions(const plan::Step& step, BoundStep& bound,
                     const std::vector<uint64_t>& handles);

}  // namespace heddle::device
