#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "base/text.hpp"

namespace retrace {

struct VulkanDevice {
  std::string name;
  std::string kind;     ///< "cpu", "integrated", "discrete", "virtual" or "other".
  std::string version;  ///< Of Vulkan, such as "1.3.230".
  std::uint32_t vendor_id = 0;
  std::uint32_t device_id = 0;
  RETRACE_FIELDS(name, kind, version, vendor_id, device_id)
};

struct VulkanFacts {
  std::vector<VulkanDevice> devices;
  Strings layers;
  RETRACE_FIELDS(devices, layers)
};

struct EglFacts {
  int device_count = 0;  ///< Those that DriverRequest::device can choose.
  bool has_es = true;    ///< False only if the default display starts and has no OpenGL ES.
  RETRACE_FIELDS(device_count, has_es)
};

}  // namespace retrace
