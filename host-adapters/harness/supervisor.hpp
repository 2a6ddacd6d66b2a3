// Runs checks in child processes, so that a crash or a hang is a finding.
#pragma once

#include "finding.hpp"

namespace heddle::harness {

// One finding for each block. `seconds` is the time limit of each. A child that dies is followed by
// another, for the blocks that remain.
std::vector<Finding> supervise(const Job& job, const std::string& check,
                               const std::vector<std::string>& blocks, double seconds);

// The child's side: does the order in `folder`, and leaves the findings there.
void serve(const std::string& folder);

}  // namespace heddle::harness
