// The device that this run of a test program is for.
#pragma once

namespace heddle::test {

// HEDDLE_TEST_DEVICE, or "cpu".
const char* device();

// Asks the driver itself, so that a fault in Heddle's own probe cannot turn tests into skips.
bool has_gpu();

}  // namespace heddle::test
