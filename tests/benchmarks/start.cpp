// bench_start PATCH
// Prints the milliseconds from creating an engine until its first frame is done, in a process that
// has only created the CUDA context.
#include <dlfcn.h>

#include "timing.hpp"

using namespace heddle;
using namespace heddle::bench;

int main(int count, char** words) {
  return run_main([&] {
    void* driver = dlopen("libcuda.so.1", RTLD_NOW);
    void* context = nullptr;
    if (count != 2 || driver == nullptr ||
        reinterpret_cast<int (*)(unsigned)>(dlsym(driver, "cuInit"))(0) != 0 ||
        reinterpret_cast<int (*)(void**, int)>(dlsym(driver, "cuDevicePrimaryCtxRetain"))(&context,
                                                                                          0) != 0)
      throw std::runtime_error("usage: bench_start PATCH, on a machine with a GPU");
    const auto start = Clock::now();
    host::Engine engine;
    engine.load_file(words[1]);
    commit_and_wait(engine);
    engine.launch();
    engine.wait();
    std::printf("%f\n", microseconds_since(start) / 1e3);
  });
}
