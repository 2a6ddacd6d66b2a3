// An output in one line.
#pragma once

#include <heddle/heddle.hpp>

namespace heddle::cli {

// Its numbers if they are few, and otherwise their range and mean.
std::string summary_of(const host::Data& data);

}  // namespace heddle::cli
