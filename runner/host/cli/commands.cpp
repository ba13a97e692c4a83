#include "cli/commands.hpp"

#include "compat/commands.hpp"

namespace retrace {

Command retrace_program() {
  Command program{.name = "retrace",
                  .summary = "Replay recorded traces through a graphics driver and hold the pictures against goldens",
                  .examples = {"retrace run cases.yaml", "retrace replay game.trace -o frame.png"}};
  std::vector<Command>& commands = program.subcommands;
  commands.push_back(run_command());
  commands.push_back(compare_command());
  commands.push_back(cases_command());
  commands.push_back(hints_command());
  commands.push_back(approve_command());
  commands.push_back(add_command());
  commands.push_back(frames_command());
  commands.push_back(audit_command());
  commands.push_back(report_command());
  commands.push_back(diff_command());
  commands.push_back(cache_command());
  commands.push_back(replay_command());
  commands.push_back(trim_command());
  commands.push_back(serve_command());
  commands.push_back(bisect_command());
  commands.push_back(profile_command());
  commands.push_back(doctor_command());
  commands.push_back(piglit_command());
  commands.push_back(convert_command());
  commands.push_back(completion_command());
  commands.push_back(manual_command());
  return program;
}

std::string retrace_version() { return RETRACE_VERSION; }

}  // namespace retrace
