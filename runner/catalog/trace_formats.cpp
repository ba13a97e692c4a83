#include "catalog/trace_formats.hpp"

#include "catalog/driver.hpp"

namespace retrace {

const FormatSupport& format_support(std::string_view trace_file, std::string_view replayer) {
  static const Strings both = {kDirectGles, kDirectVulkan};
  static const FormatSupport native{"a trace", both, {kMonolith, kVerify, kInproc, kSpawn}};
  static const FormatSupport eglretrace{"replayer: apitrace", both, {kMonolith}};
  static const std::vector<FormatSupport> by_extension = {
      {".gfxr", {kDirectVulkan}, {kMonolith}},
      {".rdc", both, {kMonolith}},
      {".trace-dxgi", both, {kMonolith}},
  };
  const std::string file = to_lower(trace_file);
  for (const FormatSupport& format : by_extension) {
    if (file.ends_with(format.name)) return format;
  }
  return replayer == "apitrace" ? eglretrace : native;
}

}  // namespace retrace
