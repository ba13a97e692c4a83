#include "driver/vulkan.hpp"

#include <algorithm>

#include "driver/driver_environment.hpp"
#include "driver/worker.hpp"

namespace retrace {
namespace {

constexpr Seconds kListingLimit{120};
constexpr const char* kValidationLayer = "VK_LAYER_KHRONOS_validation";

// "info" makes the layer announce itself. With its cache or its limit on repeats, counts would differ between runs.
constexpr std::string_view kValidationSettings = R"(khronos_validation.report_flags = error,info
khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG
khronos_validation.log_filename = stdout
khronos_validation.enable_message_limit = false
khronos_validation.duplicate_message_limit = 0
khronos_validation.disables = VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT
)";

}  // namespace

VulkanFacts list_vulkan(const Environment& environment) {
  Environment unlayered = environment;
  unlayered["VK_INSTANCE_LAYERS"] = std::nullopt;
  DriverLog log;
  Worker worker(unlayered, {}, log);
  worker.start({.task = Start::Task::list_devices});
  return worker.expect<VulkanFacts>(Deadline(kListingLimit));
}

VulkanDevice choose_device(const VulkanFacts& vulkan, const std::string& wanted, bool software) {
  if (vulkan.devices.empty()) {
    fail(
        "the Vulkan loader finds no device; install a Vulkan driver (the package mesa-vulkan-drivers has one for the "
        "CPU), and check VK_ICD_FILENAMES and VK_DRIVER_FILES");
  }
  // A longer number is part of a name, as in "Radeon RX 6600".
  const std::optional<std::int64_t> index = wanted.size() <= 2 ? parse_integer(wanted) : std::nullopt;
  Strings listed;
  for (const VulkanDevice& device : vulkan.devices) {
    const bool fits = wanted.empty() ? !software || device.kind == "cpu"
                      : index        ? *index == std::ssize(listed)
                                     : contains(to_lower(device.name), to_lower(wanted));
    if (fits) return device;
    listed.push_back(fmt::format("{}: {}", listed.size(), device.name));
  }
  fail("there is no Vulkan device {}; the devices are {}",
       wanted.empty() ? "that runs on the CPU (install the package mesa-vulkan-drivers)" : "'" + wanted + "'",
       join(listed, "; "));
}

void select_device(const VulkanDevice& device, Environment& environment) {
  // Mesa's device-select layer reads these, for the devices of any vendor.
  environment["MESA_VK_DEVICE_SELECT"] = fmt::format("{:x}:{:x}", device.vendor_id, device.device_id);
  environment["MESA_VK_DEVICE_SELECT_FORCE_DEFAULT_DEVICE"] = "1";
  if (value_in(environment, "GALLIUM_DRIVER") != "zink") return;
  if (device.kind == "cpu") {
    environment["LIBGL_ALWAYS_SOFTWARE"] = "1";
  } else {
    environment["LIBGL_ALWAYS_SOFTWARE"] = std::nullopt;
    environment["MESA_LOADER_DRIVER_OVERRIDE"] = "zink";
  }
}

bool names_device(const std::string& renderer, const std::string& device_name) {
  return contains(to_lower(renderer), to_lower(device_name.substr(0, device_name.find(" ("))));
}

void enable_validation(const VulkanFacts& vulkan, const fs::path& folder, Environment& environment) {
  if (!contains(vulkan.layers, kValidationLayer)) {
    fail("the Vulkan loader does not find {}; install the package vulkan-validationlayers", kValidationLayer);
  }
  const fs::path settings = folder / "vk_layer_settings.txt";
  write_file(settings, kValidationSettings);
  environment["VK_LAYER_SETTINGS_PATH"] = settings;
  const std::optional<std::string> others = value_in(environment, "VK_INSTANCE_LAYERS");
  environment["VK_INSTANCE_LAYERS"] = others ? *others + ":" + kValidationLayer : kValidationLayer;
}

}  // namespace retrace
