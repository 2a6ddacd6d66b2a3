// The edits that --at asks for.
#pragma once

#include <map>

#include "session.hpp"

namespace heddle::cli {

class Schedule {
 public:
  Schedule(const std::vector<std::string>& texts, int64_t frames);

  // Makes the edits that come just before this frame as one commit, and waits for it.
  void apply(int64_t frame, Session& session);

  bool empty() const { return edits_.empty(); }
  std::vector<std::string> patches() const;
  bool any_failed() const { return any_failed_; }
  // A JSON list of the commits so far.
  std::string report() const;

 private:
  // One with no name replaces the patch.
  std::map<int64_t, std::vector<Assignment>> edits_;
  std::vector<std::string> reports_;
  bool any_failed_ = false;
};

}  // namespace heddle::cli
