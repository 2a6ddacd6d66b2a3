// Counter-based random numbers: pure functions of a seed and a place, so they fuse like any other
// arithmetic and need no state. Follows math.h.

namespace hd {

// Philox4x32-10, from Salmon et al., "Parallel random numbers: as easy as 1, 2, 3" (2011).
HD_FN u32x4 philox(u64 key, u64 counter_low, u64 counter_high) {
  u32x4 words;
  words.x = u32(counter_low);
  words.y = u32(counter_low >> 32);
  words.z = u32(counter_high);
  words.w = u32(counter_high >> 32);
  for (u32 round = 0; round < 10; ++round) {
    const u64 first = u64(words.x) * 0xD2511F53U;
    const u64 second = u64(words.z) * 0xCD9E8D57U;
    words.x = u32(second >> 32) ^ words.y ^ (u32(key) + round * 0x9E3779B9U);
    words.y = u32(second);
    words.z = u32(first >> 32) ^ words.w ^ (u32(key >> 32) + round * 0xBB67AE85U);
    words.w = u32(first);
  }
  return words;
}

// The numbers of one element. Each call gives new ones, for up to 65,536 draws of four words.
class Random {
 public:
  HD_FN Random(u64 seed, u64 frame, u64 pass, u64 index)
      : seed_(seed), stream_(frame + pass * 0xD1342543DE82EF95ULL), place_(index) {}

  HD_FN u32x4 bits() {
    const u32x4 words = philox(seed_, place_, stream_);
    place_ += 1ULL << 48;
    return words;
  }

  // Floats or vectors of them, from 0 up to but not including 1.
  template <class T>
  HD_FN T uniform() {
    using S = ScalarOf<T>;
    static_assert(is_float<S>, "uniform numbers are floats");
    constexpr int digits = is_same<S, f64> ? 53 : is_same<S, f32> ? 24 : 11;
    Like<Choose<(digits > 32), u64, u32>, T> whole = first_lanes<decltype(whole)>(bits());
    if constexpr (digits > 32) {
      whole = whole << 21 | first_lanes<decltype(whole)>(bits()) >> 11;
    } else {
      whole = whole >> (32 - digits);
    }
    return cast<T>(whole) * S(1.0 / f64(1ULL << digits));
  }

  // Mean 0 and standard deviation 1, by the Box-Muller transform.
  template <class T>
  HD_FN T normal() {
    using S = Choose<is_same<ScalarOf<T>, f64>, f64, f32>;
    auto lanes = uniform<Vec<S, 4>>();
    to_normal(lanes.x, lanes.y);
    if constexpr (Traits<T>::lanes > 2) to_normal(lanes.z, lanes.w);
    return first_lanes<T>(lanes);
  }

 private:
  template <class S>
  static HD_FN void to_normal(S& first, S& second) {
    const S radius = sqrt(-2 * log(1 - first));
    const S turn = second * S(6.283185307179586);
    first = radius * cos(turn);
    second = radius * sin(turn);
  }

  template <class T, class S>
  static HD_FN T first_lanes(Vec<S, 4> lanes) {
    T result;
    for (int k = 0; k < Traits<T>::lanes; ++k) lane(result, k) = cast<ScalarOf<T>>(lanes[k]);
    return result;
  }

  u64 seed_;
  u64 stream_;
  u64 place_;
};

}  // namespace hd
