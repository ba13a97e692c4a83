#include "driver/vulkan.hpp"

#include <algorithm>
#include <cstdlib>

#include "driver/devices.hpp"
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

VulkanFacts list_vulkan(Machine& machine, const Environment& environment) {
  Environment unlayered = environment;
  unlayered["VK_INSTANCE_LAYERS"] = std::nullopt;
  DriverLog log;
  Worker worker(machine, unlayered, {}, log);
  worker.start({.task = Start::Task::list_devices});
  return worker.expect<VulkanFacts>(Deadline(kListingLimit));
}

VulkanDevice choose_device(const VulkanFacts& vulkan, const std::string& wanted, bool software) {
  if (vulkan.devices.empty()) {
    fail(
        "the Vulkan loader finds no device; install a Vulkan driver (the package mesa-vulkan-drivers has one for the "
        "CPU), and check VK_ICD_FILENAMES and VK_DRIVER_FILES");
  }
  if (!wanted.empty()) {
    Strings names;
    std::ranges::transform(vulkan.devices, std::back_inserter(names), &VulkanDevice::name);
    return vulkan.devices[find_device(names, wanted, "Vulkan")];
  }
  const auto first = software ? std::ranges::find(vulkan.devices, "cpu", &VulkanDevice::kind) : vulkan.devices.begin();
  if (first == vulkan.devices.end()) fail("no Vulkan device runs on the CPU; install the package mesa-vulkan-drivers");
  return *first;
}

void select_device(const VulkanDevice& device, Environment& environment) {
  // Mesa's device-select layer reads these, for the devices of any vendor. It passes over ids that no device has.
  if (const std::optional<std::string> ids = value_in(environment, "MESA_VK_DEVICE_SELECT")) {
    char* rest = nullptr;
    if (std::strtoul(ids->c_str(), &rest, 16) != device.vendor_id || *rest != ':' ||
        std::strtoul(rest + 1, nullptr, 16) != device.device_id) {
      fail("MESA_VK_DEVICE_SELECT={} does not name the Vulkan device that would answer, '{}'", *ids, device.name);
    }
  } else {
    environment["MESA_VK_DEVICE_SELECT"] = fmt::format("{:x}:{:x}", device.vendor_id, device.device_id);
  }
  environment["MESA_VK_DEVICE_SELECT_FORCE_DEFAULT_DEVICE"] = "1";
  if (value_in(environment, "GALLIUM_DRIVER") != "zink") return;
  if (device.kind == "cpu") {
    environment["LIBGL_ALWAYS_SOFTWARE"] = "1";
  } else {
    environment["LIBGL_ALWAYS_SOFTWARE"] = std::nullopt;
    environment["MESA_LOADER_DRIVER_OVERRIDE"] = "zink";
  }
}

void report_opened_devices(Environment& environment) {
  const std::optional<std::string> topics = value_in(environment, "VK_LOADER_DEBUG");
  environment["VK_LOADER_DEBUG"] = topics ? *topics + ",driver" : "driver";
}

void enable_validation(Machine& machine, const VulkanFacts& vulkan, Environment& environment) {
  if (!contains(vulkan.layers, kValidationLayer)) {
    fail("the Vulkan loader does not find {}; install the package vulkan-validationlayers", kValidationLayer);
  }
  environment["VK_LAYER_SETTINGS_PATH"] =
      machine.make_temporary("vk_layer_settings.txt", std::string(kValidationSettings));
  const std::optional<std::string> others = value_in(environment, "VK_INSTANCE_LAYERS");
  environment["VK_INSTANCE_LAYERS"] = others ? *others + ":" + kValidationLayer : kValidationLayer;
}

}  // namespace retrace
