#include "driver/replayer.hpp"

#include <algorithm>

namespace retrace {

void Replayers::add(std::unique_ptr<Replayer> replayer) { replayers_.push_back(std::move(replayer)); }

const Replayer& Replayers::find(const fs::path& trace, const std::string& name) const {
  const std::string extension = to_lower(trace.extension().string());
  Strings known;
  for (const auto& replayer : replayers_) {
    const Replayer::Traits traits = replayer->traits();
    if (name.empty() && !traits.is_default) continue;
    if (name.empty() ? traits.extension == extension : traits.name == name) return *replayer;
    known.push_back(name.empty() ? traits.extension : traits.name);
  }
  std::ranges::sort(known);
  if (!name.empty()) fail("there is no replayer '{}'; the known ones are {}", name, join(known, ", "));
  fail_at({trace}, "no replayer reads {}; the known extensions are {}",
          extension.empty() ? "a file without an extension" : extension + " files", join(known, ", "));
}

std::vector<Tool> Replayers::tools() const {
  std::vector<Tool> all;
  for (const auto& replayer : replayers_) {
    for (Tool& tool : replayer->tools()) {
      if (std::ranges::find(all, tool.name, &Tool::name) == all.end()) all.push_back(std::move(tool));
    }
  }
  return all;
}

}  // namespace retrace
