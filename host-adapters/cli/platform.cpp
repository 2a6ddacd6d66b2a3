#include "platform.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

#ifdef _WIN32
#include <windows.h>
#endif

namespace heddle::cli {
namespace {

std::atomic<bool> was_interrupted = false;

std::atomic<bool> catching = false;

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

void keep_interrupts_from_libraries() {
#ifdef _WIN32
  SetConsoleCtrlHandler([](DWORD) -> BOOL { return catching && !was_interrupted.exchange(true); },
                        TRUE);
#else
  sigset_t stops;
  sigemptyset(&stops);
  sigaddset(&stops, SIGINT);
  sigaddset(&stops, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stops, nullptr);
  std::thread([stops] {
    int number = 0;
    do {
      sigwait(&stops, &number);
    } while (catching && !was_interrupted.exchange(true));
    std::signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &stops, nullptr);
    std::raise(number);
  }).detach();
#endif
}

void catch_interrupts() { catching = true; }

bool interrupted() { return was_interrupted; }

}  // namespace heddle::cli
