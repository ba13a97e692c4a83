#include "tasks/vulkan_devices.hpp"

#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

namespace retrace {
namespace {

/// Runs one of Vulkan's enumerations: once for the count, and once for the items.
template <class Item, class Function, class... Owner>
std::vector<Item> enumerate_vulkan(Function function, Owner... owner) {
  std::uint32_t count = 0;
  if (function(owner..., &count, nullptr) < 0) return {};
  std::vector<Item> items(count);
  if (function(owner..., &count, items.data()) < 0) return {};
  items.resize(count);
  return items;
}

VulkanDevice describe_device(const VkPhysicalDeviceProperties& properties) {
  const Strings kinds = {"other", "integrated", "discrete", "virtual", "cpu"};
  const std::uint32_t version = properties.apiVersion;
  return {.name = properties.deviceName,
          .kind = kinds[properties.deviceType < kinds.size() ? properties.deviceType : VK_PHYSICAL_DEVICE_TYPE_OTHER],
          .version = fmt::format("{}.{}.{}", VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version),
                                 VK_API_VERSION_PATCH(version)),
          .vendor_id = properties.vendorID,
          .device_id = properties.deviceID};
}

}  // namespace

VulkanFacts list_vulkan_devices() {
  void* loader = ::dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
  if (loader == nullptr) fail("the Vulkan loader is missing ({}); install the package libvulkan1", ::dlerror());
#define VULKAN(name) reinterpret_cast<PFN_##name>(::dlsym(loader, #name))

  VulkanFacts facts;
  for (const auto& layer : enumerate_vulkan<VkLayerProperties>(VULKAN(vkEnumerateInstanceLayerProperties))) {
    facts.layers.emplace_back(layer.layerName);
  }
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1};
  const VkInstanceCreateInfo request{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  VkInstance instance = nullptr;
  if (VULKAN(vkCreateInstance)(&request, nullptr, &instance) != VK_SUCCESS) return facts;
  for (VkPhysicalDevice device : enumerate_vulkan<VkPhysicalDevice>(VULKAN(vkEnumeratePhysicalDevices), instance)) {
    VkPhysicalDeviceProperties properties;
    VULKAN(vkGetPhysicalDeviceProperties)(device, &properties);
    facts.devices.push_back(describe_device(properties));
  }
  VULKAN(vkDestroyInstance)(instance, nullptr);
  return facts;
#undef VULKAN
}

}  // namespace retrace
