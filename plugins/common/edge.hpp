// The setting that says what a block reads outside a buffer.
#pragma once

#include <heddle/plugin.hpp>

namespace heddle::plugins {

inline Setting edge_setting() {
  return Setting("edge", HEDDLE_SETTING_TEXT,
                 "What is read outside the buffer: the nearest element, the other side, or zero.")
      .choices({"clamp", "wrap", "zero"});
}

inline Edge edge_of(const Context& block) {
  const std::string_view edge = block.setting("edge").text();
  return edge == "wrap" ? Edge::Wrap : edge == "zero" ? Edge::Zero : Edge::Clamp;
}

}  // namespace heddle::plugins
