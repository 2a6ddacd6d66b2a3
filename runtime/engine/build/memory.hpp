// The memory of a new instance: the running one's where that serves, and otherwise new.
#pragma once

#include "engine/build/assemble.hpp"

namespace heddle {

// One for each of the plan's buffers.
std::vector<device::MemoryPtr> find_memory(const Build& build, device::Device& device);

// Library calls that cannot overlap share a workspace: each step hands its own on to one follower.
void find_workspaces(device::Program& program, const Predecessor& old, device::Device& device);

}  // namespace heddle
