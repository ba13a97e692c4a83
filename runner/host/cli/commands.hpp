#pragma once

#include "cli/command.hpp"

namespace retrace {

/// retrace itself, with all of its commands.
Command retrace_program();
std::string retrace_version();

// Each has a file of its own.
Command run_command();
Command cases_command();
Command hints_command();
Command approve_command();
Command add_command();
Command audit_command();
Command report_command();
Command cache_command();
Command completion_command();
Command convert_command();
Command diff_command();
Command doctor_command();
Command manual_command();
Command piglit_command();
Command serve_command();
Command bisect_command();
Command profile_command();
Command replay_command();

}  // namespace retrace
