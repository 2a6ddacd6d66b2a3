// A loop that runs as one cooperative kernel. Every block keeps its own copy of the loop's scalars
// and works them out for itself, so blocks wait for each other only where arrays change hands.
// Follows reductions.h.

namespace hd {

struct ResidentMemory {
  u32* gate;     // Zero before and after.
  u8* partials;  // Two halves, so that a block may be one reduction ahead of another.
  i64 half_bytes;
};

struct CopyArguments {
  u8* target;
  i64 bytes;
  const u8* source;
};

class Resident {
 public:
  HD_FN Resident(const ResidentMemory& memory, u8* scalars) : memory_(memory), scalars_(scalars) {}

  template <class T>
  HD_FN T* at(int slot) const {
    return reinterpret_cast<T*>(scalars_ + slot);
  }

#ifdef __CUDA_ARCH__
  HD_FN static bool leads_block() { return threadIdx.x == 0; }
  HD_FN static bool in_first_block() { return blockIdx.x == 0; }

  // The blocks' shares add up to 2^31, so the last to arrive flips the top bit.
  HD_FN void sync() {
    odd_ = !odd_;
    __syncthreads();
    if (gridDim.x == 1) return;
    if (leads_block()) {
      const u32 share = in_first_block() ? 0x80000000U - (gridDim.x - 1) : 1;
      asm volatile("red.release.gpu.global.add.u32 [%0], %1;" ::"l"(memory_.gate), "r"(share)
                   : "memory");
      for (u32 seen = u32(!odd_) << 31; (seen >> 31 != 0) != odd_;)
        asm volatile("ld.acquire.gpu.global.u32 %0, [%1];"
                     : "=r"(seen)
                     : "l"(memory_.gate)
                     : "memory");
    }
    __syncthreads();
  }

  HD_FN static void copy_in_block(u8* target, const u8* source, int bytes) {
    if (threadIdx.x < bytes) target[threadIdx.x] = source[threadIdx.x];
  }

  // As hd::reduce does for one result, and in the same order, but every block finishes the sum.
  template <class A, class Index, class Take, class Give>
  HD_FN void reduce(const Reduction& r, u32, Index, Index length, Index, Take take, Give give) {
    A* const partials =
        reinterpret_cast<A*>(memory_.partials + (second_half_ ? memory_.half_bytes : 0));
    second_half_ = !second_half_;
    _Pragma("unroll 1") for (u32 split = blockIdx.x; split < r.splits; split += gridDim.x) {
      A mine;
      _Pragma("unroll 1") for (auto at = Index(split * 256 + threadIdx.x); at < length;
                               at += Index(r.splits * 256)) take(mine, at, at);
      merge_in_team(mine, 256);
      if (leads_block()) partials[split] = mine;
    }
    sync();
    A total;
    if (r.splits == 1) {
      total = partials[0];
    } else {
      _Pragma("unroll 1") for (u32 split = threadIdx.x; split < r.splits; split += 256)
          total.merge(partials[split]);
      merge_in_team(total, 256);
    }
    if (leads_block()) give(total, 0);
  }
#else
  static bool leads_block() { return true; }
  static bool in_first_block() { return true; }
  void sync() {}
  static void copy_in_block(u8* target, const u8* source, int bytes) {
    __builtin_memcpy(target, source, bytes);
  }
  template <class A, class Index, class... Rest>
  static void reduce(const Reduction& r, Rest... rest) {
    hd::reduce<A, Index>(r, rest...);
  }
#endif

  HD_FN static void copy(u8* target, const u8* source, i64 bytes) {
    using Wide = Pack<u32, 4>;
    const i64 wide = (u64(target) | u64(source)) % 16 == 0 ? bytes / 16 : 0;
    for_each_chunk(wide, [&](i64 k) HD_INLINE {
      reinterpret_cast<Wide*>(target)[k] = reinterpret_cast<const Wide*>(source)[k];
    });
    for_each_chunk(bytes - wide * 16,
                   [&](i64 k) HD_INLINE { target[wide * 16 + k] = source[wide * 16 + k]; });
  }

  // Every thread has read it before any can change it.
  HD_FN u32 condition(int slot) const {
    const u32 word = *at<u32>(slot);
    sync_block();
    return word;
  }

  // After this no block still reads the scalars that the first then writes back.
  HD_FN void finish() {
    sync();
    if (odd_) sync();
  }

 private:
  const ResidentMemory& memory_;
  u8* scalars_;
  bool odd_ = false;
  bool second_half_ = false;
};

}  // namespace hd
