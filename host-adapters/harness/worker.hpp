// Runs checks in this process.
#pragma once

#include <functional>

#include "finding.hpp"

namespace heddle::harness {

// In the place of a check's name: asks the runtime to load the file. It reports each block type as
// a finding that passes, or else why there are none.
constexpr const char* listing = "library.load";

using Report = std::function<void(const Finding&)>;

// Reports one finding for each block, in order. It stops early if the GPU is lost to this process.
void run_check(const Job& job, const std::string& check, const std::vector<std::string>& blocks,
               const Report& report);

// One line.
std::string to_json(const Finding& finding);
Finding finding_from(const Json& json);

}  // namespace heddle::harness
