// bin/retrace. Loading OpenCV, libarchive and libcurl takes a good part of the time that a short replay does, so this
// program links none of them. It replays a bare trace itself, and becomes retrace-full for everything else.
#include <unistd.h>

#include <algorithm>
#include <string_view>

#include "base/own_programs.hpp"
#include "cli/commands.hpp"
#include "store/trace_file.hpp"

namespace retrace {
namespace {

/// Any word may be the trace; retrace-full does the same work where this guess is too careful.
bool replays_bare_trace(int argc, char** argv) {
  return argc > 1 && std::string_view(argv[1]) == "replay" && std::none_of(argv + 2, argv + argc, is_archive_name);
}

int run_replay_alone(int argc, char** argv) {
  Command program{.name = "retrace"};
  program.subcommands.push_back(replay_command(bare_trace));
  return run_command_line(program, RETRACE_VERSION, argc, argv);
}

int become_full_program(char** argv) {
  try {
    const fs::path program = find_own_program("retrace-full");
    ::execv(program.c_str(), argv);
    fail_with_errno(program, "start it");
  } catch (const std::exception& error) {
    fmt::print(stderr, "retrace: {}\n", error.what());
    return kExitUnusable;
  }
}

}  // namespace
}  // namespace retrace

int main(int argc, char** argv) {
  using namespace retrace;
  return replays_bare_trace(argc, argv) ? run_replay_alone(argc, argv) : become_full_program(argv);
}
