#include "engine/watcher.hpp"

namespace heddle {

Watcher::Watcher(std::function<Stamps()> changes, std::function<void()> reload)
    : thread_([this, changes = std::move(changes), reload = std::move(reload)] {
        constexpr std::chrono::milliseconds interval{60};
        Stamps before;
        for (std::unique_lock lock(mutex_);
             !stopped_.wait_for(lock, interval, [&] { return stopping_; }); lock.lock()) {
          lock.unlock();
          Stamps now = changes();
          const bool settled = !now.empty() && now == before;
          if (settled) reload();
          before = settled ? Stamps() : std::move(now);
        }
      }) {}

Watcher::~Watcher() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  stopped_.notify_all();
  thread_.join();
}

}  // namespace heddle
