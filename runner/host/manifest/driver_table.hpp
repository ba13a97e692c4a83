#pragma once

#include <memory>
#include <string>
#include <vector>

#include "manifest/document.hpp"
#include "manifest/driver.hpp"

namespace retrace {

/// A backend or a lane: a preset, and what the manifest adds to it.
struct Definition {
  std::string name;
  std::string preset;                                    ///< Empty for a backend that extends none.
  std::vector<std::shared_ptr<const DriverPart>> parts;  ///< Shared with those that extend it.
};

/// The backends and the lanes that a manifest can name, the built-in ones first.
struct DriverTable {
  DriverTable();

  std::vector<Definition> backends;
  std::vector<Definition> lanes;
  bool software = false;

  /// These throw an Error at `place` that lists the known ones.
  const Definition& backend(const std::string& name, const Place& place = {}) const;
  const Definition& lane(const std::string& name, const Place& place = {}) const;

  /// Later parts win: the backend, the lane, `for_case`, and then the user's choice.
  Driver driver(const std::string& backend, const std::string& lane, const DriverChoice& choice,
                const DriverPart& for_case = {}) const;
};

/// Reads `backends`, `lanes` and `software_drivers` of a manifest. Relative paths start at `folder`.
DriverTable read_driver_table(const Node& manifest, const fs::path& folder);

/// Adds the variables of an `env` map. "{manifest}" in a value stands for `folder`.
void read_environment(const Node& node, const fs::path& folder, Environment& environment);
void read_known_messages(const Node& node, std::vector<KnownMessage>& messages);

}  // namespace retrace
