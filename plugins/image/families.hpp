// Each family of blocks has a file of its own.
#pragma once

#include <heddle/plugin.hpp>

namespace heddle::plugins {

void add_conversions(Plugin& plugin);
void add_drawing(Plugin& plugin);
void add_sampling(Plugin& plugin);

}  // namespace heddle::plugins
