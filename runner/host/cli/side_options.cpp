#include "cli/side_options.hpp"

#include "cli/shared_options.hpp"
#include "manifest/driver_choice.hpp"

namespace retrace {

DriverOptions SideOptions::over(DriverOptions shared) const {
  DriverChoice& both = shared.choice;
  if (!lane.empty()) shared.lane = lane;
  if (!choice.libraries.empty() || choice.presets) {
    both.libraries = choice.libraries;
    both.presets = choice.presets;
  }
  if (!choice.remotes.empty()) both.remotes = choice.remotes;
  if (!choice.mesa.empty()) both.mesa = choice.mesa;
  if (!choice.device.empty()) both.device = choice.device;
  if (!choice.expected_renderer.empty()) both.expected_renderer = choice.expected_renderer;
  shared.variables.insert(shared.variables.end(), variables.begin(), variables.end());
  return shared;
}

Strings SideOptions::arguments(const std::string& name) const {
  Strings words = driver_arguments(choice);
  if (!lane.empty()) words.insert(words.end(), {"--lane", lane});
  for (const std::string& variable : variables) words.insert(words.end(), {"--env", variable});
  for (std::size_t at = 0; at < words.size(); at += 2) words[at] = fmt::format("--{}{}", name, words[at].substr(1));
  if (!backend.empty()) words.insert(words.begin(), {"--" + name, backend});
  return words;
}

void add_side_options(Command& command, const std::string& name, SideOptions& side) {
  const auto add = [&](const std::string& names, const char* value_name, const char* what, std::string& target) {
    add_driver_option(command, names, value_name, fmt::format("The {} of the {} side", what, name),
                      [&target](const std::string& text) { target = text; });
  };
  add(fmt::format("--{0}-backend,--{0}", name), "BACKEND", "backend", side.backend);
  add(fmt::format("--{}-lane", name), "LANE", "lane", side.lane);

  Command shared;
  shared.option("--env", "NAME=VALUE", side.variables, "");
  add_driver_options(shared, side.choice);
  for (Option& option : shared.options) {
    option.help = fmt::format("{} for the {} side alone", option.names, name);
    option.names = fmt::format("--{}{}", name, option.names.substr(1));
    command.options.push_back(std::move(option));
  }
}

}  // namespace retrace
