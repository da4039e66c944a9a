#include "vulkan/instance.hpp"

#include <algorithm>
#include <atomic>
#include <iterator>

#include "base/error.hpp"
#include "vulkan/pipelines.hpp"

namespace kiln::vulkan {
namespace {

int Slowness(const Gpu& gpu) {
  constexpr VkPhysicalDeviceType kFastestFirst[] = {
      VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
      VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU, VK_PHYSICAL_DEVICE_TYPE_OTHER};
  return static_cast<int>(std::ranges::find(kFastestFirst, gpu.properties.deviceType) -
                          std::begin(kFastestFirst));
}

// A queue without graphics runs beside a game's rendering instead of behind it.
int ComputeMerit(const VkQueueFamilyProperties& family) {
  if ((family.queueFlags & VK_QUEUE_COMPUTE_BIT) == 0) return 0;
  return (family.queueFlags & VK_QUEUE_GRAPHICS_BIT) == 0 ? 2 : 1;
}

}  // namespace

Instance::Instance() : lookup_(SystemLoader()) {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pEngineName = "Framekiln",
                                      .engineVersion = KILN_VERSION,
                                      .apiVersion = VK_API_VERSION_1_1};
  VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                            .pApplicationInfo = &application};
#ifdef __APPLE__
  // The loader lists MoltenVK only to those who ask.
  const char* const portability = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
  info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
  info.enabledExtensionCount = 1;
  info.ppEnabledExtensionNames = &portability;
#endif
  const auto create = reinterpret_cast<PFN_vkCreateInstance>(lookup_(nullptr, "vkCreateInstance"));
  Check(create(&info, nullptr, &handle_), "start");
  // Drivers are unloaded with the last instance, and NVIDIA's can be loaded only so often.
  static std::atomic<VkInstance> kept = VK_NULL_HANDLE;
  VkInstance none = VK_NULL_HANDLE;
  is_own_ = !kept.compare_exchange_strong(none, handle_);
  vk_.Load(lookup_, handle_);
}

Instance::Instance(const kiln_vulkan_device& callers)
    : lookup_(callers.get_instance_proc_addr != nullptr ? callers.get_instance_proc_addr
                                                        : SystemLoader()),
      handle_(callers.instance) {
  RequireArgument(callers.instance != VK_NULL_HANDLE && callers.physical_device != VK_NULL_HANDLE,
                  "the instance or the physical device is null");
  vk_.Load(lookup_, handle_);
  if (vk_.vkGetPhysicalDeviceProperties2 == nullptr)
    Fail(KILN_ERROR_NO_GPU, "the instance's apiVersion is below 1.1");
}

Instance::~Instance() {
  if (is_own_) vk_.vkDestroyInstance(handle_, nullptr);
}

std::optional<Gpu> Instance::Describe(VkPhysicalDevice handle,
                                      std::optional<uint32_t> queue_family) const {
  VkPhysicalDeviceProperties properties;
  vk_.vkGetPhysicalDeviceProperties(handle, &properties);
  const auto families =
      Enumerate<VkQueueFamilyProperties>(vk_.vkGetPhysicalDeviceQueueFamilyProperties, handle);
  const uint32_t family = queue_family.value_or(
      std::ranges::max_element(families, {}, ComputeMerit) - families.begin());
  if (properties.apiVersion < VK_API_VERSION_1_1 || family >= families.size() ||
      ComputeMerit(families[family]) == 0 ||
      properties.limits.maxPerStageDescriptorStorageBuffers < kMaxBindings) {
    return std::nullopt;
  }
  VkPhysicalDeviceFeatures features;
  vk_.vkGetPhysicalDeviceFeatures(handle, &features);
  return Gpu{.handle = handle,
             .properties = properties,
             .queue_family = family,
             .queue_count = families[family].queueCount,
             .timestamp_bits = families[family].timestampValidBits,
             .can_write_views = features.shaderStorageImageWriteWithoutFormat};
}

Gpu Instance::Adopt(VkPhysicalDevice handle, std::optional<uint32_t> queue_family) const {
  if (const std::optional<Gpu> gpu = Describe(handle, queue_family)) return *gpu;
  Fail(KILN_ERROR_NO_GPU, "the device needs Vulkan 1.1, ", kMaxBindings,
       " storage buffers a stage, and a queue family with compute");
}

Extensions Instance::ExtensionsOf(VkPhysicalDevice gpu) const {
  return Extensions(
      Enumerate<VkExtensionProperties>(vk_.vkEnumerateDeviceExtensionProperties, gpu, nullptr));
}

std::vector<Gpu> Instance::Gpus() const {
  std::vector<Gpu> gpus;
  for (VkPhysicalDevice handle :
       Enumerate<VkPhysicalDevice>(vk_.vkEnumeratePhysicalDevices, handle_)) {
    if (const std::optional<Gpu> gpu = Describe(handle, std::nullopt)) {
      gpus.push_back(*gpu);
      gpus.back().id = static_cast<uint32_t>(gpus.size());
    }
  }
  return gpus;
}

Gpu Instance::Choose(uint32_t id) const {
  const std::vector<Gpu> gpus = Gpus();
  if (gpus.empty()) Fail(KILN_ERROR_NO_GPU, "no device here runs Vulkan 1.1 compute shaders");
  if (id > gpus.size()) {
    Fail(KILN_ERROR_NO_GPU, "no such Vulkan device: this machine has ", gpus.size());
  }
  return id != 0 ? gpus[id - 1] : *std::ranges::min_element(gpus, {}, Slowness);
}

}  // namespace kiln::vulkan
