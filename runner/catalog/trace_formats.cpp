#include "catalog/trace_formats.hpp"

#include "catalog/driver.hpp"
#include "catalog/renderdoc_api.hpp"

namespace retrace {

const FormatSupport& format_support(const fs::path& trace_file, std::string_view replayer) {
  static const Strings both = {kDirectGles, kDirectVulkan};
  static const FormatSupport native{"a trace", both, {kMonolith, kVerify, kInproc, kSpawn}};
  static const FormatSupport eglretrace{"replayer: apitrace", both, {kMonolith}};
  static const std::vector<FormatSupport> by_extension = {
      {".gfxr", {kDirectVulkan}, {kMonolith}},
      {".rdc", both, {kMonolith}},
      {".trace-dxgi", both, {kMonolith}},
  };
  static const FormatSupport vulkan_capture{"a Vulkan .rdc", {kDirectVulkan}, {kMonolith}};
  const std::string file = to_lower(trace_file.native());
  if (file.ends_with(".rdc") && renderdoc_api(trace_file) == "Vulkan") return vulkan_capture;
  for (const FormatSupport& format : by_extension) {
    if (file.ends_with(format.name)) return format;
  }
  return replayer == "apitrace" ? eglretrace : native;
}

}  // namespace retrace
