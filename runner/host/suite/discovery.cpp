#include "suite/discovery.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <unordered_map>

#include "base/hash.hpp"
#include "manifest/names.hpp"
#include "suite/rack.hpp"
#include "suite/row_commands.hpp"

namespace retrace {
namespace {

std::string plain_name(const Row& row) {
  std::string name = row.test_name.substr(row.test_name.find('.') + 1);
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return name.starts_with("DISABLED_") ? "_" + name : name;  // GoogleTest would leave such a test out.
}

/// A quoted argument in which `text` stays text. `code` follows it, and is expanded.
std::string cmake_quoted(std::string_view text, std::string_view code = {}) {
  return fmt::format("\"{}{}\"", backslashed(text, "\\\"$"), code);
}

/// A test's name, to which a second call of retrace_discover_cases() may have to add.
std::string cmake_test_name(const Row& row) { return cmake_quoted(row.test_name, "${suffix}"); }

/// Adds one item to a list property. CTest appends each, whereas in one list a "[" would swallow the items after it.
std::string list_item(std::string_view property, std::string_view item, std::string_view code = {}) {
  return fmt::format(" {} {}", property, cmake_quoted(backslashed(item, ";"), code));
}

/// Each attempt may take two replays; the rest is for downloads, unpacking and waiting for a lock.
double ctest_time_limit(const Row& row, int retries) {
  constexpr double kSpareSeconds = 600;
  return std::ceil(row.timeout_seconds * 2 * (retries + 1.0) + kSpareSeconds);
}

std::string test_properties(const Row& row, const Strings& labels, const Suite& suite) {
  // Under GoogleTest's sharding variables, a test of another shard would pass without having run.
  std::string properties = fmt::format(
      "COST {:f} TIMEOUT {:.0f} SKIP_RETURN_CODE {} ENVIRONMENT_MODIFICATION "
      "\"GTEST_TOTAL_SHARDS=unset:;GTEST_SHARD_INDEX=unset:\"",
      row.cost, ctest_time_limit(row, suite.options().retries), kExitAllSkipped);
  for (const std::string& label : labels) properties += list_item("LABELS", label);
  if (!row.driver.remotes.empty()) {
    properties += fmt::format(" RESOURCE_GROUPS {}:1", resource_type_of(row));
  } else if (row.driver.helper && !row.driver.helper->socket.empty()) {
    properties += list_item("RESOURCE_LOCK", row.driver.helper->socket.native());
  }
  for (const Row* writer : suite.waits_for(row)) properties += list_item("DEPENDS", writer->test_name, "${suffix}");
  return properties;
}

}  // namespace

Strings parameter_names(const std::vector<Row>& rows) {
  Strings names;
  std::unordered_map<std::string, int> uses;
  for (const Row& row : rows) ++uses[names.emplace_back(plain_name(row))];
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (uses[names[i]] > 1) names[i] += "_" + sha256(rows[i].test_name).substr(0, 8);
  }
  return names;
}

std::string ctest_script(const Suite& suite, const CTestOptions& options) {
  for (const std::string& label : options.labels) {
    if (const std::string_view built_in = built_in_label_in(label); !built_in.empty()) {
      fail("the label '{}' holds '{}', so `ctest -L {}` would select it too", label, built_in, built_in);
    }
  }
  const std::vector<Row>& rows = suite.rows();
  const Strings names = parameter_names(rows);
  const std::vector<int> shards = options.shards ? assign_shards(rows, *options.shards) : std::vector<int>();

  std::string command = "\"${program}\" --manifest " + cmake_quoted(rows.at(0).manifest.string()) +
                        " --output \"${output}\" --ctest-mark";
  for (const std::string& word : load_arguments(suite.options().load)) command += " " + cmake_quoted(word);
  if (suite.options().retries > 0) command += fmt::format(" --retries {}", suite.options().retries);

  std::string script = "_retrace_claim_names(";
  for (const Row& row : rows) script += md5(row.test_name) + " ";
  script += ")\n";
  forget_lost_devices(rows);  // ctest is starting a run.
  std::map<std::string, std::size_t> racks;
  for (const Row& row : rows) {
    if (!row.driver.remotes.empty()) racks[resource_type_of(row)] = row.driver.remotes.size();
  }
  for (const auto& [type, count] : racks) script += fmt::format("_retrace_add_devices({} {})\n", type, count);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Strings labels = rows[i].labels;
    labels.insert(labels.end(), options.labels.begin(), options.labels.end());
    if (options.shards) labels.push_back(fmt::format("shard-{}-of-{}", shards[i], *options.shards));
    const std::string name = cmake_test_name(rows[i]);
    std::string own = options.shards ? fmt::format(" --ctest-shard={}/{}", shards[i], *options.shards) : "";
    if (!options.excerpts.empty()) own += " --ctest-excerpt " + cmake_quoted(options.excerpts[i]);
    script += fmt::format("add_test({} {}{} --gtest_filter={}{})\n", name, command, own, options.test_prefix, names[i]);
    script += fmt::format("set_tests_properties({} PROPERTIES {})\n", name, test_properties(rows[i], labels, suite));
  }
  return script;
}

}  // namespace retrace
