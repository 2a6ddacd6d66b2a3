#include <heddle/plugin.hpp>

void add_reverse(heddle::Plugin& plugin);  // @kernel
void add_norm(heddle::Plugin& plugin);     // @capture

HEDDLE_PLUGIN("example", "0.1.0", plugin) {
  // A map is a function of one element. The engine fuses it with the maps around it.
  plugin.block("example.gain", "Scales a signal, and adds an offset.")
      .input("x", "The signal.")
      .input("gain", "The factor.", "2")
      .input("offset", "What is added afterwards.", "0")
      .map("out = x * gain + offset;");
  add_reverse(plugin);  // @kernel
  add_norm(plugin);     // @capture
}
