#include "gl/stand_ins.hpp"

#include <string_view>
#include <tuple>

namespace retrace {

const Function* function_recorded_as(const std::string& name) {
  constexpr std::pair<std::string_view, std::string_view> kStandIns[] = {
      {"glBlendEquationSeparateATI", "glBlendEquationSeparate"},
      {"glFinishRenderAPPLE", "glFinish"},
      {"glFlushRenderAPPLE", "glFlush"},
      {"glSwapAPPLE", "glFlush"},
      {"glPNTrianglesfATIX", "glPNTrianglesfATI"},
      {"glPNTrianglesiATIX", "glPNTrianglesiATI"}};
  if (const Function* function = find_function(name)) return function;
  for (const auto& [recorded, stand_in] : kStandIns) {
    if (name == recorded) return find_function(stand_in);
  }
  constexpr std::string_view kAngle = "ANGLE";
  return name.ends_with(kAngle) ? find_function(name.substr(0, name.size() - kAngle.size()) + "EXT") : nullptr;
}

std::optional<PlainerFunction> plainer_multisampling(const Function& function, const Features& features) {
  constexpr std::tuple<std::string_view, std::string_view, std::size_t> kPlainer[] = {
      {"glRenderbufferStorageMultisampleCoverageNV", "glRenderbufferStorageMultisample", 1},
      {"glRenderbufferStorageMultisampleAdvancedAMD", "glRenderbufferStorageMultisample", 1},
      {"glNamedRenderbufferStorageMultisampleAdvancedAMD", "glNamedRenderbufferStorageMultisample", 1},
      {"glTexImage2DMultisampleCoverageNV", "glTexImage2DMultisample", 1},
      {"glTexImage3DMultisampleCoverageNV", "glTexImage3DMultisample", 1},
      // Phones resolve these by themselves. Without that, all attachments must have one sample.
      {"glRenderbufferStorageMultisampleEXT", "glRenderbufferStorage", 1},
      {"glRenderbufferStorageMultisampleIMG", "glRenderbufferStorage", 1},
      {"glFramebufferTexture2DMultisampleEXT", "glFramebufferTexture2D", 5},
      {"glFramebufferTexture2DMultisampleIMG", "glFramebufferTexture2D", 5},
      {"glFramebufferTextureMultisampleMultiviewOVR", "glFramebufferTextureMultiviewOVR", 4}};
  for (const auto& [recorded, plainer, dropped] : kPlainer) {
    if (function.name != recorded || features.offers_any(function.providers)) continue;
    // In desktop GL this name is the ordinary function, which an alias serves.
    if (recorded == "glRenderbufferStorageMultisampleEXT" && !features.profile.es) break;
    return PlainerFunction{find_function(plainer), dropped};
  }
  return std::nullopt;
}

}  // namespace retrace
