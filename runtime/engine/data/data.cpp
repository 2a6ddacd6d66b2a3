#include "engine/data/data.hpp"

#include "core/layout.hpp"

namespace heddle {
namespace {

Error refusal(std::string_view input, const std::string& why,
              heddle_status status = HEDDLE_INVALID_ARGUMENT) {
  return Error("input " + in_quotes(input) + ": " + why, status);
}

}  // namespace

Array parse_upload(std::string_view input, const InputSpec& spec, const Json& json) {
  Array array;
  try {
    const Literal plain = spec.type ? Literal() : parse_literal(json, true);
    const Type type = spec.type ? spec.type : plain.weak ? types::f32 : plain.array.layout.type;
    array = parse_elements(json.is_object() ? json["value"] : json, type);
  } catch (const Error& error) {
    throw refusal(input, error.what());
  }
  // One number fills the shape that the patch gives.
  if (array.layout.shape.rank() == 0 && spec.shape && !spec.capacity) {
    const Bytes element = std::exchange(array.bytes, {});
    array.layout.shape = *spec.shape;
    array.bytes.reserve(array.layout.bytes());
    for (int64_t i = array.layout.shape.elements(); i > 0; --i)
      array.bytes.insert(array.bytes.end(), element.begin(), element.end());
  }
  return array;
}

bool Data::upload(std::string_view input, const InputSpec& spec, const Layout& layout,
                  const void* data, const std::vector<std::string>& notes) {
  try {
    HostData host(spec, layout, data);
    host.notes.insert(host.notes.begin(), notes.begin(), notes.end());
    const auto old = inputs.committed().find(input);
    const bool has_news =
        old != inputs.committed().end() ? old->second.notes != host.notes : !host.notes.empty();
    inputs.upload(input, spec, std::move(host));
    sharing.attach_input(input, nullptr, nullptr);
    return has_news;
  } catch (const Error& error) {
    throw refusal(input, error.what(), error.status());
  }
}

void Data::bind(std::string_view input, const InputSpec& spec, Layout layout, void* address,
                const std::function<void()>& release, const Instance* running) {
  layout = fold_lanes(layout, spec.type);
  if (spec.capacity || layout.counted) throw refusal(input, "a counted input takes uploads only");
  if (spec.type && spec.type != layout.type)
    throw refusal(input, "this takes " + spec.type.name() +
                             ", and bound memory is not converted from " + layout.type.name());
  const uint32_t alignment = layout.type.is_record() ? 1 : layout.type.scalar().size();
  if ((address == nullptr && layout.bytes() > 0) ||
      reinterpret_cast<uintptr_t>(address) % alignment != 0)
    throw refusal(input, "the address is null, or not aligned for its type");
  auto* const start = static_cast<std::byte*>(address);
  device::MemoryPtr copy;
  // A view of the engine's own output, which a frame would write while it reads it.
  if (running != nullptr && running->may_write(start)) {
    copy = device_->allocate(layout.bytes());
    device_->copy(copy->address, start, layout.bytes());
  }
  device::MemoryPtr lent(new device::Memory{start, layout.bytes()},
                         [release](const device::Memory* memory) {
                           delete memory;
                           release();
                         });
  inputs.bind(input, layout, copy ? copy : lent);
  if (copy) janitor_.retire(std::move(lent));
  sharing.attach_input(input, nullptr, nullptr);
}

void Data::attach(std::string_view input, const InputSpec& spec, device::ResourcePtr resource) {
  const Layout& layout = resource->spec().layout;
  if (spec.capacity || (spec.type && spec.type != layout.type))
    throw refusal(input,
                  "it is counted, or of another type than the resource's " + layout.type.name());
  device::MemoryPtr memory = inputs.is_bound(input) ? sharing.memory_of(input, layout) : nullptr;
  if (!memory) {
    memory = device_->allocate(layout.bytes());
    device_->fill(memory->address, 0, memory->bytes);
    inputs.bind(input, layout, memory);
  }
  sharing.attach_input(input, std::move(resource), std::move(memory));
}

}  // namespace heddle
