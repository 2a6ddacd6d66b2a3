#include <atomic>

#include "core/layout.hpp"
#include "engine/api/handles.hpp"
#include "files/array_file.hpp"

using namespace heddle;
using namespace heddle::api;

namespace {

// Something that a host holds, with the layout that its heddle_data points to.
template <class Contents>
struct Held {
  Contents contents;
  heddle_layout layout = contents.layout.to_abi();
};

void give_snapshot(Snapshot& snapshot, heddle_data* data) {
  const Layout layout = snapshot.arrived_layout();
  snapshot.abi_layout = layout.to_abi();
  write_struct(data, {0, &snapshot.abi_layout, snapshot.memory->address + Snapshot::data_at,
                      layout.bytes(), nullptr, snapshot.frame});
}

void give_view(const OutputView& place, heddle_view* view, heddle_data* data) {
  const auto held = std::make_shared<Held<OutputView>>(Held<OutputView>{place});
  write_struct(data, {0, &held->layout, place.address, place.layout.bytes(), place.count_address,
                      place.frame});
  *view = make_handle<heddle_view>(HandleKind::View, held);
}

}  // namespace

heddle_status heddle_engine_upload(heddle_engine engine, const char* input,
                                   const heddle_layout* layout, const void* data) {
  return with_engine(engine, [&](Engine& self) {
    self.upload(required(input, "the input"), read_layout(layout), data);
  });
}

heddle_status heddle_engine_upload_file(heddle_engine engine, const char* input, const char* path) {
  return with_engine(engine, [&](Engine& self, Lock& lock) {
    std::vector<std::string> notes;
    const Type type = self.editor().buffer_input(required(input, "the input")).type;
    const Array array =
        without(lock, [&] { return read_array(to_path(required(path, "the path")), type, notes); });
    self.upload(input, array.layout, array.bytes.data(), notes);
  });
}

void heddle_release_by_flag(void* user) { std::atomic_ref(*static_cast<uint32_t*>(user)) = 1; }

heddle_status heddle_engine_bind(heddle_engine engine, const char* input,
                                 const heddle_layout* layout, void* address,
                                 heddle_release_fn release, void* user) {
  return with_engine(engine, [&](Engine& self) {
    self.device();
    const InputSpec& spec = self.editor().buffer_input(required(input, "the input"));
    const auto give_back = [release, user] {
      if (release != nullptr) release(user);
    };
    self.data().bind(input, spec, read_layout(layout), address, give_back, self.running());
  });
}

heddle_status heddle_engine_output_layout(heddle_engine engine, const char* output,
                                          heddle_layout* layout) {
  return with_engine(engine, [&](Engine& self) {
    const plan::Plan& plan = *self.plan();
    write_struct(layout,
                 plan.outputs[output_index(plan, required(output, "the output"))].layout.to_abi());
  });
}

heddle_status heddle_engine_read(heddle_engine engine, const char* output,
                                 heddle_readback* readback) {
  return with_engine(engine, [&](Engine& self) {
    required(readback, "the place for the readback");
    *readback = make_handle<heddle_readback>(HandleKind::Readback,
                                             self.outputs().read(required(output, "the output")));
  });
}

heddle_status heddle_readback_poll(heddle_readback readback, heddle_data* data) {
  return guarded([&]() -> heddle_status {
    const auto snapshot = object_of<Snapshot>(HandleKind::Readback, readback);
    if (!snapshot->arrived->reached()) return fail(HEDDLE_BUSY, "the data is on its way");
    give_snapshot(*snapshot, data);
    return HEDDLE_OK;
  });
}

heddle_status heddle_readback_wait(heddle_readback readback, heddle_data* data) {
  return guarded([&] {
    const auto snapshot = object_of<Snapshot>(HandleKind::Readback, readback);
    snapshot->arrived->wait();
    give_snapshot(*snapshot, data);
  });
}

heddle_status heddle_readback_release(heddle_readback readback) {
  return release(HandleKind::Readback, readback);
}

heddle_status heddle_engine_view(heddle_engine engine, const char* output, heddle_view* view,
                                 heddle_data* data) {
  return with_engine(engine, [&](Engine& self) {
    required(view, "the place for the view");
    give_view(self.outputs().view(required(output, "the output")), view, data);
  });
}

heddle_status heddle_view_release(heddle_view view) { return release(HandleKind::View, view); }

heddle_status heddle_engine_write_to(heddle_engine engine, const char* output, void* address,
                                     size_t size) {
  return with_engine(engine, [&](Engine& self) {
    self.device();
    self.data().targets.set(*self.plan(), required(output, "the output"),
                            static_cast<std::byte*>(address), size, nullptr);
  });
}

heddle_status heddle_engine_keep(heddle_engine engine, const char* output, heddle_view* view,
                                 heddle_data* data) {
  return with_engine(engine, [&](Engine& self) {
    required(view, "the place for the view");
    const int64_t frame = self.peek().next_frame;
    const plan::Plan& plan = *self.plan();
    const Layout& layout = plan.outputs[output_index(plan, required(output, "the output"))].layout;
    const device::MemoryPtr memory = self.device().allocate(layout.bytes());
    self.data().targets.set(plan, output, memory->address, layout.bytes(), memory);
    give_view({.layout = layout, .memory = memory, .address = memory->address, .frame = frame},
              view, data);
  });
}

heddle_status heddle_engine_stream(heddle_engine engine, void** stream, int32_t* device) {
  return with_engine(engine, [&](Engine& self) {
    const auto [raw, ordinal] = self.device().stream();
    if (stream != nullptr) *stream = raw;
    if (device != nullptr) *device = ordinal;
  });
}

heddle_status heddle_engine_run_after(heddle_engine engine, void* stream) {
  return with_engine(engine, [&](Engine& self) { self.device().run_after(stream); });
}

heddle_status heddle_engine_run_before(heddle_engine engine, void* stream) {
  return with_engine(engine, [&](Engine& self) { self.device().run_before(stream); });
}

heddle_status heddle_array_read(const char* path, heddle_type type, heddle_array* array,
                                heddle_data* data) {
  return guarded([&] {
    required(array, "the place for the array");
    if (type != 0 && !Type(type).valid())
      throw Error("that is not an element type", HEDDLE_INVALID_ARGUMENT);
    std::vector<std::string> notes;
    const auto held = std::make_shared<Held<Array>>(
        Held<Array>{read_array(to_path(required(path, "the path")), Type(type), notes)});
    write_struct(data,
                 {0, &held->layout, held->contents.bytes.data(), held->contents.bytes.size()});
    *array = make_handle<heddle_array>(HandleKind::Array, held);
  });
}

heddle_status heddle_array_release(heddle_array array) { return release(HandleKind::Array, array); }

heddle_status heddle_array_write(const char* path, const heddle_layout* layout, const void* data) {
  return guarded([&] {
    const Layout given = read_layout(layout);
    write_array(to_path(required(path, "the path")), given,
                given.bytes() > 0 ? required(data, "the data") : data);
  });
}

heddle_status heddle_file_write(const char* path, const void* bytes, size_t size) {
  return guarded([&] {
    const auto* first = static_cast<const char*>(size > 0 ? required(bytes, "the data") : bytes);
    replace_file(to_path(required(path, "the path")), {{first, size}}, true);
  });
}
