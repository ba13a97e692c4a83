#pragma once

#include "base/command.hpp"

namespace retrace {

/// A command, and the words that call it: "retrace piglit compare".
struct CommandPath {
  std::string words;
  const Command& command;
};

/// The program and all commands below it, each before its subcommands. They refer to `program`.
std::vector<CommandPath> all_commands(const Command& program);

/// An option's help, with the values that it takes.
std::string help_with_choices(const Option& option);

}  // namespace retrace
