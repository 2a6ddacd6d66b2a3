// CUB's algorithms for a few types, since each costs seconds to compile. Maps bring other types to
// these. Each gives an error's text, or null.
#pragma once

#include <cstddef>
#include <cstdint>

namespace heddle::plugins {

// With no memory, a primitive only sets `bytes` to what it needs.
struct Scratch {
  void* memory = nullptr;
  size_t bytes = 0;
  void* stream = nullptr;
};

enum class ScanOp : int32_t { Sum, Product, Min, Max };

#ifdef __CUDACC__
#define HEDDLE_ON_BOTH __host__ __device__
#else
#define HEDDLE_ON_BOTH
#endif

// Integers come as u64, so that they wrap. NaN wins a minimum or a maximum.
struct Combine {
  ScanOp op;

  template <class T>
  HEDDLE_ON_BOTH T operator()(T a, T b) const {
    if (op == ScanOp::Sum) return a + b;
    if (op == ScanOp::Product) return a * b;
    const bool ordered = a < b || b <= a;
    if (!ordered) return a + b;
    return (op == ScanOp::Min) == (a < b) ? a : b;
  }
};

// Stable, by the lowest `bits`. Key is uint32_t or uint64_t.
template <class Key>
const char* sort_pairs(Scratch& scratch, const Key* keys, Key* sorted_keys, const uint32_t* values,
                       uint32_t* sorted_values, int size, int bits);

// Inclusive, and starting again after each `length` elements. T is uint64_t, float or double.
template <class T>
const char* scan_rows(Scratch& scratch, const T* x, T* out, int size, int length, ScanOp op);

// How often each number from 0 to bins - 1 occurs.
const char* count_numbers(Scratch& scratch, const int32_t* x, uint32_t* counts, int size, int bins);

}  // namespace heddle::plugins
