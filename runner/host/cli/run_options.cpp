#include "cli/run_options.hpp"

#include "cli/shared_options.hpp"

namespace retrace {
namespace {

Strings update_mode_names() { return {"changed", "missing", "all"}; }

/// A variable that switches something on: "1" for any way of saying yes, one of `modes`, or nothing for no.
std::optional<std::string> switch_variable(const std::string& name, Strings modes = {}) {
  const std::string value = to_lower(environment_variable(name).value_or("0"));
  if (contains(Strings{"0", "no", "off", "false"}, value)) return std::nullopt;
  if (contains(Strings{"1", "yes", "on", "true"}, value)) return "1";
  if (contains(modes, value)) return value;
  modes.insert(modes.begin(), {"0", "1"});
  fail("{}: '{}' is not one of {}", name, value, join(modes, ", "));
}

int retries_from_environment() {
  int retries = 0;
  try {
    retrace::parse_argument(environment_variable("RETRACE_RETRIES").value_or("0"), retries);
  } catch (const Error& error) {
    fail("RETRACE_RETRIES: {}", error.what());
  }
  return retries;
}

}  // namespace

void RunArguments::add_to(Command& command) {
  command.option("--output", "DIR", options_.output, "Where the results go (default: retrace-results)");
  command.option("--update-goldens", "MODE", update_, "Write the goldens that fail or are missing, or as =MODE says")
      .one_of(update_mode_names())
      .implies("changed");
  command.flag("--full-replay", full_replay_, "Run every call, also where a case asks for fast-forward");
  command.flag("--fast-forward", fast_forward_, "Leave out the calls that cannot reach the picture, in every case");
  command.option("--retries", "N", retries_, "Try a failing row up to N more times; one that then passes is a flake");
  add_load_options(command, options_.load);
}

RunOptions RunArguments::resolve() const {
  if (full_replay_ && fast_forward_) fail("--full-replay and --fast-forward exclude each other");
  if (options_.output.empty()) fail("--output: the folder's name is empty");
  RunOptions options = options_;
  options.retries = retries_ ? *retries_ : retries_from_environment();
  if (full_replay_) {
    options.replay = ReplayMode::full;
  } else if (fast_forward_ || switch_variable("RETRACE_FAST_FORWARD")) {
    options.replay = ReplayMode::fast_forward;
  }
  if (const auto mode = update_ ? update_ : switch_variable("RETRACE_UPDATE_GOLDENS", update_mode_names())) {
    options.update = *mode == "all" ? UpdateMode::all : *mode == "missing" ? UpdateMode::missing : UpdateMode::changed;
  }
  return options;
}

}  // namespace retrace
