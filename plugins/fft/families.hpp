// Each family of blocks has a file of its own.
#pragma once

#include <heddle/plugin.hpp>

namespace heddle::plugins {

void add_convolve(Plugin& plugin);
void add_frequencies(Plugin& plugin);
void add_transforms(Plugin& plugin);
void add_windows(Plugin& plugin);

}  // namespace heddle::plugins
