// Patches of f32 made from a seed. They use only operations on which the devices agree exactly.
#pragma once

#include <string>
#include <vector>

namespace heddle::test {

struct RandomPatch {
  std::string text;
  std::vector<std::string> outputs;
};

// It has the knobs `gain` (f32) and `passes` (i32, 0 to 3).
RandomPatch random_patch(unsigned seed);

}  // namespace heddle::test
