#include "driver.hpp"

#include "platform.hpp"

namespace heddle::harness {
namespace {

template <class... Parameters>
void call_driver(const char* name, Parameters... arguments) {
  static const platform::Library driver(platform::driver_name, platform::Binding::OnFirstCall);
  const auto function = reinterpret_cast<int (*)(Parameters...)>(driver.symbol(name));
  if (function == nullptr || function(arguments...) != 0) {
    throw std::runtime_error(std::string("the driver's ") + name + " failed");
  }
}

int32_t ordinal_of(const host::Engine& engine) {
  int32_t ordinal = -1;
  host::check(heddle_engine_stream(engine.raw(), nullptr, &ordinal));
  return ordinal;
}

template <class Work>
void in_context(int32_t ordinal, Work work) {
  static void* const context = [&] {  // A process validates on one card.
    int card = 0;
    void* primary = nullptr;
    call_driver("cuDeviceGet", &card, ordinal);
    call_driver("cuDevicePrimaryCtxRetain", &primary, card);
    return primary;
  }();
  call_driver("cuCtxPushCurrent_v2", context);
  work();
  void* popped = nullptr;
  call_driver("cuCtxPopCurrent_v2", &popped);
}

}  // namespace

void fill_device_memory(const host::Engine& engine, void* address, uint8_t byte, size_t size) {
  const int32_t ordinal = ordinal_of(engine);
  if (ordinal < 0) {
    std::memset(address, byte, size);
    return;
  }
  in_context(ordinal, [&] {
    call_driver("cuMemsetD8_v2", address, byte, size);
    call_driver("cuCtxSynchronize");
  });
}

int64_t gpu_bytes_in_use(const host::Engine& engine) {
  size_t free = 0;
  size_t total = 0;
  in_context(ordinal_of(engine), [&] { call_driver("cuMemGetInfo_v2", &free, &total); });
  return static_cast<int64_t>(total - free);
}

}  // namespace heddle::harness
