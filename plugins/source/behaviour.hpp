// What a kernel's code, with the macros and functions that it uses, tells of how to launch it.
#pragma once

#include "declarations.hpp"
#include "preprocess.hpp"

namespace heddle::source {

// Fills in what `spec` leaves unstated. Gives whether the code uses dynamic shared memory.
bool learn_from_code(const Function& kernel, const Unit& unit, const Declarations& declarations,
                     kernels::KernelSpec& spec);

}  // namespace heddle::source
