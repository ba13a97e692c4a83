#pragma once

#include <string>

#include "suite/run.hpp"

namespace retrace {

/// Whether `serve` and `bisect` can look into the row's trace.
bool is_apitrace(const Row& row);

/// How a printed command starts: plain "retrace" where PATH leads to this very program.
std::string retrace_program_word();

/// The command-line options that stand for `load`, with paths that hold from any working folder.
Strings load_arguments(const LoadOptions& load);

/// The `retrace run` line for this row alone.
std::string repeat_line(const Row& row, const RunOptions& options);

/// The `retrace approve` line for a row's picture in `output`.
std::string approve_line(const Row& row, const fs::path& output, const LoadOptions& load, bool as_override);

/// Fills in the commands of a row's result, and those of its targets.
void add_commands(Result& result, const Row& row, const Suite& suite);

}  // namespace retrace
