#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "base/text.hpp"

// The "devices" task asks the Vulkan loader, and answers {"type": "done", "vulkan": VulkanFacts}.

namespace retrace {

struct VulkanDevice {
  std::string name;
  std::string kind;     ///< "cpu", "integrated", "discrete", "virtual" or "other".
  std::string version;  ///< Of Vulkan, such as "1.3.230".
  std::uint32_t vendor_id = 0;
  std::uint32_t device_id = 0;
};
RETRACE_JSON_DECLARE(VulkanDevice);

struct VulkanFacts {
  std::vector<VulkanDevice> devices;
  Strings layers;
};
RETRACE_JSON_DECLARE(VulkanFacts);

}  // namespace retrace
