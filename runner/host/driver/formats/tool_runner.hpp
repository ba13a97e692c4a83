#pragma once

#include <optional>
#include <string>

#include "driver/formats/tool_settings.hpp"
#include "driver/session.hpp"
#include "driver/virtual_display.hpp"

namespace retrace {

/// Runs outside tools for one replay. The session must outlive it.
class ToolRunner {
 public:
  /// Throws an Error if the job asks for something that only our own replayer can do.
  explicit ToolRunner(Session& session);

  Session& session() { return session_; }
  const ToolSettings& settings() const { return settings_; }
  /// Absolute, so that no tool takes it for an option.
  std::string trace() const;
  /// The tool with the user's extra arguments. Throws an Error that says what to install if it is missing.
  Strings command(const OutsideTool& tool) const;
  /// A variable as a tool would see it.
  std::optional<std::string> variable(const std::string& name) const;

  /// Starts a private X server for the tools that follow, unless they have a display.
  void provide_display();
  /// Returns what the tool printed. Ends the replay unless it exits with 0 in time.
  std::string run(Strings command, const Strings& arguments, Environment environment = {});
  /// The same for a tool that draws with Vulkan. It is an Error if the loader saw it use another device than ours.
  std::string run_on_vulkan(Strings command, const Strings& arguments);
  /// Throws an Error unless `device`, which a tool says that it used, is the chosen one.
  void prove_vulkan_device(const std::string& device);

 private:
  Session& session_;
  ToolSettings settings_;
  std::optional<VirtualDisplay> display_;
};

}  // namespace retrace
