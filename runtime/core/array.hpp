// An array in host memory.
#pragma once

#include <cstddef>
#include <cstring>
#include <heddle/sdk/shape.hpp>
#include <vector>

namespace heddle {

using Bytes = std::vector<std::byte>;

struct Array {
  Layout layout;
  Bytes bytes;

  bool operator==(const Array&) const = default;
};

}  // namespace heddle
