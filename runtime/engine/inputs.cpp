#include "engine/inputs.hpp"

#include "core/convert.hpp"
#include "core/layout.hpp"
#include "files/array_file.hpp"

namespace heddle {
namespace {

template <class Table>
auto* find_in(Table& table, std::string_view name) {
  const auto found = table.find(name);
  return found != table.end() ? &found->second : nullptr;
}

Layout with_capacity(Layout layout, const InputSpec& spec) {
  if (!spec.capacity) return layout;
  layout.shape[0] = *spec.capacity;
  layout.counted = true;
  return checked(layout);
}

bool suits(const InputData& data, const InputSpec& spec) {
  const Layout& layout = data.bound.layout;
  return !spec.knob && (!spec.type || spec.type == layout.type) &&
         layout.counted == spec.capacity.has_value() &&
         (!layout.counted || layout.shape[0] == *spec.capacity) &&
         (data.default_file.empty() || !spec.file.empty());
}

}  // namespace

HostData::HostData(const InputSpec& spec, Layout given, const void* data)
    : layout(fold_lanes(given, spec.type)), bytes(data) {
  layout.counted = false;
  if (spec.type && spec.type != layout.type) {
    const bool empty = layout.shape.elements() == 0;
    if (!empty &&
        (spec.type.lanes() != layout.type.lanes() || !convertible(layout.type, spec.type))) {
      throw Error("this input takes " + spec.type.name() + ", and the data is " + given.text() +
                      (spec.type.is_vector() ? ". Its last axis should have the extent " +
                                                   std::to_string(spec.type.lanes())
                                             : ""),
                  HEDDLE_INVALID_ARGUMENT);
    }
    if (!empty)
      notes.push_back("the data is " + layout.type.name() + ", and was converted to " +
                      spec.type.name());
    if (!empty) bytes = (converted = convert_array(layout, data, spec.type)).bytes.data();
    layout.type = spec.type;
  }
  if (spec.capacity && (layout.shape.rank() == 0 || layout.shape[0] > *spec.capacity)) {
    throw Error("this input takes up to " + std::to_string(*spec.capacity) +
                    " rows, and the data is " + layout.text(),
                HEDDLE_INVALID_ARGUMENT);
  }
}

Inputs::Slot& Inputs::slot(std::string_view name) {
  Slot* known = find_in(slots_, name);
  return known != nullptr ? *known : slots_[std::string(name)];
}

bool Inputs::is_bound(std::string_view name) const {
  const Slot* staged = find_in(slots_, name);
  return committed_.contains(name) || (staged != nullptr && staged->replacement);
}

void Inputs::stage(Slot& slot, const HostData& data) {
  // The first that is free, so that a host which waits for its frames pins only one.
  for (slot.next = slot.staged_bytes ? slot.next : 0;
       slot.ring[slot.next].free_after && !slot.ring[slot.next].free_after->reached();) {
    if (++slot.next == slot.ring.size()) {
      slot.next = 0;
      throw Error("this input's earlier uploads are still on their way", HEDDLE_BUSY);
    }
  }
  Staging& staging = slot.ring[slot.next];
  if (!staging.free_after) staging.free_after = device_->make_event(false);
  const uint64_t bytes = data.layout.bytes();
  if (!staging.memory || staging.memory->bytes < bytes)
    staging.memory = device_->allocate_pinned(bytes);
  if (bytes > 0) std::memcpy(staging.memory->address, data.bytes, bytes);
  slot.staged_bytes = bytes;
}

void Inputs::upload(std::string_view name, const InputSpec& spec, HostData data) {
  Slot& target = slot(name);
  const Layout layout = with_capacity(data.layout, spec);
  InputData* current = target.replacement ? &*target.replacement : find_in(committed_, name);
  const bool fits = current != nullptr && !current->is_foreign && current->default_file.empty() &&
                    current->bound.layout == layout;
  const device::MemoryPtr memory = fits || !device_ ? nullptr : device_->allocate(layout.bytes());
  if (device_) stage(target, data);
  if (!fits) current = &target.replacement.emplace(InputData{{layout}, memory});
  current->notes = std::move(data.notes);
  target.staged_rows = layout.counted ? data.layout.shape[0] : 0;
  edited_ = true;
}

void Inputs::bind(std::string_view name, const Layout& layout, device::MemoryPtr memory) {
  Slot& target = slot(name);
  const bool aligned = reinterpret_cast<uintptr_t>(memory->address) % 16 == 0;
  target.replacement = InputData{{layout, aligned}, std::move(memory), true};
  target.staged_bytes.reset();
  edited_ = true;
}

uint32_t Inputs::replace(const std::string& name, InputData data, Instance* running) {
  InputData& current = committed_[name];
  const InputData old = std::exchange(current, std::move(data));
  if (old.memory) janitor_.retire(old.memory);
  if (running == nullptr || old.bound != current.bound) return plan::cold;
  for (const plan::Input& input : running->plan().inputs) {
    if (input.buffer == plan::none || running->memory()[input.buffer] != old.memory) continue;
    if (running->is_captured(input.buffer) && old.memory->address != current.memory->address)
      return plan::cold;
    running->set_buffer(input.buffer, current.memory);
  }
  return plan::warm;
}

uint32_t Inputs::commit(Instance* running) {
  uint32_t levels = 0;
  if (!edited_) return levels;
  for (auto& [name, each] : slots_) {
    if (each.replacement)
      levels |= replace(name, *std::exchange(each.replacement, std::nullopt), running);
    if (!each.staged_bytes) continue;
    const Staging& staging = each.ring[each.next];
    device_->copy(committed_.at(name).memory->address, staging.memory->address, *each.staged_bytes);
    staging.free_after->mark();
    each.staged_bytes.reset();
    each.rows = each.staged_rows;
    levels |= plan::hot;
  }
  edited_ = false;
  return levels;
}

void Inputs::fit_to(const Patch& patch) {
  for (const auto& [name, json] : patch.root()["inputs"].members()) {
    try {
      const InputSpec spec = parse_input(json);
      InputData* data = find_in(committed_, name);
      if (data != nullptr && !suits(*data, spec)) {
        janitor_.retire(data->memory);
        committed_.erase(name);
        slot(name).rows = 0;
      }
      if (!spec.capacity || committed_.contains(name)) continue;
      const Layout layout = *spec.assumed_layout();
      committed_[name] = {{layout}, device_ ? device_->allocate(layout.bytes()) : nullptr};
    } catch (const Error& error) {
      if (error.status() == HEDDLE_DEVICE_LOST) throw;  // Planning reports the rest.
    }
  }
}

void Inputs::drop_absent(const Patch& patch) {
  const auto is_absent = [&](const auto& entry) { return !patch.root()["inputs"][entry.first]; };
  for (const auto& entry : committed_) {
    if (is_absent(entry))
      janitor_.retire(std::make_shared<std::pair<InputData, Slot>>(
          entry.second, std::exchange(slot(entry.first), {})));
  }
  std::erase_if(committed_, is_absent);
  std::erase_if(slots_, is_absent);
}

void Inputs::lend_to(Instance& instance, const InputTable& built_with) {
  const plan::Plan& plan = instance.plan();
  for (const plan::Input& input : plan.inputs) {
    const std::string& name = plan.site(input.block).path;
    const InputData* built = find_in(built_with, name);
    const InputData* now = find_in(committed_, name);
    if (built != nullptr && !built->default_file.empty() &&
        (now == nullptr || !now->default_file.empty())) {
      committed_[name] = *built;
    } else if (input.buffer != plan::none && built != nullptr && now != nullptr && now->memory &&
               now->bound == built->bound) {
      instance.set_buffer(input.buffer, now->memory);
    }
  }
}

void Inputs::before_launch(Instance& instance) {
  const plan::Plan& plan = instance.plan();
  for (const plan::Input& input : plan.inputs) {
    if (input.count == plan::none) continue;
    const std::string& name = plan.site(input.block).path;
    const InputData* data = find_in(committed_, name);
    Slot* rows =
        data != nullptr && data->bound.layout == input.layout ? find_in(slots_, name) : nullptr;
    instance.set_parameter(input.count,
                           Scalar::of<int64_t>(rows != nullptr ? std::exchange(rows->rows, 0) : 0));
  }
}

void read_default_files(const plan::FlatPatch& patch, device::Device* device, InputTable& inputs,
                        Diagnostics& diagnostics) {
  for (const plan::FlatBlock& block : patch.blocks) {
    if (block.kind != plan::BlockKind::Input || block.spec->file.empty() || block.spec->capacity)
      continue;
    const fs::path path =
        (to_path(*block.site.folder) / to_path(block.spec->file)).lexically_normal();
    const FileStamp stamp = FileStamp::of(path);
    const InputData* known = find_in(inputs, block.name);
    if (known != nullptr && (known->default_file.empty() ||
                             (known->default_file == to_utf8(path) && known->stamp == stamp)))
      continue;
    try {
      std::vector<std::string> notes;
      const Array array = read_array(path, block.spec->type, notes);
      const HostData data(*block.spec, array.layout, array.bytes.data());
      notes.insert(notes.end(), data.notes.begin(), data.notes.end());
      const device::MemoryPtr memory =
          device != nullptr ? device->allocate(data.layout.bytes()) : nullptr;
      if (memory) device->copy_now(memory->address, data.bytes, memory->bytes);
      inputs[block.name] = {{data.layout}, memory, false, to_utf8(path), stamp, notes};
    } catch (const Error& error) {
      diagnostics.error(
          {*block.site.file, block.site.json["file"].position(), "", "input", block.name},
          error.what());
    }
  }
}

}  // namespace heddle
