#include "driver/formats/tool_settings.hpp"

#include <algorithm>
#include <cctype>
#include <sstream>

#include "base/process.hpp"

namespace retrace {
namespace {

std::string as_variable(std::string key) {
  std::ranges::transform(key, key.begin(), [](unsigned char c) { return c == '-' ? '_' : std::toupper(c); });
  return key;
}

fs::path find_piglit_conf() {
  std::vector<fs::path> folders = {"."};
  if (const auto folder = environment_variable("XDG_CONFIG_HOME")) {
    folders.emplace_back(*folder);
  } else if (const auto home = environment_variable("HOME")) {
    folders.push_back(fs::path(*home) / ".config");
  }
  if (const auto folder = environment_variable("PIGLIT_SOURCE_DIR")) folders.emplace_back(*folder);
  for (const fs::path& folder : folders) {
    std::error_code ignored;
    if (fs::is_regular_file(folder / "piglit.conf", ignored)) return folder / "piglit.conf";
  }
  return {};
}

/// Reads the syntax of Python's configparser, in which a line that is indented further continues the value above it.
std::map<std::string, std::string> read_replay_section(const fs::path& file) {
  std::string text = read_file(file, 1 << 20);
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  std::map<std::string, std::map<std::string, std::string>> sections;
  std::optional<std::string> section;
  std::string* value = nullptr;
  std::size_t key_indent = 0;
  int number = 0;
  for (const std::string& line : split(text, '\n')) {
    ++number;
    const std::string_view content = trim(line);
    if (content.empty() || content.starts_with('#') || content.starts_with(';')) continue;
    const std::size_t indent = line.find_first_not_of(" \t");
    if (value != nullptr && indent > key_indent) {
      *value = trim(fmt::format("{} {}", *value, content));
    } else if (content.starts_with('[')) {
      if (!contains(content, "]")) fail_at({file, number}, "the name of this section lacks its ']'");
      section = content.substr(1, content.find(']') - 1);
      value = nullptr;
    } else {
      if (!section) fail_at({file, number}, "this setting stands before any [section]");
      const std::size_t sign = content.find_first_of("=:");
      value = &sections[*section][to_lower(trim(content.substr(0, sign)))];
      *value = sign == std::string_view::npos ? "" : trim(content.substr(sign + 1));
      key_indent = indent;
    }
  }
  sections["replay"].merge(sections["DEFAULT"]);
  return sections["replay"];
}

}  // namespace

ToolSettings::ToolSettings(const fs::path& piglit_conf) {
  const fs::path file = piglit_conf.empty() ? find_piglit_conf() : piglit_conf;
  if (!file.empty()) replay_section_ = read_replay_section(file);
}

Strings ToolSettings::command(const OutsideTool& tool) const {
  const std::string key = tool.key;
  const std::string ours = "RETRACE_" + as_variable(key);
  const std::string piglits = "PIGLIT_REPLAY_" + as_variable(key);
  Strings words = {first_set({ours, piglits + "_BINARY"}, key + "_bin").value_or(tool.program)};
  std::istringstream extra(first_set({ours + "_ARGS", piglits + "_EXTRA_ARGS"}, key + "_extra_args").value_or(""));
  for (std::string word; extra >> word;) words.push_back(word);
  return words;
}

Tool ToolSettings::describe(const OutsideTool& tool) const {
  return {.name = tool.key,
          .purpose = tool.purpose,
          .found = find_program(command(tool).front()),
          .install_hint = fmt::format("{}, or give its path in RETRACE_{}", tool.remedy, as_variable(tool.key))};
}

std::optional<std::string> ToolSettings::piglit_setting(const std::string& key) const {
  return first_set({"PIGLIT_REPLAY_" + as_variable(key)}, key);
}

std::optional<std::string> ToolSettings::first_set(const Strings& variables, const std::string& key) const {
  for (const std::string& variable : variables) {
    if (auto value = environment_variable(variable)) return value;
  }
  const auto found = replay_section_.find(key);
  if (found == replay_section_.end() || found->second.empty()) return std::nullopt;
  return found->second;
}

}  // namespace retrace
