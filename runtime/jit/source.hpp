// The source of a fused kernel. One text serves NVRTC and the host's compiler.
#pragma once

#include "plan/code.hpp"

namespace heddle::jit {

constexpr const char* map_entry = "heddle_map";

// Function k's declarations count their lines in the file "declarations<k>", its body in "body<k>".
std::string map_source(const plan::MapCode& code);

}  // namespace heddle::jit
