// Finds inputs that a block accepts, for a block that has no case.
#pragma once

#include "trial.hpp"

namespace heddle::harness {

// Fills in the outputs, which may depend on the settings and inputs. Throws a Refusal.
void describe_outputs(Trial& planner, Example& example);

// Throws the Refusal of the likeliest inputs if the block takes none of those tried.
Example guess_example(Trial& planner, const std::string& type, const Json& description);

}  // namespace heddle::harness
