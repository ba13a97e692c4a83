#include "protocol/devices.hpp"

#include "base/json.hpp"

namespace retrace {

RETRACE_JSON_FIELDS(VulkanDevice, name, kind, version, vendor_id, device_id)
RETRACE_JSON_FIELDS(VulkanFacts, devices, layers)

}  // namespace retrace
