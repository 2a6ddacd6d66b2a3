// A target defines `try_input`. It may refuse anything, but only in its parser's own way.
#pragma once

#include <cstdint>
#include <string>

void try_input(const std::string& input);

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

#define HEDDLE_FUZZ_TARGET(input)                                           \
  extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) { \
    try_input({data, data + size});                                         \
    return 0;                                                               \
  }                                                                         \
  void try_input(const std::string&(input))
