#include <cstdio>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "target.hpp"

int main(int count, char** words) {
  int inputs = 0;
  for (const auto& file : std::filesystem::directory_iterator(count > 1 ? words[1] : ".")) {
    std::fprintf(stderr, "%s\n", file.path().string().c_str());
    try_input((std::ostringstream() << std::ifstream(file.path(), std::ios::binary).rdbuf()).str());
    ++inputs;
  }
  return inputs > 0 ? 0 : 1;
}
