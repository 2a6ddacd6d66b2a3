#include "core/cuda_library.hpp"

#include "core/error.hpp"
#include "core/platform.hpp"

namespace heddle {
namespace {

std::vector<fs::path> toolkits() {
  std::vector<fs::path> roots;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
    const std::string value = platform::environment(variable);
    if (!value.empty()) roots.push_back(to_path(value));
  }
  roots.push_back(to_path(HEDDLE_BUILD_TOOLKIT));
  roots.emplace_back("/usr/local/cuda");
  return roots;
}

std::vector<fs::path> candidates(const fs::path& name) {
  const std::string only = platform::environment("HEDDLE_CUDA_LIBRARY_DIR");
  if (!only.empty()) return {fs::absolute(to_path(only)) / name};
  std::vector<fs::path> paths = {name};
  for (const fs::path& root : toolkits()) {
    for (const char* folder : {"lib64", "lib", "bin/x64", "bin"})
      paths.push_back(root / folder / name);
  }
  return paths;
}

}  // namespace

SharedLibrary open_cuda_library(const std::string& name) {
  std::string reason = "it was not found";
  for (const fs::path& path : candidates(to_path(name))) {
    std::error_code ignored;
    if (path.has_parent_path() && !fs::exists(path, ignored)) continue;
    try {
      return SharedLibrary(path, true);
    } catch (const Error& error) {
      if (path.has_parent_path()) reason = error.what();
    }
  }
  throw Error("cannot load " + name + ": " + reason, HEDDLE_NOT_FOUND);
}

std::vector<fs::path> cuda_include_folders() {
  for (const fs::path& root : toolkits()) {
    for (const char* folder :
         {"include", "targets/x86_64-linux/include", "targets/sbsa-linux/include"}) {
      std::error_code ignored;
      if (fs::exists(root / folder / "cuda_fp16.h", ignored))
        return {root / folder, root / folder / "cccl"};
    }
  }
  return {};
}

}  // namespace heddle
