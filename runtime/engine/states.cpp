#include "engine/states.hpp"

#include <set>

namespace heddle {
namespace {

// A new capacity keeps the items that fit.
bool carries_over(const Layout& old, Layout now) {
  if (old.counted && now.counted) now.shape[0] = old.shape[0];
  return old == now;
}

bool is_used(const plan::State& state) {
  return std::ranges::any_of(
      state.parts, [](const plan::State::Part& part) { return part.buffer != plan::none; });
}

}  // namespace

bool is_under(std::string_view path, std::string_view parent) {
  return path.starts_with(parent) && (path.size() == parent.size() || path[parent.size()] == '/');
}

const States::Kept* States::fitting(const plan::Plan& plan, const plan::State& state) const {
  const auto found = kept_.find(plan.site(state.block).path);
  const auto fits = [](const Part& old, const plan::State::Part& now) {
    return old.name == now.name && carries_over(old.layout, now.layout);
  };
  return found != kept_.end() && std::ranges::equal(found->second.parts, state.parts, fits)
             ? &found->second
             : nullptr;
}

device::MemoryPtr States::memory_for(const plan::Plan& plan, const plan::State& state, size_t part,
                                     bool partner) const {
  const Kept* kept = fitting(plan, state);
  if (kept == nullptr || kept->parts[part].layout != state.parts[part].layout) return nullptr;
  return partner ? kept->parts[part].partner : kept->parts[part].memory;
}

void States::rename(Renames renames, const plan::Plan* plan) {
  if (renames.empty()) return;
  std::set<std::string_view> planned;
  for (size_t i = 0; plan != nullptr && i < plan->states.size(); ++i)
    planned.insert(plan->site(plan->states[i].block).path);
  TextMap<Kept> renamed;
  TextMap<Kept> undone;
  for (auto& [old_path, kept] : kept_) {
    std::string path = old_path;
    for (const auto& [from, to] : renames) {
      if (is_under(path, to))
        path.clear();  // Its block has gone, or the name would have been taken.
      if (is_under(path, from)) path.replace(0, from.size(), to);
    }
    if (!path.empty() && !planned.contains(path) && planned.contains(old_path)) {
      undone[old_path] = std::move(kept);
    } else if (!path.empty()) {
      renamed[path] = std::move(kept);
    }
  }
  renamed.merge(undone);
  kept_ = std::move(renamed);
}

void States::reset(std::string_view path) {
  for (auto& [name, kept] : kept_) {
    if (!path.empty() && !is_under(name, path)) continue;
    kept.fresh = true;
    for (Part& part : kept.parts) part.needs_zeros = true;
  }
}

States States::lend_to(Instance& instance, device::Device& device, Diagnostics& notes) const {
  const plan::Plan& plan = instance.plan();
  States next;
  for (const plan::State& state : plan.states) {
    const BlockSite& site = plan.site(state.block);
    const auto known = kept_.find(site.path);
    if (!is_used(state)) {
      if (known != kept_.end()) next.kept_.insert(*known);
      continue;
    }
    const Kept* old = fitting(plan, state);
    if (old == nullptr && known != kept_.end() && !known->second.fresh) {
      const auto largest = [](const auto& parts) {
        return std::ranges::max(parts, {}, [](const auto& part) { return part.layout.bytes(); })
            .layout.text();
      };
      notes.add({HEDDLE_NOTE, site.place(),
                 "its state starts afresh, since it was " + largest(known->second.parts) +
                     " and is now " + largest(state.parts)});
    }
    Kept& kept = next.kept_[site.path];
    kept.fresh = old == nullptr || old->fresh;
    next.lent_.emplace_back(&state, &kept);
    for (size_t i = 0; i < state.parts.size(); ++i) {
      const plan::State::Part& wanted = state.parts[i];
      Part& part = kept.parts.emplace_back(old != nullptr ? old->parts[i]
                                                          : Part{wanted.name, wanted.layout});
      if (wanted.buffer == plan::none) continue;
      // What the plan was built with is its own, unless it is this state's, which may have swapped
      // since.
      const device::MemoryPtr& offered = instance.memory()[wanted.buffer];
      if (part.memory && part.layout != wanted.layout) {
        device.copy(offered->address, part.memory->address,
                    std::min(offered->bytes, part.memory->bytes));
        part = {part.name, wanted.layout, offered, nullptr, part.needs_zeros};
      } else if (!part.memory) {
        part = {part.name, wanted.layout, offered, nullptr, true};
      }
      if (wanted.partner == plan::none) {
        part.partner = nullptr;
      } else {
        const device::MemoryPtr& second = instance.memory()[wanted.partner];
        if (!part.partner) part.partner = second != part.memory ? second : offered;
        instance.set_buffer(wanted.partner, part.partner);
      }
      instance.set_buffer(wanted.buffer, part.memory);
    }
    if (state.fresh != plan::none) instance.set_parameter(state.fresh, Scalar::of(kept.fresh));
  }
  return next;
}

// Zeroing waits until here, since an output of the last frame may lie in a state.
void States::before_launch(Instance& instance, device::Device& device) {
  for (const auto& [state, kept] : lent_) {
    if (state->fresh != plan::none) instance.set_parameter(state->fresh, Scalar::of(kept->fresh));
    for (Part& part : kept->parts) {
      if (part.needs_zeros && part.memory) device.fill(part.memory->address, 0, part.memory->bytes);
      part.needs_zeros = false;
    }
  }
}

void States::after_launch(Instance& instance) {
  for (const auto& [state, kept] : lent_) {
    kept->fresh = false;
    for (size_t i = 0; i < state->parts.size(); ++i) {
      if (state->parts[i].partner == plan::none) continue;
      Part& part = kept->parts[i];
      part.memory.swap(part.partner);
      instance.set_buffer(state->parts[i].buffer, part.memory);
      instance.set_buffer(state->parts[i].partner, part.partner);
    }
  }
}

void States::copy_from(const States& source, device::Device& from, device::Device& to) {
  for (const auto& [path, kept] : source.kept_) {
    for (Part& part : (kept_[path] = kept).parts) {
      part.partner = nullptr;
      if (!part.memory) continue;
      Bytes contents(part.memory->bytes);
      from.copy_now(contents.data(), part.memory->address, contents.size());
      part.memory = to.allocate(contents.size());
      to.copy_now(part.memory->address, contents.data(), contents.size());
    }
  }
}

}  // namespace heddle
