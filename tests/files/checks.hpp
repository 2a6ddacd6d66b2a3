#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "core/array.hpp"
#include "core/error.hpp"

namespace heddle::test {

template <class T>
std::vector<T> items(const Array& array) {
  std::vector<T> list(array.bytes.size() / sizeof(T));
  std::memcpy(list.data(), array.bytes.data(), array.bytes.size());
  return list;
}

template <class Work>
bool fails_with(const std::string& words, Work work) {
  try {
    work();
  } catch (const Error& error) {
    return std::string(error.what()).find(words) != std::string::npos;
  }
  return false;
}

}  // namespace heddle::test
