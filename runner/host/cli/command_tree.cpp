#include "cli/command_tree.hpp"

namespace retrace {
namespace {

void collect_commands(const std::string& words, const Command& command, std::vector<CommandPath>& paths) {
  paths.push_back({words, command});
  for (const Command& subcommand : command.subcommands) {
    collect_commands(words + " " + subcommand.name, subcommand, paths);
  }
}

}  // namespace

std::vector<CommandPath> all_commands(const Command& program) {
  std::vector<CommandPath> paths;
  collect_commands(program.name, program, paths);
  return paths;
}

std::string help_with_choices(const Option& option) {
  return option.choices.empty() ? option.help : fmt::format("{} ({})", option.help, join(option.choices, ", "));
}

}  // namespace retrace
