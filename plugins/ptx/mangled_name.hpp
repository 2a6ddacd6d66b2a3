// What the mangled name of a C++ or Numba kernel says about it.
#pragma once

#include <heddle/sdk/type.hpp>
#include <vector>

namespace heddle::ptx {

struct MangledArgument {
  Type type;
  bool pointer = false;
  std::optional<size_t> numba_rank;
  bool fortran_order = false;
};

struct MangledName {
  std::string name;  // as its author wrote it, without namespaces
  // Empty unless every one is a number, a vector, a pointer to one, or a Numba array.
  std::optional<std::vector<MangledArgument>> arguments;
};

MangledName demangle(std::string_view symbol);

}  // namespace heddle::ptx
