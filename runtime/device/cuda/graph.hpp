// A program as one CUDA graph.
#pragma once

#include "device/cuda/context.hpp"
#include "device/device.hpp"

namespace heddle::device::cuda {

// Its capture steps must have been recorded.
std::unique_ptr<Graph> make_graph(ContextPtr context, Handle<CUstream> stream, Program& program);

}  // namespace heddle::device::cuda
