#include "vulkan/instance.hpp"

#include <algorithm>
#include <iterator>

#include "base/error.hpp"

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

Instance::Instance() {
  const PFN_vkGetInstanceProcAddr lookup = SystemLoader();
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pEngineName = "Framekiln",
                                      .engineVersion = KILN_VERSION,
                                      .apiVersion = VK_API_VERSION_1_1};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application};
  const auto create = reinterpret_cast<PFN_vkCreateInstance>(lookup(nullptr, "vkCreateInstance"));
  Check(create(&info, nullptr, &handle_), "start");
  vk_.Load(lookup, handle_);
}

Instance::~Instance() { vk_.vkDestroyInstance(handle_, nullptr); }

std::vector<Gpu> Instance::Gpus() const {
  std::vector<Gpu> gpus;
  for (VkPhysicalDevice handle :
       Enumerate<VkPhysicalDevice>(vk_.vkEnumeratePhysicalDevices, handle_)) {
    VkPhysicalDeviceProperties properties;
    vk_.vkGetPhysicalDeviceProperties(handle, &properties);
    const auto families =
        Enumerate<VkQueueFamilyProperties>(vk_.vkGetPhysicalDeviceQueueFamilyProperties, handle);
    const auto family = std::ranges::max_element(families, {}, ComputeMerit);
    if (properties.apiVersion < VK_API_VERSION_1_1 || ComputeMerit(*family) == 0 ||
        properties.limits.maxPerStageDescriptorStorageBuffers < kMaxBindings) {
      continue;
    }
    gpus.push_back({static_cast<uint32_t>(gpus.size() + 1), handle, properties,
                    static_cast<uint32_t>(family - families.begin()), family->timestampValidBits});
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
