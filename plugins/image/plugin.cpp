#include "image/families.hpp"

HEDDLE_PLUGIN("image", HEDDLE_VERSION, plugin) {
  using namespace heddle::plugins;
  add_conversions(plugin);
  add_drawing(plugin);
  add_sampling(plugin);
}
