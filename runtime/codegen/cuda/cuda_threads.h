// What the common code needs of the cuda device. Follows the prelude.

#define HD_INLINE __attribute__((always_inline))
#define HD_OUT_OF_LINE __device__ __noinline__ inline
#define HD_UNROLL _Pragma("unroll")
#define HD_ROLLED _Pragma("unroll 1")
#define HD_SHARED __shared__
#ifdef HD_QUICK
#define HD_CELLS(chunk) HD_ROLLED for (int k = 0; k < chunk.count(); ++k)
#else
#define HD_CELLS(chunk) HD_UNROLL for (int k = 0; k < chunk.count(); ++k)
#endif
#ifdef HD_RESIDENT
// Left to itself, ptxas saves registers for more blocks, and each pass waits on loads in turn.
#define HD_BOUNDS(threads) __launch_bounds__(threads, 1)
#else
#define HD_BOUNDS(threads) __launch_bounds__(threads)
#endif
#define HD_KERNEL(threads) \
  extern "C" __global__ void HD_BOUNDS(threads) heddle_map(const __grid_constant__ Arguments a)

#ifndef HD_NO_GRAPH
extern "C" __device__ void cudaGraphSetConditional(unsigned long long handle, unsigned value);
#endif

namespace hd {

// With no graph, a region's handle is the address of a word that the host reads.
HD_FN void steer(u64 handle, i64 body) {
  if (handle == ~0ULL) return;
#ifndef HD_NO_GRAPH
  cudaGraphSetConditional(handle, u32(body));
#else
  *reinterpret_cast<u32*>(handle) = u32(body);
#endif
}

HD_FN i64 card_time() {
  i64 nanoseconds;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
  return nanoseconds;
}
#ifdef HD_RESIDENT
// Every block must end a loop at the same pass, so they go by a time that they have agreed on.
__shared__ i64 agreed_time;
HD_FN i64 frame_time() { return agreed_time; }
#else
HD_FN i64 frame_time() { return card_time(); }
#endif

HD_FN i64 count_up(i64* counter) {
  return i64(atomicAdd(reinterpret_cast<u64*>(counter), 1ULL)) + 1;
}

namespace kernel {

using Cell = int;

HD_FN void sync_block() { __syncthreads(); }
// To save registers, ptxas would else use some loads before it starts the next. It moves none past
// a branch, even this one that is never taken.
HD_FN void end_loads() {
  u32 number;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(number));
  if (number == ~0U) __trap();
}
HD_FN u32 first_block() { return blockIdx.x; }
HD_FN int exponent_of(u32 power) { return 31 - __clz(int(power)); }
HD_FN u32 blocks() { return gridDim.x; }

// As words, or the compiler would move only the lanes that are used, one at a time.
template <int Bytes>
using Word =
    Choose<Bytes == 16, uint4,
           Choose<Bytes == 8, uint2, Choose<Bytes == 4, u32, Choose<Bytes == 2, u16, u8>>>>;
template <class P>
HD_FN P read_whole(const P* place) {
  if constexpr (sizeof(P) == alignof(P))
    return bit_cast<P>(*reinterpret_cast<const Word<sizeof(P)>*>(place));
  return *place;
}
template <class P>
HD_FN void write_whole(P* place, P value) {
  if constexpr (sizeof(P) == alignof(P)) {
    *reinterpret_cast<Word<sizeof(P)>*>(place) = bit_cast<Word<sizeof(P)>>(value);
  } else {
    *place = value;
  }
}

template <class T, int Cells>
struct Kept {
  T items[Cells];

  HD_FN T& operator[](int k) { return items[k]; }
};

template <int Bytes>
struct TileMemory {
  HD_FN TileMemory handle() const { return {}; }
  HD_FN static u8* bytes() {
    alignas(16) __shared__ u8 all[Bytes];
    return all;
  }
};

template <int X, int Y, int Z, int Cells>
struct TileShare {
  static constexpr int cells = Cells;
  static constexpr bool in_registers = true;
#ifdef HD_QUICK
  static constexpr bool keeps_taps = false;
#else
  static constexpr bool keeps_taps = Z == 1;
#endif

  HD_FN static constexpr int count(int) { return Cells; }
  HD_FN static int thread() { return int(threadIdx.x); }
  HD_FN static int x(int) { return int(threadIdx.x % X); }
  HD_FN static int y(int k) {
    return Z > 1 ? int(threadIdx.x / X) : Y == Cells ? k : int(threadIdx.x / X) * Cells + k;
  }
  HD_FN static int z(int k) { return Z > 1 ? k : 0; }
};

}  // namespace kernel
}  // namespace hd
