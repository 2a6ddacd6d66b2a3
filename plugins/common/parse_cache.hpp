// What was parsed from files, by the hash of their contents. Every edit plans each block again.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>

namespace heddle::kernels {

template <class Parsed>
class ParseCache {
 public:
  // Any thread. Two that miss at once both parse, which costs less than making all others wait.
  template <class Parse>
  std::shared_ptr<const Parsed> get(uint64_t hash, Parse parse) {
    std::unique_lock lock(mutex_);
    if (const auto found = entries_.find(hash); found != entries_.end()) return found->second;
    lock.unlock();
    auto parsed = std::make_shared<const Parsed>(parse());
    lock.lock();
    if (entries_.size() >= max_entries) entries_.clear();  // Each save of a file leaves one behind.
    return entries_[hash] = std::move(parsed);
  }

  void forget(uint64_t hash) {
    const std::lock_guard lock(mutex_);
    entries_.erase(hash);
  }

 private:
  static constexpr size_t max_entries = 256;

  std::mutex mutex_;
  std::unordered_map<uint64_t, std::shared_ptr<const Parsed>> entries_;
};

}  // namespace heddle::kernels
