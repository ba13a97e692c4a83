#include <algorithm>

#include "compat/mesa/commands.hpp"
#include "compat/mesa/piglit_file.hpp"

namespace retrace {

std::string piglit_query_traces(const fs::path& yaml, const std::string& device_name,
                                const std::optional<std::string>& extensions, bool with_checksums) {
  const PiglitFile file(Document::read(yaml));
  if (!device_name.empty()) file.require_device(device_name);
  Strings lines;
  for (const PiglitTrace& trace : file.traces()) {
    const PiglitExpectation* expectation = trace.on(device_name);
    if (!device_name.empty() && (expectation == nullptr || expectation->is_dropped())) continue;
    const auto& all = trace.expectations;
    if (!all.empty() && std::ranges::all_of(all, &PiglitExpectation::is_dropped)) continue;
    if (extensions && !contains(split(*extensions, ','), fs::path(trace.path).extension().native())) continue;
    lines.push_back(trace.path);
    if (with_checksums) lines.push_back(expectation == nullptr ? "" : expectation->checksum);
  }
  return join(lines, "\n");
}

std::string piglit_query_checksum(const fs::path& yaml, const std::string& device_name, const std::string& path) {
  const PiglitFile file(Document::read(yaml));
  if (!device_name.empty()) file.require_device(device_name);
  const PiglitExpectation* expectation = file.find(path, device_name);
  return expectation == nullptr ? "" : expectation->checksum;
}

std::string piglit_query_download_url(const fs::path& yaml) { return PiglitFile(Document::read(yaml)).download_url(); }

}  // namespace retrace
