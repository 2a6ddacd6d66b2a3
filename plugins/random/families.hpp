// Each family of blocks has a file of its own.
#pragma once

#include <heddle/plugin.hpp>

namespace heddle::plugins {

void add_distributions(Plugin& plugin);
void add_noise(Plugin& plugin);

}  // namespace heddle::plugins
