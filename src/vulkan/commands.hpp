#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>

#include "base/stage_timer.hpp"
#include "gpu/plan.hpp"
#include "vulkan/buffer.hpp"

namespace kiln::vulkan {

// What a frame with the caller's images brings.
struct ImageBindings {
  kiln_vulkan_work work{};  // Its semaphores must live until Submit.
  uint32_t count = 0;       // Of the images that change layout or owner.
  std::array<VkImageMemoryBarrier, kViewCount> acquire{};
  std::array<VkImageMemoryBarrier, kViewCount> release{};
  bool are_sampled = false;
  std::array<VkDescriptorImageInfo, kViewCount> views{};  // All or none.

  [[nodiscard]] bool has_views() const { return views[0].imageView != VK_NULL_HANDLE; }
};

// The work of one frame: recorded and submitted, or recorded into the caller's command buffer.
class Commands {
 public:
  explicit Commands(Device& device);
  ~Commands();
  Commands(const Commands&) = delete;
  Commands& operator=(const Commands&) = delete;

  // The last frame must have been waited for.
  void Begin(const ImageBindings& images = {});
  // Once a frame. The buffers become bindings 0 and up of every kernel.
  void Bind(std::initializer_list<BufferRange> bindings);

  void Run(const gpu::Plan& plan);
  void Copy(VkBuffer from, VkBuffer to, std::span<const VkBufferCopy> regions);
  void Copy(const Buffer& from, VkImage to, VkImageLayout layout, const VkBufferImageCopy& region);
  void Copy(VkImage from, VkImageLayout layout, const Buffer& to, const VkBufferImageCopy& region);
  void Clear(const Buffer& buffer);

  // Kernels, copies and clears that follow wait for those before, and see their results.
  void BarrierForCopies();
  // A barrier that also waits for the caller's work, and takes its images. Submit gives them back.
  void AcquireImages();
  // Names the work since the last stage, for timings.
  void EndStage(const char* name);

  // A frame that shares no buffer with others may overlap them, if the caller's work allows it.
  void Submit(StageTimer& timer, bool shares_buffers = true);
  // When it returns, the CPU sees all results of what was submitted here.
  void Wait(StageTimer& timer);

 private:
  static constexpr uint32_t kMaxStages = 10;

  void AllocateDescriptors();
  void Dispatch(const gpu::Step& step);
  void Barrier(VkPipelineStageFlags stages, VkAccessFlags writes, VkAccessFlags reads);
  [[nodiscard]] bool is_timed() const {
    return device_.times_stages() && commands_ == own_commands_;
  }
  void WriteTimestamp();
  void ReportStages(StageTimer& timer) const;

  Device& device_;
  const DeviceFunctions& vk_;
  Owned<VkCommandPool> command_pool_;
  Owned<VkDescriptorPool> descriptor_pool_;
  Owned<VkFence> fence_;
  Owned<VkQueryPool> timestamps_;
  VkCommandBuffer own_commands_ = VK_NULL_HANDLE;
  VkDescriptorSet descriptors_ = VK_NULL_HANDLE;
  bool names_views_ = false;

  ImageBindings images_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  bool is_in_flight_ = false;
  VkPipeline bound_pipeline_ = VK_NULL_HANDLE;
  std::array<const char*, kMaxStages> stage_names_{};
  uint32_t stage_count_ = 0;
};

}  // namespace kiln::vulkan
