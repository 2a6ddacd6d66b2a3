// The data bound to a patch's buffer inputs.
#pragma once

#include "engine/instance.hpp"
#include "engine/janitor.hpp"

namespace heddle {

struct InputData {
  plan::BoundInput bound;
  device::MemoryPtr memory;  // Null if there is no device.
  bool is_foreign = false;
  std::string default_file;  // If it is from there, and not the host's.
  FileStamp stamp;
  std::vector<std::string> notes;
};
using InputTable = TextMap<InputData>;

// Host data as an input's type, with its rows checked. It points to `data` or into `converted`.
struct HostData {
  HostData(const InputSpec& spec, Layout given, const void* data);

  Layout layout;
  const void* bytes;
  Array converted;
  std::vector<std::string> notes;
};

class Inputs {
 public:
  Inputs(std::shared_ptr<device::Device> device, Janitor& janitor)
      : device_(std::move(device)), janitor_(janitor) {}

  // Both wait for the next commit.
  void upload(std::string_view name, const InputSpec& spec, HostData data);
  void bind(std::string_view name, const Layout& layout, device::MemoryPtr memory);

  // Sends the uploads on their way. Gives the levels used, with `cold` if a new plan is needed.
  uint32_t commit(Instance* running);
  // Drops data of a type that its input no longer takes, and gives memory to each input with a
  // capacity.
  void fit_to(const Patch& patch);
  // Once a patch without them has become the running one: until then, an edit may bring them back.
  void drop_absent(const Patch& patch);
  const InputTable& committed() const { return committed_; }
  bool is_bound(std::string_view name) const;

  // Keeps the default files that were read for `instance`, and gives it what has been bound since.
  void lend_to(Instance& instance, const InputTable& built_with);
  void before_launch(Instance& instance);

 private:
  struct Staging {
    device::MemoryPtr memory;
    device::EventPtr free_after;
  };
  struct Slot {
    std::array<Staging, 3> ring;
    size_t next = 0;
    std::optional<uint64_t> staged_bytes;  // In ring[next].
    std::optional<InputData> replacement;
    int64_t staged_rows = 0;
    int64_t rows = 0;  // Of a counted input, for the next frame.
  };

  Slot& slot(std::string_view name);
  void stage(Slot& slot, const HostData& data);
  uint32_t replace(const std::string& name, InputData data, Instance* running);

  std::shared_ptr<device::Device> device_;
  Janitor& janitor_;
  TextMap<Slot> slots_;
  InputTable committed_;
  bool edited_ = false;
};

// The data of each input's default file, for those that have no other. Errors are reported.
void read_default_files(const plan::FlatPatch& patch, device::Device* device, InputTable& inputs,
                        Diagnostics& diagnostics);

}  // namespace heddle
