#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "vulkan/instance.hpp"
#include "vulkan/owned.hpp"
#include "vulkan/pipelines.hpp"

namespace kiln::vulkan {

class HostMemory;

// A GPU with its queues, and what all codecs on it share. Any thread may use it.
class Device {
 public:
  Device(std::unique_ptr<Instance> instance, const Gpu& gpu, const kiln_context_options& options);
  // The caller's, which stays theirs.
  Device(const kiln_vulkan_device& callers, bool times_stages);
  ~Device();

  [[nodiscard]] const DeviceFunctions& vk() const { return vk_; }
  [[nodiscard]] VkDevice handle() const { return device_.get(); }
  [[nodiscard]] const Instance& instance() const { return *instance_; }
  [[nodiscard]] const Extensions& extensions() const { return extensions_; }
  [[nodiscard]] const Gpu& gpu() const { return gpu_; }
  [[nodiscard]] const VkPhysicalDeviceLimits& limits() const { return gpu_.properties.limits; }
  [[nodiscard]] const VkPhysicalDeviceMemoryProperties& memory() const { return memory_; }
  // A bit for each, less those that need a feature, such as protected memory.
  [[nodiscard]] uint32_t MemoryTypesWith(VkMemoryPropertyFlags flags) const;
  [[nodiscard]] VkDeviceSize max_allocation_size() const { return max_allocation_size_; }
  // What imported host memory must be aligned to, or 0 if the driver imports none.
  [[nodiscard]] size_t host_import_alignment() const { return host_import_alignment_; }
  [[nodiscard]] bool times_stages() const { return times_stages_; }
  [[nodiscard]] HostMemory& host_memory() const { return *host_memory_; }
  [[nodiscard]] Pipelines& pipelines() const { return *pipelines_; }

  // Fails if one dispatch cannot have that many across.
  void CheckWorkgroupCount(int count) const;
  [[nodiscard]] int WorkgroupSizeUpTo(int wanted) const;
  // Once a driver has reported the loss, it may go on as if all were well.
  void FailIfLost(const char* action) const;

  // Independent work takes turns at the side queues, if there are any.
  void Submit(const VkSubmitInfo& info, VkFence fence, bool is_independent);
  void Wait(VkFence fence);
  // With a lock that keeps other users of the queue apart from Submit.
  kiln_vulkan_device Describe();

  template <class Handle, class Info>
  [[nodiscard]] Owned<Handle> Make(
      VkResult(VKAPI_PTR* create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
      typename Owned<Handle>::Destroy destroy, const Info& info, const char* action) const {
    Handle made = VK_NULL_HANDLE;
    Check(create(handle(), &info, nullptr, &made), action);
    return {handle(), made, destroy};
  }

 private:
  struct DestroyDevice {
    const DeviceFunctions* vk;  // Null if it is the caller's.
    void operator()(VkDevice device) const {
      if (vk != nullptr) vk->vkDestroyDevice(device, nullptr);
    }
  };

  void Open(uint32_t side_queue_count);
  void SetUp();
  VkResult NoteLoss(VkResult result);

  std::unique_ptr<Instance> instance_;
  Gpu gpu_;
  Extensions extensions_;
  bool times_stages_;
  VkPhysicalDeviceMemoryProperties memory_{};
  VkDeviceSize max_allocation_size_ = 0;
  size_t host_import_alignment_ = 0;
  DeviceFunctions vk_;
  std::unique_ptr<VkDevice_T, DestroyDevice> device_;
  std::unique_ptr<Pipelines> pipelines_;
  std::unique_ptr<HostMemory> host_memory_;

  std::mutex queue_mutex_;
  VkQueue queue_ = VK_NULL_HANDLE;
  std::vector<VkQueue> side_queues_;
  std::atomic<uint32_t> side_submissions_ = 0;
  kiln_vulkan_device callers_{};  // For its lock.
  std::atomic<bool> is_lost_ = false;
};

// A function of an extension that the device has enabled.
#define KILN_DEVICE_FUNCTION(device, name) \
  reinterpret_cast<PFN_##name>(            \
      (device).instance().vk().vkGetDeviceProcAddr((device).handle(), #name))

}  // namespace kiln::vulkan
