// Each family of blocks has a file of its own.
#pragma once

#include <heddle/plugin.hpp>

namespace heddle::plugins {

void add_histogram(Plugin& plugin);
void add_scan(Plugin& plugin);
void add_sort(Plugin& plugin);

}  // namespace heddle::plugins
