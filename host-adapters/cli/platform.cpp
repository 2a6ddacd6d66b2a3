#include "platform.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>

#ifdef _WIN32
#include <windows.h>
#endif

namespace heddle::cli {
namespace {

std::atomic<bool> was_interrupted = false;

void on_interrupt(int number) {
  was_interrupted = true;
  std::signal(number, SIG_DFL);
}

}  // namespace

std::filesystem::path program_file() {
#ifdef _WIN32
  std::wstring name(32768, L'\0');
  name.resize(GetModuleFileNameW(nullptr, name.data(), static_cast<DWORD>(name.size())));
  return name;
#else
  return std::filesystem::read_symlink("/proc/self/exe");
#endif
}

bool standard_error_is_terminal() { return isatty(STDERR_FILENO) != 0; }

void catch_interrupts() {
  std::signal(SIGINT, on_interrupt);
  std::signal(SIGTERM, on_interrupt);
}

bool interrupted() { return was_interrupted; }

}  // namespace heddle::cli
