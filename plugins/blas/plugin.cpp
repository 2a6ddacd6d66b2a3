#include "blas/families.hpp"

HEDDLE_PLUGIN("blas", HEDDLE_VERSION, plugin) {
  using namespace heddle::plugins;
  add_products(plugin);
  add_vectors(plugin);
}
