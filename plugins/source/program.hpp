// The source of one block: its file or its `code`, with its headers.
#pragma once

#include <heddle/sdk/context.hpp>

#include "preprocess.hpp"
#include "signature.hpp"

namespace heddle::source {

struct Program {
  Unit unit;
  Declarations declarations;
};

// What only the text decides is kept between plans.
std::shared_ptr<const Program> read_program(const Context& context);

}  // namespace heddle::source
