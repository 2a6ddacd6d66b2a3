#include "device/device.hpp"

namespace heddle::device {
namespace {

constexpr uint64_t band_bytes = 4096;
constexpr uint8_t poison = 0xff;

}  // namespace

MemoryPtr Device::allocate(uint64_t bytes) {
  if (!guard_bands_) return allocate_plain(bytes);
  MemoryPtr whole = allocate_plain(bytes + 2 * band_bytes);
  fill_now(whole->address, poison, whole->bytes);
  auto* const inner = new Memory{whole->address + band_bytes, bytes, true};
  return {inner, [whole = std::move(whole)](const Memory* memory) { delete memory; }};
}

bool guard_bands_hold(Device& device, const Memory& memory) {
  if (!memory.has_guard_bands) return true;
  std::vector<uint8_t> bands(2 * band_bytes);
  device.copy_now(bands.data(), memory.address - band_bytes, band_bytes);
  device.copy_now(bands.data() + band_bytes, memory.address + memory.bytes, band_bytes);
  return std::ranges::count(bands, poison) == std::ssize(bands);
}

}  // namespace heddle::device
