#include "math/blocks.hpp"

HEDDLE_PLUGIN("math", HEDDLE_VERSION, plugin) {
  heddle::math::add_function_blocks(plugin);
  heddle::math::add_vector_blocks(plugin);
  heddle::math::add_expr_block(plugin);
}
