// Finds an element of another buffer from this element's position, with no extent in the source.
#pragma once

#include <heddle/plugin.hpp>

namespace heddle::plugins {

// The elements between neighbours along an axis.
inline int64_t stride_of(const Shape& shape, size_t axis) {
  return shape.slice(axis + 1, shape.rank()).elements();
}

// " + here.at(k) * stride<k>" for each axis k from `first` up to `last`.
inline std::string offset_source(size_t first, size_t last) {
  std::string source;
  for (size_t axis = first; axis < last; ++axis) {
    const std::string number = std::to_string(axis);
    source.append(" + here.at(").append(number).append(") * stride").append(number);
  }
  return source;
}

inline void bind_stride(const Planner& planner, Map& step, size_t axis, int64_t stride) {
  step.in("stride" + std::to_string(axis), planner.constant(stride));
}

}  // namespace heddle::plugins
