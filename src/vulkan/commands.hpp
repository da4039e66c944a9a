#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>

#include "base/stage_timer.hpp"
#include "vulkan/buffer.hpp"

namespace kiln::vulkan {

struct Grid {
  int x;
  int y = 1;
  int z = 1;
};

// Records the work of one frame, submits it and waits for it.
class Commands {
 public:
  explicit Commands(Device& device);

  // The buffers become bindings 0 and up of every kernel.
  void Begin(std::initializer_list<const Buffer*> bindings);

  template <class Constants>
  void Dispatch(const Kernel& kernel, const Constants& constants, Grid workgroups) {
    static_assert(sizeof constants <= kMaxPushBytes);
    Dispatch(kernel, &constants, sizeof constants, workgroups);
  }
  void Copy(VkBuffer from, VkBuffer to, std::span<const VkBufferCopy> regions);
  void Clear(const Buffer& buffer, size_t size);

  // What follows waits for what came before, and sees its results.
  void Barrier();
  // Names the work since the last stage, for timings.
  void EndStage(const char* name);

  // When it returns, the CPU sees all results.
  void SubmitAndWait(StageTimer& timer);

 private:
  static constexpr uint32_t kMaxStages = 10;

  void Bind(std::initializer_list<const Buffer*> bindings);
  void Dispatch(const Kernel& kernel, const void* constants, uint32_t size, Grid workgroups);
  void Barrier(VkPipelineStageFlags next_stages, VkAccessFlags next_access);
  void WriteTimestamp();
  void ReportStages(StageTimer& timer) const;

  Device& device_;
  const DeviceFunctions& vk_;
  Owned<VkCommandPool> command_pool_;
  Owned<VkDescriptorPool> descriptor_pool_;
  Owned<VkFence> fence_;
  Owned<VkQueryPool> timestamps_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  VkDescriptorSet descriptors_ = VK_NULL_HANDLE;

  VkPipeline bound_pipeline_ = VK_NULL_HANDLE;
  std::array<const char*, kMaxStages> stage_names_{};
  uint32_t stage_count_ = 0;
};

}  // namespace kiln::vulkan
