#pragma once

#include <map>
#include <optional>
#include <string>

#include "driver/replayer.hpp"

namespace retrace {

/// A program that is not ours.
struct OutsideTool {
  const char* key;      ///< Its name in the settings, as piglit.conf spells it.
  const char* program;  ///< What runs if nothing is set.
  const char* purpose;
  const char* remedy;  ///< Such as "install the package apitrace".
};

/// Where the outside tools are and what else they are passed. For a tool whose key is `some-tool`, the first of these
/// that is set counts:
///   RETRACE_SOME_TOOL        PIGLIT_REPLAY_SOME_TOOL_BINARY       some-tool_bin in piglit.conf's [replay]
///   RETRACE_SOME_TOOL_ARGS   PIGLIT_REPLAY_SOME_TOOL_EXTRA_ARGS   some-tool_extra_args
class ToolSettings {
 public:
  /// Without a file, it looks for piglit.conf where piglit does.
  explicit ToolSettings(const fs::path& piglit_conf = {});

  /// The program and its extra arguments.
  Strings command(const OutsideTool& tool) const;
  Tool describe(const OutsideTool& tool) const;
  /// A setting that only piglit has: PIGLIT_REPLAY_<KEY>, or else `key` in piglit.conf.
  std::optional<std::string> piglit_setting(const std::string& key) const;

 private:
  std::optional<std::string> first_set(const Strings& variables, const std::string& key) const;

  std::map<std::string, std::string> replay_section_;
};

}  // namespace retrace
