// A per-element function's unit as the source of a map step, which has no headers and must compile
// on the cpu device too.
#pragma once

#include "declarations.hpp"
#include "preprocess.hpp"

namespace heddle::source {

std::string map_source(const Unit& unit, const Declarations& declarations);

}  // namespace heddle::source
