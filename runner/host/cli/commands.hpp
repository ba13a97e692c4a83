#pragma once

#include "base/command.hpp"

namespace retrace {

/// retrace itself, with all of its commands.
Command retrace_program();
std::string retrace_version();

/// Parses the arguments, runs the command that they name, prints any error and returns the exit status.
int run_command_line(const Command& program, const std::string& version, int argc, const char* const* argv);

// Each has a file of its own.
Command run_command();
Command hints_command();
Command approve_command();
Command add_command();
Command frames_command();
Command audit_command();
Command report_command();
Command cache_command();
Command compare_command();
Command completion_command();
Command convert_command();
Command diff_command();
Command doctor_command();
Command manual_command();
Command serve_command();
Command bisect_command();
Command profile_command();
Command replay_command();
Command trim_command();

}  // namespace retrace
