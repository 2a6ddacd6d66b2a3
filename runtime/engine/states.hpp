// What blocks keep between frames, by block path. The engine owns it, and plans borrow it.
#pragma once

#include "engine/instance.hpp"

namespace heddle {

class States {
 public:
  // The memory that this part would get, if it has any yet.
  device::MemoryPtr memory_for(const plan::Plan& plan, const plan::State& state, size_t part,
                               bool partner) const;

  using Renames = std::span<const std::pair<std::string, std::string>>;
  // Each is of a block and all blocks under it. Given the plan that is to run, a state whose old
  // name is there and whose new one is not stays, as its rename has been undone.
  void rename(Renames renames, const plan::Plan* plan);
  // An empty path resets all.
  void reset(std::string_view path);

  // Lends what fits to `instance`, and gives the table that holds once that runs. This table is
  // unchanged, so the old plan can go on if the new one fails.
  States lend_to(Instance& instance, device::Device& device, Diagnostics& notes) const;
  void before_launch(Instance& instance, device::Device& device);
  void after_launch(Instance& instance);

  // Takes over the contents of `source`'s states. Neither device may have work queued.
  void copy_from(const States& source, device::Device& from, device::Device& to);

  States() = default;
  States(const States& other) : kept_(other.kept_) {}
  States(States&&) = default;
  States& operator=(States&&) = default;

 private:
  struct Part {
    std::string name;
    Layout layout;
    device::MemoryPtr memory;
    device::MemoryPtr partner;
    bool needs_zeros = false;
  };
  struct Kept {
    std::vector<Part> parts;
    bool fresh = true;
  };

  const Kept* fitting(const plan::Plan& plan, const plan::State& state) const;

  TextMap<Kept> kept_;
  std::vector<std::pair<const plan::State*, Kept*>> lent_;
};

// Whether `path` is `parent`, or a block under it.
bool is_under(std::string_view path, std::string_view parent);

}  // namespace heddle
