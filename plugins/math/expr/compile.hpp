// The language of math.expr, as docs/expressions.md describes it.
#pragma once

#include "math/program.hpp"

namespace heddle::math {

struct ExprInput {
  std::string_view name;
  Promotable type;
  size_t rank = 0;
};

// Any text gives either a program or a BlockError with a line and a column.
Program compile(std::string_view code, std::span<const ExprInput> inputs,
                std::span<const std::string> outputs);

}  // namespace heddle::math
