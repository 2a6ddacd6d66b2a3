// The frame of every generated kernel: a domain, cut into chunks of a few elements for each thread.
// plan/map_step.cpp writes the structs that are read here. Follows the prelude.

#define HD_INLINE __attribute__((always_inline))
#ifdef __CUDA_ARCH__
#define HD_UNROLL _Pragma("unroll")
#define HD_SHARED __shared__
#define HD_FOR_EACH(number, count)                                                      \
  _Pragma("unroll 1") for (Index number = Index(blockIdx.x) * 256 + Index(threadIdx.x); \
                           number < (count); number += Index(gridDim.x) * 256)
#define HD_KERNEL(threads)                              \
  extern "C" __global__ void __launch_bounds__(threads) \
      heddle_map(const __grid_constant__ Arguments a)
#ifndef HD_NO_GRAPH
extern "C" __device__ void cudaGraphSetConditional(unsigned long long handle, unsigned value);
#endif
#else
#define HD_UNROLL
#define HD_SHARED
#define HD_FOR_EACH(number, count) for (Index number = 0; number < (count); ++number)
#ifdef _WIN32
#define HD_KERNEL(threads) extern "C" __declspec(dllexport) void heddle_map(const Arguments& a)
#else
#define HD_KERNEL(threads) extern "C" void heddle_map(const Arguments& a)
#endif
#endif

namespace hd {

HD_FN void sync_block() {
#ifdef __CUDA_ARCH__
  __syncthreads();
#endif
}

// With no graph, a region's handle is the address of a word that the host reads.
HD_FN void steer(u64 handle, i64 body) {
  if (handle == ~0ULL) return;
#if defined(__CUDA_ARCH__) && !defined(HD_NO_GRAPH)
  cudaGraphSetConditional(handle, u32(body));
#else
  *reinterpret_cast<u32*>(handle) = u32(body);
#endif
}

// The word is host memory, which only trouble pays to reach. The host clears it.
HD_FN void raise(i64* word, i64 value) {
  if (value != 0) *static_cast<volatile i64*>(word) = value;
}

HD_FN i64 count_up(i64* counter) {
#ifdef __CUDA_ARCH__
  return i64(atomicAdd(reinterpret_cast<u64*>(counter), 1ULL)) + 1;
#else
  return ++*counter;
#endif
}

struct Axis {
  i64 extent;
  u32 multiplier, shift;

  HD_FN i64 divide(i64 number) const { return number / extent; }
  HD_FN i32 divide(i32 number) const {
    return i32((u32(u64(u32(number)) * multiplier >> 32) + u32(number)) >> shift);
  }
};

template <int Rank>
struct Domain {
  i64 elements_in_row;  // A row is one step along axis 0, which may be counted.
  i64 chunks_in_row;
  Axis chunks_in_line;  // A line runs along the last axis.
  Axis axes[Rank];
};

template <class T, int Width>
struct alignas(Width * sizeof(T) % 16 == 0  ? 16
               : Width * sizeof(T) % 8 == 0 ? 8
               : Width * sizeof(T) % 4 == 0 ? 4
                                            : alignof(T)) Pack {
  T items[Width];
};

// The element k places after `start`, as seen from a shape that broadcasts into the domain.
template <int Own, int Stretched, int Rank, class Index>
HD_FN Element<Own, Index> seen_from(const Element<Rank, Index>& start, int k) {
  Element<Own, Index> own{};
  HD_UNROLL
  for (int axis = 0; axis < Own; ++axis) {
    const int outer = axis + Rank - Own;
    const bool stretched = (Stretched >> axis & 1) != 0;
    own.extents_[axis] = stretched ? 1 : start.extents_[outer];
    own.coordinates_[axis] =
        stretched ? 0 : start.coordinates_[outer] + (outer == Rank - 1 ? k : 0);
    own.index_ = own.index_ * own.extents_[axis] + own.coordinates_[axis];
  }
  if (Own == Rank && Stretched == 0) own.index_ = start.index_ + k;
  return own;
}

template <int Rank, int Width, bool ByRows, class Index>
struct Chunk {
  Element<Rank, Index> start;
  int valid;  // The elements past these repeat the first, and are not stored.

  static HD_FN Index count(const Domain<Rank>& domain, i64 rows) {
    return ByRows ? Index(rows) * Index(domain.chunks_in_row)
                  : (Index(rows) * Index(domain.elements_in_row) + Width - 1) / Width;
  }

  // The divisions vanish from a kernel that asks for no coordinates.
  HD_FN Chunk(const Domain<Rank>& domain, i64 rows, Index number) {
    Index rest = number * Width;
    Index left = Index(rows) * Index(domain.elements_in_row) - rest;
    start.index_ = rest;
    if constexpr (ByRows) {
      rest = domain.chunks_in_line.divide(number);
      const Index x = (number - rest * Index(domain.chunks_in_line.extent)) * Width;
      left = Index(domain.axes[Rank - 1].extent) - x;
      start.index_ = rest * Index(domain.axes[Rank - 1].extent) + x;
      start.coordinates_[Rank - 1] = x;
    }
    HD_UNROLL
    for (int axis = Rank - 1; axis >= 0; --axis) {
      start.extents_[axis] = Index(domain.axes[axis].extent);
      if (ByRows && axis == Rank - 1) continue;
      const Index above = axis > 0 ? domain.axes[axis].divide(rest) : 0;
      start.coordinates_[axis] = rest - above * start.extents_[axis];
      rest = above;
    }
    valid = Width == 1 || left > Width ? Width : int(left);
  }

  // Whether whole packs can be moved. `addresses` is all the buffers' addresses, or-ed.
  HD_FN bool is_fast(u64 addresses) const {
    return addresses % 16 == 0 &&
           (Width == 1 || (ByRows ? start.extents_[Rank - 1] % Width == 0 : valid == Width));
  }

  template <int Own = Rank, int Stretched = 0>
  HD_FN Element<Own, Index> element(int k) const {
    return seen_from<Own, Stretched>(start, k);
  }

  template <bool Fast, class T>
  HD_FN void load(Pack<T, Width>& pack, const T* data) const {
    if constexpr (Fast) {
      pack = *reinterpret_cast<const Pack<T, Width>*>(data + start.index_);
    } else {
      HD_UNROLL
      for (int k = 0; k < Width; ++k) pack.items[k] = data[start.index_ + (k < valid ? k : 0)];
    }
  }

  template <bool Fast, int Own, int Stretched, class T>
  HD_FN void load_stretched(Pack<T, Width>& pack, const T* data) const {
    HD_UNROLL
    for (int k = 0; k < Width; ++k)
      pack.items[k] = data[element<Own, Stretched>(Fast || k < valid ? k : 0).index_];
  }

  template <bool Fast, class T>
  HD_FN void store(const Pack<T, Width>& pack, T* data) const {
    if constexpr (Fast) {
      *reinterpret_cast<Pack<T, Width>*>(data + start.index_) = pack;
    } else {
      HD_UNROLL
      for (int k = 0; k < Width; ++k) {
        if (k < valid) data[start.index_ + k] = pack.items[k];
      }
    }
  }
};

template <class Index, class Work>
HD_FN void for_each_chunk(Index count, Work work) {
  HD_FOR_EACH(number, count) work(number);
}

// `rows` is the count of a counted buffer, or else negative.
template <class Object, int Rank, class T>
HD_FN Object open(T* data, const i64 (&extents)[Rank], i64 rows) {
  Object object{};
  HD_UNROLL
  for (int axis = 0; axis < Rank; ++axis)
    object.extents_[axis] = axis == 0 && rows >= 0 ? rows : extents[axis];
  object.data_ = data;
  return object;
}

template <class Object, class T>
HD_FN Object open(T* data) {
  Object object{};
  object.data_ = data;
  return object;
}

}  // namespace hd
