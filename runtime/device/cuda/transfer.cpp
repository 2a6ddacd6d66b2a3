#include "device/cuda/transfer.hpp"

#include <cstring>

namespace heddle::device::cuda {
namespace {

CUdeviceptr address_at(const BoundStep& bound, size_t at) {
  CUdeviceptr address = 0;
  std::memcpy(&address, &bound.arguments[at], sizeof address);
  return address;
}

}  // namespace

CUDA_MEMCPY3D copy_parameters(const plan::Step& step, const BoundStep& bound) {
  const plan::Transfer& range = step.transfer;
  CUDA_MEMCPY3D copy{};
  copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.srcDevice = address_at(bound, plan::Transfer::source_at);
  copy.dstDevice = address_at(bound, 0);
  copy.WidthInBytes = range.width;
  copy.Height = range.height;
  copy.Depth = range.depth;
  if (range.height == 1 && range.depth == 1) return copy;
  copy.srcPitch = range.source.row;
  copy.srcHeight = range.source.slice / range.source.row;
  copy.dstPitch = range.target.row;
  copy.dstHeight = range.target.slice / range.target.row;
  return copy;
}

CUDA_MEMSET_NODE_PARAMS fill_parameters(const plan::Step& step, const BoundStep& bound) {
  const plan::Transfer& range = step.transfer;
  const uint32_t pattern = range.pattern & (UINT32_MAX >> (32 - 8 * range.pattern_size));
  return {
      address_at(bound, 0), 0, pattern, range.pattern_size, range.width / range.pattern_size, 1};
}

}  // namespace heddle::device::cuda
