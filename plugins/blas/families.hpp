// Each family of blocks has a file of its own.
#pragma once

#include <heddle/plugin.hpp>

namespace heddle::plugins {

void add_products(Plugin& plugin);
void add_vectors(Plugin& plugin);

}  // namespace heddle::plugins
