// The sizes that the cuda device's pool asks of the driver, with no driver.
#include "device/cuda/block_size.hpp"

#include <doctest/doctest.h>

using heddle::device::cuda::block_size;

namespace {

using Idle = std::multimap<uint64_t, int>;
constexpr uint64_t row = uint64_t{1920} * 16;

// As in an edit, each size is allocated while the one before it is still in use.
int allocations_in_drag(int from_rows, int to_rows) {
  Idle idle;
  int allocations = 0;
  uint64_t held = 0;
  for (int rows = from_rows; rows != to_rows; rows += to_rows > from_rows ? 1 : -1) {
    const uint64_t bytes = static_cast<uint64_t>(rows) * row;
    const uint64_t size = block_size(bytes, idle);
    REQUIRE(size >= bytes);
    REQUIRE(size <= bytes + bytes / 8);
    if (idle.extract(size).empty()) ++allocations;
    if (held != 0) idle.emplace(held, 0);
    held = size;
  }
  return allocations;
}

}  // namespace

TEST_CASE("a buffer whose size stays gets no room to spare") {
  CHECK(block_size(0, Idle{}) == 512);
  CHECK(block_size(3072, Idle{}) == 3072);
  CHECK(block_size(144'000, Idle{}) == 144'384);
  CHECK(block_size(1080 * row, Idle{}) == 1080 * row);
  CHECK(block_size(1080 * row + 4, Idle{}) == 1080 * row + 512);
  CHECK(block_size(1080 * row, Idle{{4096, 0}, {4320 * row, 0}}) == 1080 * row);
}

TEST_CASE("a freed block serves a buffer that nearly fills it") {
  CHECK(block_size(1080 * row, Idle{{1080 * row, 0}}) == 1080 * row);
  CHECK(block_size(1070 * row, Idle{{1080 * row, 0}}) == 1080 * row);
}

TEST_CASE("a size dragged to its double, or its half, allocates about twice for each class") {
  CHECK(allocations_in_drag(1000, 2000) <= 2 * 9 + 2);
  CHECK(allocations_in_drag(2000, 1000) <= 2 * 9 + 2);
  CHECK(allocations_in_drag(16, 32) <= 2 * 9 + 2);
}
