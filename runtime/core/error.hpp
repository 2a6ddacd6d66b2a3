// How the runtime fails: a status for the host API, and a message for the user.
#pragma once

#include <heddle/abi/base.h>

#include <stdexcept>
#include <string>

namespace heddle {

class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& text, heddle_status status = HEDDLE_FAILED)
      : std::runtime_error(text), status_(status) {}
  heddle_status status() const { return status_; }

 private:
  heddle_status status_;
};

}  // namespace heddle
