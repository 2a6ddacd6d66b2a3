// The thread that builds in the background. Only the newest build matters: one that is waiting is
// replaced, and one that is waiting for a compiler gives up.
#pragma once

#include "engine/assemble.hpp"

namespace heddle {

// Tells a host that waits for a commit that something has happened in the background.
class Signal {
 public:
  uint64_t count() const { return count_; }
  void notify() {
    {
      const std::lock_guard lock(mutex_);
      ++count_;
    }
    raised_.notify_all();
  }
  // Until the count is no longer `seen`, or a moment has passed.
  void wait(uint64_t seen) {
    std::unique_lock lock(mutex_);
    raised_.wait_for(lock, std::chrono::milliseconds(50), [&] { return count_ != seen; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable raised_;
  std::atomic<uint64_t> count_ = 0;
};

class BuildQueue {
 public:
  BuildQueue(const Assembler& assembler, Signal& signal)
      : assembler_(assembler), signal_(signal), thread_([this] { run(); }) {}
  BuildQueue(const BuildQueue&) = delete;
  ~BuildQueue();

  void submit(std::unique_ptr<Build> build);
  // The oldest that has ended, or null. It takes no lock if there is none.
  std::unique_ptr<Build> take();

  // A build that is waited for skips the quick compile.
  void note_waiting() { waited_for_ = true; }

 private:
  void run();

  const Assembler& assembler_;
  Signal& signal_;
  std::mutex mutex_;
  std::condition_variable submitted_;
  std::unique_ptr<Build> waiting_;
  std::vector<std::unique_ptr<Build>> replaced_;
  std::deque<std::unique_ptr<Build>> ended_;
  std::atomic<bool> any_ended_ = false;
  std::atomic<bool> overtaken_ = false;
  std::atomic<bool> waited_for_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace heddle
