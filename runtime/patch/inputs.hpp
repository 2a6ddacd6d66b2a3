// An entry under a patch's "inputs".
#pragma once

#include <optional>

#include "patch/literal.hpp"

namespace heddle {

struct InputSpec {
  Type type;  // A buffer with none takes the type of its data.
  std::optional<Scalar> knob;
  std::optional<Shape> shape;
  std::optional<int64_t> capacity;
  std::string file;

  // What planning assumes until data is bound. Empty if the patch does not say enough.
  std::optional<Layout> assumed_layout() const;
};

// Throws.
InputSpec parse_input(const Json& json);

}  // namespace heddle
