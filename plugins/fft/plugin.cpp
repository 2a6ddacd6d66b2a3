#include "fft/families.hpp"

HEDDLE_PLUGIN("fft", HEDDLE_VERSION, plugin) {
  using namespace heddle::plugins;
  add_convolve(plugin);
  add_frequencies(plugin);
  add_transforms(plugin);
  add_windows(plugin);
}
