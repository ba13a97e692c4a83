#include "manifest/trace_formats.hpp"

#include <algorithm>

#include "manifest/driver.hpp"
#include "manifest/renderdoc_api.hpp"

namespace retrace {
namespace {

/// Each is named by its extension. The first also stands for the formats that are not known here.
const std::vector<FormatSupport>& known_formats() {
  static const Strings both = {kDirectGles, kDirectVulkan};
  static const std::vector<FormatSupport> formats = {
      {".trace", both, {kMonolith, kVerify, kInproc, kSpawn}},
      {".gfxr", {kDirectVulkan}, {kMonolith}},
      {".rdc", both, {kMonolith}},
      {".trace-dxgi", both, {kMonolith}},
  };
  return formats;
}

const FormatSupport* format_by_extension(const fs::path& file) {
  const auto found = std::ranges::find(known_formats(), to_lower(file.extension().native()), &FormatSupport::name);
  return found == known_formats().end() ? nullptr : &*found;
}

}  // namespace

FormatSupport format_support(const fs::path& trace_file, std::string_view replayer) {
  const FormatSupport& native = known_formats().front();
  static const FormatSupport eglretrace{"replayer: apitrace", native.backends, {kMonolith}};
  static const FormatSupport vulkan_capture{"a Vulkan .rdc", {kDirectVulkan}, {kMonolith}};
  const FormatSupport* format = format_by_extension(trace_file);
  if (format == nullptr || format == &native) return replayer == "apitrace" ? eglretrace : native;
  return format->name == ".rdc" && renderdoc_api(trace_file) == "Vulkan" ? vulkan_capture : *format;
}

bool is_trace_name(const fs::path& file) { return format_by_extension(file) != nullptr; }

}  // namespace retrace
