// An engine's log. spdlog stays behind this header, which keeps builds quick.
#pragma once

#include <heddle/abi/base.h>

#include <functional>
#include <memory>
#include <string_view>

namespace spdlog {
class logger;
}

namespace heddle {

// Copies write to the same place, from any thread.
class Log {
 public:
  using Sink = std::function<void(heddle_severity, const char*)>;

  // With no sink, it writes to standard error.
  explicit Log(heddle_severity level = HEDDLE_WARNING, Sink sink = {});

  void write(heddle_severity severity, std::string_view text) const;
  // For good: a host's sink must not be called once its engine is gone.
  void close() const;

 private:
  std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace heddle
