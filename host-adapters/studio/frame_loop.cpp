#include "frame_loop.hpp"

#include <algorithm>
#include <utility>

namespace heddle::studio {
namespace {

// The cpu device holds the engine for all of a frame, so a slow patch would starve the editor.
constexpr std::chrono::milliseconds least_rest{3};

}  // namespace

FrameLoop::FrameLoop(host::Engine& engine, double frames_per_second)
    : engine_(engine),
      period_(duration_cast<Clock::duration>(
          std::chrono::duration<double>(std::clamp(1 / frames_per_second, 1e-6, 1e6)))),
      thread_([this] { run(); }) {}

FrameLoop::~FrameLoop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  woken_.notify_one();
  thread_.join();
}

void FrameLoop::set_paused(bool paused) {
  const std::lock_guard lock(mutex_);
  counters_.paused = paused;
}

void FrameLoop::step() {
  const std::lock_guard lock(mutex_);
  counters_.paused = true;
  ++steps_owed_;
}

void FrameLoop::reset() {
  const std::lock_guard lock(mutex_);
  reset_owed_ = true;
}

FrameLoop::Counters FrameLoop::counters() {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  return counters_;
}

void FrameLoop::run() {
  std::unique_lock lock(mutex_);
  try {
    while (!woken_.wait_until(lock, next_turn_, [&] { return stopping_; })) take_turn(lock);
  } catch (...) {
    if (!lock) lock.lock();
    failure_ = std::current_exception();
  }
}

void FrameLoop::take_turn(std::unique_lock<std::mutex>& lock) {
  const bool resetting = std::exchange(reset_owed_, false);
  const bool stepping = steps_owed_ > 0;
  const bool running = !counters_.paused;
  lock.unlock();
  if (resetting) {
    engine_.reset();
    engine_.seek(0);
  }
  // With no plan it fails, and the diagnostics say why.
  const heddle_status status =
      running || stepping || resetting ? heddle_engine_launch(engine_.raw(), nullptr) : HEDDLE_BUSY;
  if (status == HEDDLE_DEVICE_LOST) host::check(status);
  const Clock::time_point now = Clock::now();
  const int64_t turns_late = (now - next_turn_) / period_;
  next_turn_ = turns_late > 0 ? now + least_rest : next_turn_ + period_;
  lock.lock();
  const bool launched = status == HEDDLE_OK;
  if (running && counters_.launched > 0) counters_.missed += turns_late + (launched ? 0 : 1);
  if (launched) ++counters_.launched;
  if (stepping && (launched || counters_.launched == 0)) --steps_owed_;
}

}  // namespace heddle::studio
