#include "engine/build/memory.hpp"

#include <map>

namespace heddle {
namespace {

using device::MemoryPtr;
using plan::Buffer;
using plan::none;

// Only one plan runs at a time, so the two can share what holds nothing between frames.
std::vector<MemoryPtr> find_allocations(const plan::Plan& plan, const Predecessor& old,
                                        device::Device& device) {
  std::vector<MemoryPtr> found(plan.allocations.size());
  std::vector<MemoryPtr> left(old.plan ? old.plan->allocations.size() : 0);
  for (size_t i = 0; i < old.memory.size(); ++i) {
    if (const uint32_t was = old.plan->buffers[i].allocation; was != none)
      left[was] = old.memory[i]->whole ? old.memory[i]->whole : old.memory[i];
  }
  // First for the same buffers, which leaves the steps' addresses as they are.
  for (size_t i = 0; i < std::min(old.memory.size(), plan.buffers.size()); ++i) {
    const uint32_t was = old.plan->buffers[i].allocation;
    const uint32_t now = plan.buffers[i].allocation;
    if (was != none && now != none && !found[now] &&
        old.plan->allocations[was] == plan.allocations[now])
      found[now] = std::move(left[was]);
  }
  std::multimap<plan::Allocation, MemoryPtr> spare;
  for (size_t i = 0; i < left.size(); ++i) {
    if (left[i]) spare.emplace(old.plan->allocations[i], std::move(left[i]));
  }
  for (size_t i = 0; i < found.size(); ++i) {
    if (found[i]) continue;
    const plan::Allocation& wanted = plan.allocations[i];
    if (auto known = spare.extract(wanted)) {
      found[i] = std::move(known.mapped());
    } else {
      found[i] = device.allocate(wanted.bytes);
      if (wanted.zeroed > 0) device.fill_now(found[i]->address, 0, wanted.zeroed);
    }
  }
  return found;
}

MemoryPtr part_of(const MemoryPtr& whole, const Buffer& buffer) {
  if (buffer.bytes == whole->bytes) return whole;
  return std::make_shared<const device::Memory>(device::Memory{
      .address = whole->address + buffer.offset, .bytes = buffer.bytes, .whole = whole});
}

MemoryPtr new_buffer(const Buffer& buffer, device::Device& device) {
  if (buffer.kind == Buffer::Kind::Status) {
    MemoryPtr words = device.allocate_pinned(buffer.bytes);
    std::memset(words->address, 0, buffer.bytes);
    return words;
  }
  MemoryPtr memory = device.allocate(buffer.bytes);
  if (buffer.kind == Buffer::Kind::Constant)
    device.copy_now(memory->address, buffer.contents->bytes.data(), buffer.bytes);
  return memory;
}

bool can_share(const plan::Plan& before, const plan::Plan& after, size_t index) {
  const Buffer& old = before.buffers[index];
  const Buffer& now = after.buffers[index];
  if (old.kind != now.kind || old.bytes != now.bytes || now.kind == Buffer::Kind::State)
    return false;
  if (now.kind == Buffer::Kind::Status) return before.status_words == after.status_words;
  return now.kind != Buffer::Kind::Constant || old.contents == now.contents ||
         old.contents->bytes == now.contents->bytes;
}

}  // namespace

std::vector<MemoryPtr> find_memory(const Build& build, device::Device& device) {
  const plan::Plan& plan = *build.plan;
  const Predecessor& old = build.predecessor;
  std::vector<MemoryPtr> memory(plan.buffers.size());
  for (const plan::Input& input : plan.inputs) {
    if (input.buffer != none)
      memory[input.buffer] = build.inputs.at(plan.site(input.block).path).memory;
  }
  for (const plan::State& state : plan.states) {
    for (size_t i = 0; i < state.parts.size(); ++i) {
      if (state.parts[i].buffer != none)
        memory[state.parts[i].buffer] = build.states.memory_for(plan, state, i, false);
      if (state.parts[i].partner != none)
        memory[state.parts[i].partner] = build.states.memory_for(plan, state, i, true);
    }
  }
  std::unordered_map<const Array*, MemoryPtr> uploaded;
  for (size_t i = 0; i < old.memory.size(); ++i) {
    if (const auto& contents = old.plan->buffers[i].contents)
      uploaded[contents.get()] = old.memory[i];
  }
  const std::vector<MemoryPtr> allocations = find_allocations(plan, old, device);
  for (size_t i = 0; i < memory.size(); ++i) {
    const Buffer& buffer = plan.buffers[i];
    if (memory[i]) continue;
    if (buffer.allocation != none) {
      memory[i] = part_of(allocations[buffer.allocation], buffer);
    } else if (i < old.memory.size() && can_share(*old.plan, plan, i)) {
      memory[i] = old.memory[i];
    } else {
      const auto known = uploaded.find(buffer.contents.get());
      memory[i] = known != uploaded.end() ? known->second : new_buffer(buffer, device);
    }
  }
  return memory;
}

void find_workspaces(device::Program& program, const Predecessor& old, device::Device& device) {
  const plan::Plan& plan = *program.plan;
  if (std::ranges::count(program.steps, 0, &device::BoundStep::workspace_bytes) ==
      std::ssize(program.steps))
    return;
  std::vector<uint32_t> lanes(plan.steps.size(), none);
  std::vector<uint32_t> to_hand_on(plan.steps.size(), none);
  std::vector<uint64_t> sizes;
  const auto assign = [&](const plan::StepList& list) {
    for (const uint32_t index : list) {
      for (const uint32_t earlier : plan.steps[index].after) {
        if (lanes[index] == none) lanes[index] = std::exchange(to_hand_on[earlier], none);
      }
      if (const uint64_t bytes = program.steps[index].workspace_bytes; bytes > 0) {
        if (lanes[index] == none) lanes[index] = static_cast<uint32_t>(sizes.size());
        sizes.resize(std::max<size_t>(sizes.size(), lanes[index] + 1));
        sizes[lanes[index]] = std::max(sizes[lanes[index]], bytes);
      }
      to_hand_on[index] = lanes[index];
    }
  };
  assign(plan.root);
  for (const plan::Step& step : plan.steps) std::ranges::for_each(step.bodies, assign);
  std::vector<MemoryPtr> workspaces(sizes.size());
  for (uint32_t index = 0; index < plan.steps.size(); ++index) {
    if (program.steps[index].workspace_bytes == 0) continue;
    MemoryPtr& workspace = workspaces[lanes[index]];
    if (!workspace) {
      const auto before = old.captures.find(index);
      const MemoryPtr known = before != old.captures.end() ? before->second.workspace : nullptr;
      const bool serves = known && known->bytes >= sizes[lanes[index]] &&
                          std::ranges::count(workspaces, known) == 0;
      workspace = serves ? known : device.allocate(sizes[lanes[index]]);
    }
    program.steps[index].workspace = workspace;
  }
}

}  // namespace heddle
