// Makes a capture step of a function that calls one of CUB's primitives.
#pragma once

#include <heddle/plugin.hpp>

#include "cub/primitives.hpp"

namespace heddle::plugins {

template <const char* (*Send)(const Call&, Scratch&)>
class CubRecorder {
 public:
  explicit CubRecorder(const Call& call) {
    Scratch scratch;
    send(call, scratch);
    call.need_workspace(std::max<size_t>(scratch.bytes, 1));
  }

  void record(const Call& call) const {
    Scratch scratch{call.workspace(), call.workspace_size(), call.stream()};
    send(call, scratch);
  }

 private:
  static void send(const Call& call, Scratch& scratch) {
    if (const char* error = Send(call, scratch)) throw BlockError(std::string("CUB: ") + error);
  }
};

inline int size_of(const Call& call) { return static_cast<int>(call.layout(0).shape.elements()); }

inline void check_size(const char* port, const Value& x) {
  if (x.shape().elements() > std::numeric_limits<int32_t>::max() / x.type().lanes())
    throw BlockError(port, "has 2^31 numbers or more, which this block does not take. Split it");
}

}  // namespace heddle::plugins
