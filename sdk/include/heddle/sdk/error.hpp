// Exceptions inside a plugin, and the barrier that keeps them there.
#pragma once

#include <exception>
#include <string>
#include <utility>

#include "../abi/base.h"

namespace heddle {

// Throw it from any callback: it becomes an error on the block.
class BlockError : public std::exception {
 public:
  explicit BlockError(std::string text) : text_(std::move(text)) {}
  BlockError(std::string port, std::string text) : text_(std::move(text)), port_(std::move(port)) {}

  // A place in the text of the setting that `port` names.
  BlockError&& at(uint32_t line, uint32_t column) && {
    line_ = line;
    column_ = column;
    return std::move(*this);
  }
  BlockError&& in_file(std::string file, uint32_t line = 0, uint32_t column = 0) && {
    file_ = std::move(file);
    return std::move(*this).at(line, column);
  }

  const char* what() const noexcept override { return text_.c_str(); }
  heddle_message message(heddle_severity severity = HEDDLE_ERROR) const {
    return {sizeof(heddle_message), severity, text_.c_str(), port_.c_str(),
            file_.c_str(),          line_,    column_};
  }

 private:
  std::string text_;
  std::string port_;
  std::string file_;
  uint32_t line_ = 0;
  uint32_t column_ = 0;
};

// Leaves a callback with a status and no further message: the host has reported it already, or
// the status is an answer, as HEDDLE_NOT_FOUND is for `fold`.
struct Stop {
  heddle_status status = HEDDLE_FAILED;
};

namespace detail {

inline void check(heddle_status status) {
  if (status != HEDDLE_OK) throw Stop{status};
}

template <class Raw>
Raw sized() {
  Raw raw{};
  raw.struct_size = sizeof raw;
  return raw;
}

template <class Reporter, class Work>
heddle_status guard(Reporter* reporter, Work&& work) noexcept {
  auto message = sized<heddle_message>();
  try {
    work();
    return HEDDLE_OK;
  } catch (const Stop& stop) {
    return stop.status;
  } catch (const BlockError& error) {
    message = error.message();
    reporter->report(reporter, &message);
  } catch (const std::exception& error) {
    message.text = error.what();
    reporter->report(reporter, &message);
  } catch (...) {
    message.text = "the plugin threw an unknown exception";
    reporter->report(reporter, &message);
  }
  return HEDDLE_FAILED;
}

}  // namespace detail
}  // namespace heddle
