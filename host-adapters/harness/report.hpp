// Findings as text, JSON and JUnit's XML.
#pragma once

#include "finding.hpp"

namespace heddle::harness {

// The findings of one check: a line for all that passed, and one for each other message.
std::string check_text(const std::vector<Finding>& findings, bool verbose);
// What `check_text` leaves out unless it is verbose: a line for each reason to skip.
std::string skipped_text(const std::vector<Finding>& findings);
// "24 pass, 3 skip"
std::string tally_text(const std::vector<Finding>& findings);

std::string json_report(const Job& job, const std::vector<Finding>& findings);
// A warning is a failure only if `strict`.
std::string junit_report(const Job& job, const std::vector<Finding>& findings, bool strict);

}  // namespace heddle::harness
