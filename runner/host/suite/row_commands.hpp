#pragma once

#include <map>
#include <string>

#include "suite/run.hpp"

namespace retrace {

/// How a printed command starts: plain "retrace" where PATH leads to this very program.
std::string retrace_program_word();

/// The command-line options that stand for `load`, with paths that hold from any working folder.
Strings load_arguments(const LoadOptions& load);

/// The `retrace approve` line for a row's picture in `output`.
std::string approve_line(const Row& row, const fs::path& output, const LoadOptions& load, bool as_override);

/// Result::commands for a row that ended with `result`.
std::map<std::string, std::string> commands_for(const Row& row, const Result& result, const Suite& suite);

}  // namespace retrace
