// What blocks keep between frames, by block path. The engine owns it, and plans borrow it.
#pragma once

#include "engine/instance.hpp"

namespace heddle {

class States {
 public:
  // The memory that this part would get, if it has any yet.
  device::MemoryPtr memory_for(const plan::Plan& plan, const plan::State& state, size_t part,
                               bool partner) const;

  // Of the block, and of all blocks under it.
  void rename(std::string_view from, const std::string& to);
  // An empty path resets all.
  void reset(std::string_view path);

  // Lends what fits to `instance`, and gives the table that holds once that runs. This table is
  // unchanged, so the old plan can go on if the new one fails.
  States lend_to(Instance& instance, device::Device& device, Diagnostics& notes) const;
  void before_launch(Instance& instance, device::Device& device);
  void after_launch(Instance& instance);

  // The same contents on another device. Neither may have work queued.
  States copy(device::Device& from, device::Device& to) const;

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
