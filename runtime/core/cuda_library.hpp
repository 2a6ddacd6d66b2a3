// Finding NVIDIA's libraries and headers at run time.
#pragma once

#include <vector>

#include "core/shared_library.hpp"

namespace heddle {

// Looks where the system does, and then in the toolkits that are known. If HEDDLE_CUDA_LIBRARY_DIR
// is set, it looks only there. These libraries are never unloaded: they keep threads and exit
// handlers. Throws HEDDLE_NOT_FOUND, naming the file.
SharedLibrary open_cuda_library(const std::string& name);

// Of the first known toolkit that has headers.
std::vector<fs::path> cuda_include_folders();

}  // namespace heddle
