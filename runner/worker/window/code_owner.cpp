#include "window/code_owner.hpp"

#include <csignal>

namespace retrace {

void CodeOwner::note_own_crashes(std::atomic<bool>& flag) {
  static std::atomic<bool>& crashed = flag;
  static struct sigaction earlier[NSIG];  // A sanitizer has handlers of its own.
  struct sigaction noting {};
  noting.sa_handler = [](int signal) {
    if (current == retrace) crashed = true;
    ::sigaction(signal, &earlier[signal], nullptr);
    std::raise(signal);
  };
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT})
    ::sigaction(signal, &noting, &earlier[signal]);
}

}  // namespace retrace
