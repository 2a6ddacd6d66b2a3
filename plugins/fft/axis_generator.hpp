// Generators along one axis, whose length comes from `n` or from an axis of `like`.
#pragma once

#include "common/checks.hpp"

namespace heddle::plugins {

inline Block& axis_generator(Plugin& plugin, std::string id, std::string help) {
  return plugin.block(std::move(id), std::move(help))
      .input(Port("n", "The signal's length. Known while planning.").type(types::i64).optional())
      .input(Port("like", "The signal, in place of `n`. The result broadcasts along its `axis`.")
                 .optional())
      .setting(Setting("axis", HEDDLE_SETTING_INTEGER, "The axis of `like`.").fallback("-1"));
}

// The length, and then a 1 for each later axis of `like`.
inline Shape axis_shape(const Planner& planner) {
  const Value like = planner.input("like");
  if (static_cast<bool>(like) == static_cast<bool>(planner.input("n")))
    throw BlockError("n", R"(give one of "n" and "like")");
  if (!like) {
    const auto length = known_number<int64_t>(planner, "n");
    if (length < 0) throw BlockError("n", "cannot be negative");
    return {length};
  }
  const size_t axis = axis_of(planner.setting("axis"), like.shape());
  if (axis == 0 && like.counted()) throw BlockError("like", "a counted axis has no fixed length");
  Shape shape = {like.shape()[axis]};
  while (axis + shape.rank() < like.rank()) shape.push_back(1);
  return shape;
}

}  // namespace heddle::plugins
