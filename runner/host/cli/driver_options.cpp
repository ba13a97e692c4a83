#include "cli/driver_options.hpp"

#include "cli/shared_options.hpp"
#include "manifest/manifest.hpp"

namespace retrace {

Environment parse_variables(std::string_view option, const Strings& variables) {
  Environment environment;
  for (const std::string& variable : variables) {
    const std::size_t sign = variable.find('=');
    if (sign == 0 || sign == std::string::npos) fail("{}: '{}' is not of the form NAME=VALUE", option, variable);
    environment[variable.substr(0, sign)] = variable.substr(sign + 1);
  }
  return environment;
}

Driver DriverOptions::driver(const std::string& backend) const {
  DriverPart part;
  part.environment = environment();
  return (manifest.empty() ? DriverTable() : Manifest::read(manifest).drivers).driver(backend, lane, choice, part);
}

void add_driver_options(Command& command, DriverOptions& options) {
  command.option("--lane", "LANE", options.lane, "monolith (the default), verify, inproc or spawn");
  command.option("--manifest", "FILE", options.manifest, "Use the backends and lanes that this manifest defines");
  command.option("--env", "NAME=VALUE", options.variables, "Set a variable for the driver; may be repeated");
  add_driver_options(command, options.choice);
}

}  // namespace retrace
