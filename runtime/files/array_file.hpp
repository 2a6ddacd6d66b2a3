// Arrays in .npy, PNG and JPEG files.
#pragma once

#include "core/array.hpp"
#include "core/disk.hpp"

namespace heddle {

// The format is told from the contents. `wanted` is the type of the input that the file feeds, or
// no type. An image is delivered in it; a .npy file keeps its own type, for the engine to convert.
// What the user should know, such as a dropped alpha channel, is added to `notes`.
Array read_array(const fs::path& path, Type wanted, std::vector<std::string>& notes);

// The format is told from the name's ending.
void write_array(const fs::path& path, const Layout& layout, const void* data);

}  // namespace heddle
