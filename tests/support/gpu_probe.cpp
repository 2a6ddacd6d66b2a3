#include <dlfcn.h>

#include "support/device.hpp"

bool heddle::test::has_gpu() {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  if (driver == nullptr) return false;
  const auto start = reinterpret_cast<int (*)(unsigned)>(dlsym(driver, "cuInit"));
  const auto count_cards = reinterpret_cast<int (*)(int*)>(dlsym(driver, "cuDeviceGetCount"));
  int cards = 0;
  return start != nullptr && count_cards != nullptr && start(0) == 0 && count_cards(&cards) == 0 &&
         cards > 0;
}
