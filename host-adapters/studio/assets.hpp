// The page's files. They are read once, so that no request ever names a path on the disk.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace heddle::studio {

struct Asset {
  const char* content_type;
  std::string bytes;
};

// By the name in a request.
using Assets = std::map<std::string, Asset>;

// Throws if this build has no page.
Assets load_assets();

std::optional<std::string> read_file(const std::filesystem::path& path);

}  // namespace heddle::studio
