#include "progress.hpp"

#include <cmath>

#include "text.hpp"

namespace heddle::cli {

Progress::~Progress() { show_status(""); }

double Progress::seconds() const {
  return std::chrono::duration<double>(Clock::now() - start_).count();
}

void Progress::update(int64_t frames) {
  const double now = seconds();
  if (now < next_update_ || frames == 0) return;
  next_update_ = now + 0.1;
  const double rate = static_cast<double>(frames) / now;
  std::string line = "frame " + std::to_string(frames);
  if (total_) line += " of " + std::to_string(*total_);
  line +=
      ", " + (rate < 100 ? number_text(rate, 3) : std::to_string(std::lround(rate))) + " a second";
  if (total_) {
    line +=
        ", " + number_text(std::ceil(static_cast<double>(*total_ - frames) / rate), 9) + " s left";
  }
  show_status(line);
}

}  // namespace heddle::cli
