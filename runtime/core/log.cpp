#include "core/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <algorithm>

namespace heddle {
namespace {

// The two scales agree: debug, info, warn and err are 1 to 4.
spdlog::level::level_enum to_level(heddle_severity severity) {
  return static_cast<spdlog::level::level_enum>(
      std::clamp<heddle_severity>(severity, HEDDLE_DEBUG, HEDDLE_ERROR));
}

class HostSink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  explicit HostSink(Log::Sink sink) : sink_(std::move(sink)) {}

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    const std::string text(message.payload.data(), message.payload.size());
    sink_(static_cast<heddle_severity>(message.level), text.c_str());
  }
  void flush_() override {}

  Log::Sink sink_;
};

}  // namespace

Log::Log(heddle_severity level, Sink sink) {
  spdlog::sink_ptr target;
  if (sink) {
    target = std::make_shared<HostSink>(std::move(sink));
  } else {
    target = std::make_shared<spdlog::sinks::stderr_sink_mt>();
  }
  logger_ = std::make_shared<spdlog::logger>("heddle", std::move(target));
  logger_->set_pattern("heddle: %l: %v");
  logger_->set_level(to_level(level));
}

void Log::write(heddle_severity severity, std::string_view text) const {
  logger_->log(to_level(severity), spdlog::string_view_t(text.data(), text.size()));
}

void Log::close() const { logger_->set_level(spdlog::level::off); }

}  // namespace heddle
