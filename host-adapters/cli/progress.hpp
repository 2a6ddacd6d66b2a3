// How far a run has come, on the status line.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace heddle::cli {

class Progress {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Progress(std::optional<int64_t> total) : total_(total) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void update(int64_t frames);
  double seconds() const;

 private:
  std::optional<int64_t> total_;
  Clock::time_point start_ = Clock::now();
  double next_update_ = 0.5;  // A short run shows nothing.
};

}  // namespace heddle::cli
