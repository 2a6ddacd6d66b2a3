#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "cub/primitives.hpp"

namespace heddle::plugins {
namespace {

const char* text_of(cudaError_t error) {
  cudaGetLastError();  // Otherwise CUB would blame the next call as well.
  return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}

cudaStream_t stream_of(const Scratch& scratch) { return static_cast<cudaStream_t>(scratch.stream); }

struct RowOf {
  uint32_t length;
  __host__ __device__ uint32_t operator()(uint32_t index) const { return index / length; }
};

}  // namespace

template <class Key>
const char* sort_pairs(Scratch& scratch, const Key* keys, Key* sorted_keys, const uint32_t* values,
                       uint32_t* sorted_values, int size, int bits) {
  return text_of(cub::DeviceRadixSort::SortPairs(scratch.memory, scratch.bytes, keys, sorted_keys,
                                                 values, sorted_values, size, 0, bits,
                                                 stream_of(scratch)));
}

template <class T>
const char* scan_rows(Scratch& scratch, const T* x, T* out, int size, int length, ScanOp op) {
  const auto rows = thrust::make_transform_iterator(thrust::counting_iterator<uint32_t>(0),
                                                    RowOf{static_cast<uint32_t>(length)});
  return text_of(cub::DeviceScan::InclusiveScanByKey(scratch.memory, scratch.bytes, rows, x, out,
                                                     Combine{op}, size, cuda::std::equal_to<>(),
                                                     stream_of(scratch)));
}

const char* count_numbers(Scratch& scratch, const int32_t* x, uint32_t* counts, int size,
                          int bins) {
  return text_of(cub::DeviceHistogram::HistogramEven(scratch.memory, scratch.bytes, x, counts,
                                                     bins + 1, 0, bins, size, stream_of(scratch)));
}

template const char* sort_pairs(Scratch&, const uint32_t*, uint32_t*, const uint32_t*, uint32_t*,
                                int, int);
template const char* sort_pairs(Scratch&, const uint64_t*, uint64_t*, const uint32_t*, uint32_t*,
                                int, int);
template const char* scan_rows(Scratch&, const uint64_t*, uint64_t*, int, int, ScanOp);
template const char* scan_rows(Scratch&, const float*, float*, int, int, ScanOp);
template const char* scan_rows(Scratch&, const double*, double*, int, int, ScanOp);

}  // namespace heddle::plugins
