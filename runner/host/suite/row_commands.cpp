#include "suite/row_commands.hpp"

#include <map>
#include <utility>

#include "base/own_programs.hpp"
#include "manifest/driver_choice.hpp"

namespace retrace {
namespace {

void append_words(Strings& words, const Strings& more) { words.insert(words.end(), more.begin(), more.end()); }

std::string absolute_path(const fs::path& path) { return fs::absolute(path).lexically_normal(); }

std::string as_literal_glob(const std::string& name) { return backslashed(name, "*?[\\"); }

std::string line_for(const char* command, const Row& row, const Strings& arguments, const LoadOptions& load) {
  Strings words = {retrace_program_word(), command, absolute_path(row.manifest)};
  append_words(words, arguments);
  append_words(words, load_arguments(load));
  return shell_line(words);
}

/// Of several remotes, the one that ran the row.
LoadOptions on_its_device(LoadOptions load, const Row& row) {
  load.driver.remotes = row.driver.remotes;
  return load;
}

}  // namespace

std::string repeat_line(const Row& row, const RunOptions& options) {
  Strings words = {"--case",       as_literal_glob(row.case_name), "--backend", row.driver.backend, "--lane",
                   row.driver.lane};
  append_words(words, {"--output", absolute_path(options.output)});
  if (options.update || options.replay == ReplayMode::full) {
    words.emplace_back("--full-replay");
  } else if (options.replay == ReplayMode::fast_forward) {
    words.emplace_back("--fast-forward");
  }
  return line_for("run", row, words, on_its_device(options.load, row));
}

namespace {

/// The first other backend of the case, which is the one that is most likely to be right; or else a built-in one.
std::string other_backend(const Row& row, const std::vector<Row>& rows) {
  for (const Row& other : rows) {
    if (other.case_name == row.case_name && other.driver.backend != row.driver.backend) return other.driver.backend;
  }
  return row.driver.backend == kDirectGles ? kDirectVulkan : kDirectGles;
}

/// The good side is the row without its likely culprits: its lane and the user's library, or else its backend.
std::string bisect_line(const Row& row, const Result& result, const Suite& suite, const Strings& target) {
  const Driver& bad = row.driver;
  LoadOptions load = suite.options().load;
  if (!load.driver.remotes.empty()) load = on_its_device(load, row);  // Else the good backend keeps its own.
  load.driver.expected_renderer.clear();                              // It is not that of the good side.
  const bool blames_lane = bad.lane != kMonolith && bad.lane != kVerify;
  const bool blames_library = !load.driver.libraries.empty();
  const std::string good = blames_lane || blames_library ? bad.backend : other_backend(row, suite.rows());
  Strings words = {"--case", as_literal_glob(row.case_name), "--good", good, "--bad", bad.backend};
  append_words(words, target);
  if (blames_lane) append_words(words, {"--bad-lane", bad.lane});
  if (blames_library) {
    for (const std::string& library : std::exchange(load.driver.libraries, {}))
      append_words(words, {"--bad-library", library_path(library)});
  }
  if (result.fast_forwarded != row.fast_forward)
    words.emplace_back(result.fast_forwarded ? "--fast-forward" : "--full-replay");
  return line_for("bisect", row, words, load);
}

/// bisect looks for pixels that differ, so it cannot find a GL error that left the picture right.
bool has_wrong_picture(const Row& row, const Result& result) {
  if (result.ssim) return *result.ssim < row.expected.gate.threshold || !result.regions.empty();
  return !result.actual_checksum.empty() && result.actual_checksum != to_lower(result.expected_checksum);
}

/// For a row of one picture. `target` is the option that picks it among several.
std::map<std::string, std::string> commands_for(const Row& row, const Result& result, const Suite& suite,
                                                const Strings& target) {
  const RunOptions& options = suite.options();
  std::map<std::string, std::string> commands = {{"repeat", repeat_line(row, options)}};
  if (awaits_approval(result) && is_monolith(row)) {
    // A golden that is not there to differ from is its owner's to write.
    const bool owns = suite.writers().writes(row);
    if (owns || result.ssim) commands["approve"] = approve_line(row, options.output, options.load, !owns);
  }
  if (!is_apitrace(row) || result.trace_sha256.empty()) return commands;

  Strings served = {"--case", as_literal_glob(row.case_name), "--backend", row.driver.backend};
  if (!is_monolith(row)) append_words(served, {"--lane", row.driver.lane});
  append_words(served, target);
  commands["serve"] = line_for("serve", row, served, on_its_device(options.load, row));
  if (has_wrong_picture(row, result)) commands["bisect"] = bisect_line(row, result, suite, target);
  return commands;
}

}  // namespace

bool is_apitrace(const Row& row) {
  return (row.trace.member.empty() ? row.trace.file : fs::path(row.trace.member)).extension() == ".trace";
}

std::string retrace_program_word() {
  static const std::string word = [] {
    const fs::path ours = find_own_program("retrace");
    std::error_code ignored;
    return fs::equivalent(find_program("retrace").value_or(""), ours, ignored) ? "retrace" : ours.string();
  }();
  return word;
}

Strings load_arguments(const LoadOptions& load) {
  Strings words = driver_arguments(load.driver);
  if (!load.device_name.empty()) append_words(words, {"--device-name", load.device_name});
  if (!load.db_path.empty()) append_words(words, {"--db-path", absolute_path(load.db_path)});
  return words;
}

std::string approve_line(const Row& row, const fs::path& output, const LoadOptions& load, bool as_override) {
  Strings words = {absolute_path(output), "--case", as_literal_glob(row.case_name), "--backend", row.driver.backend};
  if (as_override) words.emplace_back("--as-override");
  // Without the driver's options it also suits a checkout in which the library was built anew.
  return line_for("approve", row, words, {.device_name = load.device_name, .db_path = load.db_path});
}

void add_commands(Result& result, const Row& row, const Suite& suite) {
  if (row.manifest.empty()) return;  // These commands all name one.
  if (result.targets.empty()) {
    result.commands = commands_for(row, result, suite, {});
    return;
  }
  const std::vector<Row> parts = split_by_target(row);
  const std::vector<Result> outcomes = split_by_target(result);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    TargetResult& target = result.targets[i];
    target.commands = commands_for(parts[i], outcomes[i], suite, {"--call", std::to_string(target.call.value_or(0))});
    if (target.call == result.call) result.commands = target.commands;
  }
}

}  // namespace retrace
