// A third party's plugin, which the tests put beside a document.
#include <heddle/plugin.hpp>

HEDDLE_PLUGIN("dropped", "1.0.0", plugin) {
  plugin.block("dropped.halve", "Halves a signal.")
      .input("x", "The signal.")
      .map("out = x * 0.5f;");
}
