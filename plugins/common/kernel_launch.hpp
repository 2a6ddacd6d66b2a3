// The launch shape of a foreign kernel.
#pragma once

#include "kernel_sizes.hpp"

namespace heddle::kernels {

using Axes = std::array<uint64_t, 3>;

inline std::string axes_text(const Axes& axes) {
  return std::to_string(axes[0]) + " x " + std::to_string(axes[1]) + " x " +
         std::to_string(axes[2]);
}

struct Launch {
  std::optional<Axes> grid;  // in blocks; without it, `threads` counts
  Axes threads{};
  std::optional<Axes> block;
  std::optional<Axes> cluster;
  uint32_t shared_bytes = 0;
  uint32_t flags = 0;

  void apply_to(Kernel& kernel) const {
    const auto narrow = [](uint64_t number) { return static_cast<uint32_t>(number); };
    if (grid) {
      kernel.grid((*grid)[0], (*grid)[1], (*grid)[2]);
    } else {
      kernel.threads(threads[0], threads[1], threads[2]);
    }
    if (block) kernel.block(narrow((*block)[0]), narrow((*block)[1]), narrow((*block)[2]));
    if (cluster)
      kernel.cluster(narrow((*cluster)[0]), narrow((*cluster)[1]), narrow((*cluster)[2]));
    kernel.shared_bytes(shared_bytes).flag(flags);
  }
};

inline uint64_t bounded(KernelSizes& sizes, const Size& size, int64_t least, int64_t most) {
  const int64_t number = sizes.count_of(size);
  if (number >= least && number <= most) return static_cast<uint64_t>(number);
  throw size.origin.error("this must be from " + std::to_string(least) + " to " +
                          std::to_string(most) + ", and is " + std::to_string(number));
}

inline std::optional<Axes> axes_of(KernelSizes& sizes, const Sizes& given, int64_t least,
                                   int64_t most) {
  if (given.empty()) return std::nullopt;
  Axes axes = {1, 1, 1};
  for (size_t i = 0; i < given.size(); ++i) axes[i] = bounded(sizes, given[i], least, most);
  return axes;
}

// One for each element: of the first output if the kernel has a grid of several axes, and else of
// its count, or of the larger of its first input and output.
inline Axes default_threads(const KernelSpec& spec, KernelSizes& sizes) {
  const Parameter* first = sizes.first_buffer();
  if (first == nullptr) throw BlockError(R"(the kernel has no buffers: give "threads" or "grid")");
  const Parameter* output = spec.first([&](const Parameter& each) {
    if (!each.is_output() || spec.counter_of(each) != nullptr) return false;
    // What atomics gather into is smaller than what the threads go over.
    return each.zeroed_in_doubt
               ? sizes.shape_of(each).elements() >= sizes.shape_of(*first).elements()
               : !each.zeroed.value_or(false);
  });
  const Shape shape = sizes.shape_of(output != nullptr ? *output : *first);
  const auto wide = [](int64_t count) {
    return static_cast<uint64_t>(std::max<int64_t>(count, 0));
  };
  if (spec.grid_axes == 1) {
    const Parameter* count = spec.guessed(Guess::Count);
    return {wide(count != nullptr ? sizes.number_of(*count)
                                  : std::max(shape.elements(), sizes.shape_of(*first).elements())),
            1, 1};
  }
  if (shape.rank() > spec.grid_axes) {
    throw BlockError("the kernel's grid has " + std::to_string(spec.grid_axes) +
                     " axes, and the buffer is " + shape.text() + R"(: give "threads" or "grid")");
  }
  return {wide(shape.from_end(0)), wide(shape.from_end(1)), wide(shape.from_end(2))};
}

inline Launch launch_of(const KernelSpec& spec, KernelSizes& sizes) {
  Launch launch;
  launch.grid = axes_of(sizes, spec.grid, 0, INT64_MAX);
  if (!launch.grid) {
    launch.threads = spec.threads.empty() ? default_threads(spec, sizes)
                                          : *axes_of(sizes, spec.threads, 0, INT64_MAX);
  }
  // These bounds only keep the arithmetic safe. The engine knows the device's.
  launch.block = axes_of(sizes, spec.block, 1, 1 << 20);
  launch.cluster = axes_of(sizes, spec.cluster, 1, 1 << 20);
  if (spec.shared_bytes) {
    launch.shared_bytes = static_cast<uint32_t>(bounded(sizes, *spec.shared_bytes, 0, INT32_MAX));
  }
  if (spec.cooperative.value_or(false)) launch.flags |= HEDDLE_KERNEL_COOPERATIVE;
  if (!spec.repeatable.value_or(true)) launch.flags |= HEDDLE_STEP_UNREPEATABLE;
  return launch;
}

}  // namespace heddle::kernels
