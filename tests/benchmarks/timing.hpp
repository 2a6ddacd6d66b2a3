// What the benchmark programs share.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <heddle/heddle.hpp>

namespace heddle::bench {

using Clock = std::chrono::steady_clock;

inline double microseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

inline double percentile(std::vector<double> times, double share) {
  std::sort(times.begin(), times.end());
  return times.at(static_cast<size_t>(share * static_cast<double>(times.size() - 1)));
}

inline host::Commit commit_and_wait(host::Engine& engine) {
  const host::Commit commit = engine.wait(engine.commit());
  if (!commit.succeeded) throw std::runtime_error(heddle_last_error());
  return commit;
}

template <class Work>
int run_main(Work work) {
  try {
    work();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

}  // namespace heddle::bench
