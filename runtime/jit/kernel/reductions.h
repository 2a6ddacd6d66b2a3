// Reductions in a kernel. A result's elements are dealt out to teams of threads; each team's
// accumulators meet in a tree, and the team that finishes last merges all teams'. The order is
// fixed by the shape and count, and the cpu device keeps to the same one. Follows chunks.h.

namespace hd {

enum class Reduce { Sum, Product, Min, Max, ArgMin, ArgMax };

template <class T, Reduce How>
struct Accumulator {
  T value = cast<T>(How == Reduce::Min   ? highest<ScalarOf<T>>()
                    : How == Reduce::Max ? lowest<ScalarOf<T>>()
                                         : ScalarOf<T>(How == Reduce::Product ? 1 : 0));

  HD_FN void take(T item, i64 = 0) {
    if constexpr (How == Reduce::Sum) value = add(value, item);
    if constexpr (How == Reduce::Product) value = mul(value, item);
    if constexpr (How == Reduce::Min) value = min(value, item);
    if constexpr (How == Reduce::Max) value = max(value, item);
  }
  HD_FN void merge(const Accumulator& other) { take(other.value); }
  HD_FN T result() const { return value; }
};

template <class T, Reduce How>
struct IndexAccumulator {
  T value{};
  i64 index = -1;

  HD_FN void take(T item, i64 at) {
    const bool ties = item == value || (item != item && value != value);
    const bool beats = item != item || (How == Reduce::ArgMin ? item < value : item > value);
    if (at < 0 || !(index < 0 || (ties ? at < index : beats))) return;
    value = item;
    index = at;
  }
  HD_FN void merge(const IndexAccumulator& other) { take(other.value, other.index); }
  HD_FN i64 result() const { return index; }
};

struct Reduction {
  i64 outer_in_row;  // Negative if axis 0 is reduced. Then `length` is that of one row.
  i64 length;
  i64 inner;
  u32 team, splits;
  void* partials;
  u32* tickets;
};

#ifdef __CUDA_ARCH__
template <class A>
struct Words {
  u32 words[sizeof(A) / 4];
};

template <class A>
HD_FN void merge_in_warp(A& mine, u32 team) {
  for (u32 step = 1; step < team; step *= 2) {
    auto other = bit_cast<Words<A>>(mine);
    HD_UNROLL
    for (u32& word : other.words) word = __shfl_down_sync(~0U, word, step);
    mine.merge(bit_cast<A>(other));
  }
}

// Leaves the team's result in its first thread. A team is part of a warp, or the whole block.
template <class A>
HD_FN void merge_in_team(A& mine, u32 team) {
  if (team < 256) return merge_in_warp(mine, team);
  __shared__ Words<A> warps[8];
  merge_in_warp(mine, 32);
  __syncthreads();
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = bit_cast<Words<A>>(mine);
  __syncthreads();
  mine = bit_cast<A>(warps[threadIdx.x % 8]);
  merge_in_warp(mine, 8);
}
#endif

// take(accumulator, element or chunk, position along the reduced axes); give(accumulator, result).
template <class A, class Index, class Take, class Give>
HD_FN void reduce(const Reduction& r, u32 team, Index results, Index length, Index inner, Take take,
                  Give give) {
  const auto gather = [&](Index result, Index split, Index member) {
    A mine;
    const Index first = result / inner * length * inner + result % inner;
    for (Index at = split * Index(team) + member; at < length; at += Index(r.splits * team))
      take(mine, first + at * inner, at);
    return mine;
  };
#ifdef __CUDA_ARCH__
  const Index teams = results * Index(r.splits);
  const auto member = Index(threadIdx.x & (team - 1));
  const auto in_block = Index(256 / team);
  auto* partials = static_cast<volatile u32*>(r.partials);
  _Pragma("unroll 1") for (Index base = Index(blockIdx.x) * in_block; base < teams;
                           base += Index(gridDim.x) * in_block) {
    const Index number = base + Index(threadIdx.x / team);
    const Index result = number % results;
    const bool leads = number < teams && member == 0;
    A mine = number < teams ? gather(result, number / results, member) : A();
    merge_in_team(mine, team);
    if (r.splits > 1) {
      constexpr int size = sizeof(A) / 4;
      auto words = bit_cast<Words<A>>(mine);
      bool last = false;
      if (leads) {
        HD_UNROLL
        for (int k = 0; k < size; ++k) partials[number * size + k] = words.words[k];
        __threadfence();
        last = atomicInc(r.tickets + result, r.splits - 1) == r.splits - 1;
        if (last) __threadfence();
      }
      // Only single threads and whole blocks are split.
      if (!(team == 256 ? __syncthreads_or(last) != 0 : last)) continue;
      mine = A();
      for (Index split = member; split < Index(r.splits); split += Index(team)) {
        HD_UNROLL
        for (int k = 0; k < size; ++k)
          words.words[k] = partials[(split * results + result) * size + k];
        mine.merge(bit_cast<A>(words));
      }
      merge_in_team(mine, team);
    }
    if (leads) give(mine, result);
  }
#else
  A members[256];
  A partials[1024];
  const auto merge_members = [&] {
    for (u32 step = 1; step < team; step *= 2) {
      for (u32 member = 0; member < team; member += 2 * step)
        members[member].merge(members[member + step]);
    }
    return members[0];
  };
  for (Index result = 0; result < results; ++result) {
    for (u32 split = 0; split < r.splits; ++split) {
      for (u32 member = 0; member < team; ++member) members[member] = gather(result, split, member);
      partials[split] = merge_members();
    }
    for (u32 member = 0; r.splits > 1 && member < team; ++member) {
      members[member] = A();
      for (u32 split = member; split < r.splits; split += team)
        members[member].merge(partials[split]);
    }
    give(r.splits > 1 ? merge_members() : partials[0], result);
  }
#endif
}

}  // namespace hd
