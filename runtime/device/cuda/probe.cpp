#include "device/cuda/context.hpp"
#include "device/device.hpp"

namespace heddle::device {

Json probe_cuda() {
  const cuda::Driver driver;
  int count = 0;
  driver.check(driver.cuDeviceGetCount(&count));
  if (count == 0) throw Error("the NVIDIA driver sees no GPU", HEDDLE_NO_DEVICE);
  Json cards = Json::array();
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    const cuda::Card card(driver, ordinal);
    cards.push(Json::object({{"id", "cuda:" + std::to_string(ordinal)},
                             {"name", card.name},
                             {"compute_capability", std::to_string(card.capability / 10) + "." +
                                                        std::to_string(card.capability % 10)},
                             {"supported", card.capability >= cuda::Card::oldest_capability},
                             {"memory_bytes", card.memory_bytes},
                             {"multiprocessors", card.multiprocessors},
                             {"warp_size", card.warp_size},
                             {"max_threads_per_block", card.max_threads_per_block},
                             {"max_block", Json::array_of(card.max_block)},
                             {"max_grid", Json::array_of(card.max_grid)},
                             {"max_shared_bytes", card.max_shared_bytes},
                             {"cooperative_launch", card.cooperative_launch},
                             {"cluster_launch", card.cluster_launch},
                             {"concurrent_kernels", card.concurrent_kernels},
                             {"copy_engines", card.copy_engines}}));
  }
  return Json::object(
      {{"driver", driver.version()}, {"nvrtc", jit::nvrtc_version()}, {"devices", cards}});
}

}  // namespace heddle::device
