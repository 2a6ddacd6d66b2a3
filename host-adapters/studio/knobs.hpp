// A patch's knobs, as they are spelled: 5.0 respelled as 5 would be a knob of another type.
#pragma once

#include <map>
#include <string>

namespace heddle::studio {

using Knobs = std::map<std::string, std::string>;  // JSON, by name

Knobs knobs_of(const std::string& patch);

}  // namespace heddle::studio
