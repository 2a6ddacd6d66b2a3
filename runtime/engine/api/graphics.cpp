#include "core/layout.hpp"
#include "engine/api/handles.hpp"

using namespace heddle;
using namespace heddle::api;

namespace {

// It may outlive its engine.
template <class T>
struct Imported {
  std::shared_ptr<T> object;
  heddle_engine engine;
};
using ImportedResource = Imported<device::Resource>;
using ImportedSemaphore = Imported<device::Semaphore>;

void require(bool holds, const char* rule) {
  if (!holds) throw Error(rule, HEDDLE_INVALID_ARGUMENT);
}

device::ResourceSpec read_description(const heddle_resource_description* theirs) {
  const heddle_resource_description raw = read_struct(theirs);
  if (raw.kind < HEDDLE_RESOURCE_ADDRESS || raw.kind > HEDDLE_RESOURCE_VULKAN_FD ||
      raw.flags >= 2 * HEDDLE_RESOURCE_RENDER_TARGET)
    throw Error("this release lacks that kind of resource, or one of its flags",
                HEDDLE_UNSUPPORTED);
  device::ResourceSpec spec{static_cast<device::ResourceSpec::Kind>(raw.kind),
                            (raw.flags & HEDDLE_RESOURCE_TEXTURE) != 0,
                            (raw.flags & HEDDLE_RESOURCE_DEDICATED) != 0,
                            (raw.flags & HEDDLE_RESOURCE_RENDER_TARGET) != 0,
                            raw.fd,
                            raw.object,
                            raw.memory_size,
                            raw.offset,
                            read_layout(raw.layout)};
  spec.layout.counted = false;
  require(raw.kind == HEDDLE_RESOURCE_VULKAN_FD ? raw.fd >= 0 : raw.object != nullptr,
          "the resource's object or fd is missing");
  require(spec.layout.bytes() > 0, "a resource cannot be empty");
  require(!spec.is_texture || raw.kind != HEDDLE_RESOURCE_ADDRESS,
          "an address is linear memory, not a texture");
  spec.row_pitch = raw.row_pitch != 0 ? raw.row_pitch : spec.row_bytes();
  require(
      spec.row_pitch >= spec.row_bytes() && spec.row_pitch <= limits::buffer_bytes / spec.height(),
      "the row pitch is less than a row, or absurd");
  spec.slice_pitch = raw.slice_pitch != 0 ? raw.slice_pitch : spec.row_pitch * spec.height();
  require(spec.slice_pitch % spec.row_pitch == 0 &&
              spec.slice_pitch / spec.row_pitch >= spec.height() &&
              spec.slice_pitch <= limits::buffer_bytes / spec.depth(),
          "the slice pitch is not a whole number of rows, at least the height");
  require(spec.is_dense() || spec.layout.shape.rank() <= 3,
          "a texture or pitched memory has at most three axes");
  return spec;
}

device::ResourcePtr resource_of(heddle_engine engine, heddle_resource handle) {
  if (handle == nullptr) return nullptr;
  const auto imported = object_of<ImportedResource>(HandleKind::Resource, handle);
  require(imported->engine == engine, "the resource was imported by another engine");
  return imported->object;
}

template <class Work>
heddle_status with_semaphore(heddle_semaphore handle, Work work) {
  return guarded([&] {
    const auto imported = object_of<ImportedSemaphore>(HandleKind::Semaphore, handle);
    return with_engine(imported->engine, [&](Engine&) { work(*imported->object); });
  });
}

}  // namespace

heddle_status heddle_find_device(const void* id, size_t size, int32_t* ordinal) {
  return guarded([&] {
    require(size == 8 || size == 16, "an adapter's id has 8 or 16 bytes");
    required(ordinal, "the place for the ordinal");
    *ordinal = device::find_cuda_device({static_cast<const char*>(required(id, "the id")), size});
  });
}

heddle_status heddle_engine_import_resource(heddle_engine engine,
                                            const heddle_resource_description* description,
                                            heddle_resource* resource) {
  return with_engine(engine, [&](Engine& self) {
    required(resource, "the place for the resource");
    auto imported = std::make_shared<ImportedResource>(
        ImportedResource{self.device().import_resource(read_description(description)), engine});
    *resource = make_handle<heddle_resource>(HandleKind::Resource, std::move(imported));
  });
}

// If the engine has gone, or lost its device, no frame is in flight.
heddle_status heddle_resource_release(heddle_resource resource) {
  return guarded([&] {
    const auto imported = std::static_pointer_cast<ImportedResource>(
        find_handle(HandleKind::Resource, resource, true));
    with_engine(imported->engine, [&](Engine& self, Lock& lock) {
      self.data().sharing.detach(*imported->object);
      self.wait(lock);
    });
  });
}

heddle_status heddle_engine_attach_input(heddle_engine engine, const char* input,
                                         heddle_resource resource) {
  return with_engine(engine, [&](Engine& self) {
    required(input, "the input");
    device::ResourcePtr source = resource_of(engine, resource);
    if (!source) return self.data().sharing.attach_input(input, nullptr, nullptr);
    self.device();
    self.data().attach(input, self.editor().buffer_input(input), std::move(source));
  });
}

heddle_status heddle_engine_attach_output(heddle_engine engine, const char* output,
                                          heddle_resource resource) {
  return with_engine(engine, [&](Engine& self) {
    self.data().sharing.attach_output(required(output, "the output"), resource_of(engine, resource),
                                      std::nullopt);
  });
}

heddle_status heddle_engine_attach_count(heddle_engine engine, const char* output,
                                         heddle_resource resource, uint64_t offset) {
  return with_engine(engine, [&](Engine& self) {
    device::ResourcePtr target = resource_of(engine, resource);
    require(!target || (target->spec().is_dense() && offset % 4 == 0 &&
                        offset / 4 < target->spec().span() / 4),
            "a count needs four aligned bytes inside dense linear memory");
    self.data().sharing.attach_output(required(output, "the output"), std::move(target), offset);
  });
}

heddle_status heddle_engine_import_semaphore(heddle_engine engine, uint32_t kind, void* object,
                                             int32_t fd, heddle_semaphore* semaphore) {
  return with_engine(engine, [&](Engine& self) {
    required(semaphore, "the place for the semaphore");
    if (kind < HEDDLE_SEMAPHORE_D3D12_FENCE || kind > HEDDLE_SEMAPHORE_VULKAN_BINARY_FD)
      throw Error("this release lacks that kind of semaphore", HEDDLE_UNSUPPORTED);
    auto object_made =
        self.device().import_semaphore(static_cast<device::Semaphore::Kind>(kind), object, fd);
    *semaphore = make_handle<heddle_semaphore>(
        HandleKind::Semaphore,
        std::make_shared<ImportedSemaphore>(ImportedSemaphore{std::move(object_made), engine}));
  });
}

heddle_status heddle_semaphore_release(heddle_semaphore semaphore) {
  return guarded([&] {
    const auto imported = std::static_pointer_cast<ImportedSemaphore>(
        find_handle(HandleKind::Semaphore, semaphore, true));
    with_engine(imported->engine, [](Engine& self, Lock& lock) { self.wait(lock); });
  });
}

heddle_status heddle_semaphore_wait(heddle_semaphore semaphore, uint64_t value) {
  return with_semaphore(semaphore, [&](device::Semaphore& self) { self.wait(value); });
}

heddle_status heddle_semaphore_signal(heddle_semaphore semaphore, uint64_t value) {
  return with_semaphore(semaphore, [&](device::Semaphore& self) { self.signal(value); });
}
