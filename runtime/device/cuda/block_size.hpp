// How large a block the pool gives to a buffer.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>

namespace heddle::device::cuda {

constexpr uint64_t driver_unit = 512;

constexpr uint64_t round_up(uint64_t bytes, uint64_t step) {
  return std::max((bytes + step - 1) / step * step, step);
}

// There are eight classes between one power of two and the next, or as many as the driver allows.
constexpr uint64_t size_class(uint64_t bytes) {
  return round_up(bytes, std::max(std::bit_floor(bytes) / 8, driver_unit));
}

// Room to spare lets a dragged size use the same few blocks again, but is wasted on a size that
// stays. So a buffer gets it only when one of about its size was freed before.
template <class Block>
uint64_t block_size(uint64_t bytes, const std::multimap<uint64_t, Block>& idle) {
  const uint64_t roomy = size_class(bytes);
  const auto idle_between = [&](uint64_t least, uint64_t most) -> uint64_t {
    const auto found = idle.lower_bound(least);
    return found != idle.end() && found->first <= most ? found->first : 0;
  };
  if (const uint64_t fitting = idle_between(bytes, roomy)) return fitting;
  if (idle_between(bytes / 2, roomy + bytes) != 0) return roomy;
  return round_up(bytes, driver_unit);
}

}  // namespace heddle::device::cuda
