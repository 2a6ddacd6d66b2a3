// A resident loop's barriers and total reductions. Follows resident.h.

namespace hd::kernel {

struct Resident : ResidentScalars {
  const ResidentMemory& memory;
  bool is_odd = false;
  bool in_second_half = false;
  u32 passes = 0;

  HD_FN Resident(const ResidentMemory& given, u8* own) : ResidentScalars{own}, memory(given) {
    if (leads_block()) agreed_time = 0;
  }

  HD_FN static bool leads_block() { return threadIdx.x == 0; }
  HD_FN static bool in_first_block() { return blockIdx.x == 0; }

  // The blocks' shares add up to 2^31, so the last to arrive flips the top bit.
  HD_FN void arrive() {
    is_odd = !is_odd;
    __syncthreads();
    if (gridDim.x == 1 || !leads_block()) return;
    const u32 share = in_first_block() ? 0x80000000U - (gridDim.x - 1) : 1;
    asm volatile("red.release.gpu.global.add.u32 [%0], %1;" ::"l"(memory.gate), "r"(share)
                 : "memory");
  }
  HD_FN void wait() const {
    if (gridDim.x == 1) return;
    if (leads_block()) {
      for (u32 seen = u32(!is_odd) << 31; (seen >> 31 != 0) != is_odd;)
        asm volatile("ld.acquire.gpu.global.u32 %0, [%1];"
                     : "=r"(seen)
                     : "l"(memory.gate)
                     : "memory");
    }
    __syncthreads();
  }
  HD_FN void sync() {
    arrive();
    wait();
  }

  // Two places in turn, since the first block may be one barrier ahead of another.
  HD_FN void end_pass() {
    constexpr u32 between = 32;
    if (++passes % between != 0) return;
    volatile i64* const place =
        reinterpret_cast<i64*>(memory.partials + 2 * memory.half_bytes) + passes / between % 2;
    if (in_first_block() && leads_block()) *place = card_time();
    sync();
    if (leads_block()) agreed_time = *place;
  }

  HD_FN static void copy_in_block(u8* target, const u8* source, int bytes) {
    if (threadIdx.x < bytes) target[threadIdx.x] = source[threadIdx.x];
  }

  // After this no block still reads the scalars that the first then writes back.
  HD_FN void finish() {
    sync();
    if (is_odd) sync();
  }
};

// As Teams for a single row, and in the same order, but every block finishes the reduction.
template <class Index>
class AllBlocks {
 public:
  HD_FN AllBlocks(Order order, Resident& loop)
      : order_{256, order.splits},
        loop_(loop),
        partials_(loop.memory.partials + (loop.in_second_half ? loop.memory.half_bytes : 0)) {
    loop.in_second_half = !loop.in_second_half;
  }

  HD_FN bool more() const { return !is_done_; }
  HD_FN void next() { is_done_ = true; }
  HD_FN Index item() const { return 0; }
  HD_FN bool leads() const { return threadIdx.x == 0; }
  HD_FN MemberRuns<Index> runs(Index length) const {
    return {{order_, length, blockIdx.x, order_.splits, gridDim.x}, threadIdx.x};
  }

  template <class A>
  HD_FN void close(A& mine, A&, u32 run) const {
    merge_in_team(mine, 256);
    if (leads()) reinterpret_cast<A*>(partials_)[run] = mine;
  }

  template <class A>
  HD_FN bool finish(A& total) {
    const A* const partials = reinterpret_cast<A*>(partials_);
    loop_.sync();
    if (order_.splits == 1) {
      total = partials[0];
      return true;
    }
    HD_ROLLED for (u32 run = threadIdx.x; run < order_.splits; run += 256)
        total.merge(partials[run]);
    merge_in_team(total, 256);
    return true;
  }

 private:
  Order order_;
  Resident& loop_;
  u8* partials_;
  bool is_done_ = false;
};

}  // namespace hd::kernel
