// The parts of the math plugin that meet the planner.
#pragma once

#include <heddle/plugin.hpp>

#include "math/program.hpp"

namespace heddle::math {

// Each sets the block's outputs. `inputs` are what the program's input indices refer to.
void emit(const Planner& planner, const Program& program, std::span<const Value> inputs,
          Edge edge = Edge::Clamp);
// Throws Stop{HEDDLE_NOT_FOUND} if the result can be known only on the device.
void fold(const Planner& planner, const Program& program, std::span<const Value> inputs);

// What Op::Extent gives for a buffer that is not counted.
int64_t extent_of(const Shape& shape, std::string_view member);

void add_function_blocks(Plugin& plugin);
void add_vector_blocks(Plugin& plugin);
void add_expr_block(Plugin& plugin);

}  // namespace heddle::math
