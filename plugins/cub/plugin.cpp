// The array blocks that run on CUB. They are apart from the rest, which need no nvcc to build.
#include "cub/families.hpp"

HEDDLE_PLUGIN("cub", HEDDLE_VERSION, plugin) {
  using namespace heddle::plugins;
  add_histogram(plugin);
  add_scan(plugin);
  add_sort(plugin);
}
