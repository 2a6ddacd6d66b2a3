#include "platform.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>

namespace heddle::cli {
namespace {

std::atomic<bool> was_interrupted = false;

void on_interrupt(int number) {
  was_interrupted = true;
  std::signal(number, SIG_DFL);
}

}  // namespace

bool standard_error_is_terminal() { return isatty(STDERR_FILENO) != 0; }

void catch_interrupts() {
  std::signal(SIGINT, on_interrupt);
  std::signal(SIGTERM, on_interrupt);
}

bool interrupted() { return was_interrupted; }

}  // namespace heddle::cli
