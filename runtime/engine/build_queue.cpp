#include "engine/build_queue.hpp"

namespace heddle {

BuildQueue::~BuildQueue() {
  {
    const std::lock_guard lock(mutex_);
    overtaken_ = stopping_ = true;
  }
  submitted_.notify_all();
  thread_.join();
}

void BuildQueue::submit(std::unique_ptr<Build> build) {
  {
    const std::lock_guard lock(mutex_);
    if (waiting_) replaced_.push_back(std::move(waiting_));
    waiting_ = std::move(build);
    overtaken_ = true;
    waited_for_ = false;
  }
  submitted_.notify_all();
}

std::unique_ptr<Build> BuildQueue::take() {
  if (!any_ended_) return nullptr;
  const std::lock_guard lock(mutex_);
  std::unique_ptr<Build> build = std::move(ended_.front());
  ended_.pop_front();
  any_ended_ = !ended_.empty();
  return build;
}

void BuildQueue::run() {
  const auto has_work = [&] { return stopping_ || waiting_; };
  std::unique_lock lock(mutex_);
  // An engine that lives on is likely to be edited. A short run should not wait for this at its
  // end.
  const auto warm_at = std::chrono::steady_clock::now() + std::chrono::milliseconds(500);
  for (bool warm = !assembler_.device; !stopping_;) {
    if (!warm && !submitted_.wait_until(lock, warm_at, has_work)) {
      warm = true;
      assembler_.functions->warm_up();
    }
    submitted_.wait(lock, has_work);
    if (stopping_) return;
    std::unique_ptr<Build> build = std::move(waiting_);
    auto replaced = std::exchange(replaced_, {});
    overtaken_ = false;
    lock.unlock();
    replaced.clear();
    assembler_.finish(
        *build, [&] { return overtaken_.load(); }, [&] { return !waited_for_; });
    if (build->status == HEDDLE_BUSY) build = nullptr;
    lock.lock();
    if (!build) continue;
    ended_.push_back(std::move(build));
    any_ended_ = true;
    signal_.notify();
  }
}

}  // namespace heddle
