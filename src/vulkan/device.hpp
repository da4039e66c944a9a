#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <utility>

#include "vulkan/instance.hpp"

namespace kiln::vulkan {

// An object of a device, destroyed with its owner.
template <class Handle>
class Owned {
 public:
  using Destroy = void(VKAPI_PTR*)(VkDevice, Handle, const VkAllocationCallbacks*);

  Owned() = default;
  Owned(VkDevice device, Handle handle, Destroy destroy)
      : device_(device), handle_(handle), destroy_(destroy) {}
  Owned(Owned&& other) noexcept { *this = std::move(other); }
  Owned& operator=(Owned&& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(handle_, other.handle_);
    std::swap(destroy_, other.destroy_);
    return *this;
  }
  ~Owned() {
    if (handle_ != VK_NULL_HANDLE) destroy_(device_, handle_, nullptr);
  }

  [[nodiscard]] const Handle& get() const { return handle_; }

 private:
  VkDevice device_ = VK_NULL_HANDLE;
  Handle handle_ = VK_NULL_HANDLE;
  Destroy destroy_ = nullptr;
};

// A compute shader, and the value of its specialisation constant 0.
struct Kernel {
  std::span<const uint32_t> spirv;
  int variant = 0;
};

class HostMemory;

// A GPU with one queue, and what all codecs on it share. Any thread may use it.
class Device {
 public:
  Device(std::unique_ptr<Instance> instance, const Gpu& gpu, bool times_stages);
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
  // A bit for each.
  [[nodiscard]] uint32_t MemoryTypesWith(VkMemoryPropertyFlags flags) const;
  // What imported host memory must be aligned to, or 0 if the driver imports none.
  [[nodiscard]] size_t host_import_alignment() const { return host_import_alignment_; }
  [[nodiscard]] bool times_stages() const { return times_stages_; }
  [[nodiscard]] HostMemory& host_memory() const { return *host_memory_; }

  // All kernels have one layout: kMaxBindings storage buffers, images, and push constants.
  [[nodiscard]] const VkDescriptorSetLayout& set_layout() const { return set_layout_.get(); }
  [[nodiscard]] VkPipelineLayout pipeline_layout() const { return pipeline_layout_.get(); }
  // Compiled on first use, and kept.
  VkPipeline Pipeline(const Kernel& kernel);

  void Submit(const VkSubmitInfo& info, VkFence fence);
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

  void Open();
  void SetUp();
  void MakeLayouts();

  std::unique_ptr<Instance> instance_;
  Gpu gpu_;
  Extensions extensions_;
  bool times_stages_;
  VkPhysicalDeviceMemoryProperties memory_{};
  size_t host_import_alignment_ = 0;
  DeviceFunctions vk_;
  std::unique_ptr<VkDevice_T, DestroyDevice> device_;
  Owned<VkSampler> sampler_;
  Owned<VkDescriptorSetLayout> set_layout_;
  Owned<VkPipelineLayout> pipeline_layout_;
  std::unique_ptr<HostMemory> host_memory_;

  std::mutex queue_mutex_;
  VkQueue queue_ = VK_NULL_HANDLE;
  kiln_vulkan_device callers_{};  // For its lock.
  std::mutex pipelines_mutex_;
  std::map<std::pair<const uint32_t*, int>, Owned<VkPipeline>> pipelines_;
};

// A function of an extension that the device has enabled.
#define KILN_DEVICE_FUNCTION(device, name) \
  reinterpret_cast<PFN_##name>(            \
      (device).instance().vk().vkGetDeviceProcAddr((device).handle(), #name))

}  // namespace kiln::vulkan
