#include "random/families.hpp"

HEDDLE_PLUGIN("random", HEDDLE_VERSION, plugin) {
  using namespace heddle::plugins;
  add_distributions(plugin);
  add_noise(plugin);
}
