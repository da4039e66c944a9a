#include "vulkan/commands.hpp"

#include <utility>

namespace kiln::vulkan {
namespace {

constexpr VkPipelineStageFlags kWorkStages =
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkAccessFlags kWorkWrites = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
constexpr VkAccessFlags kWorkReads = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT;

struct Semaphores {
  explicit Semaphores(std::span<const kiln_vulkan_semaphore> list) {
    for (size_t i = 0; i < list.size(); ++i) {
      handles[i] = list[i].semaphore;
      values[i] = list[i].value;
      has_value = has_value || list[i].value != 0;
    }
  }

  std::array<VkSemaphore, KILN_VULKAN_MAX_SEMAPHORES> handles{};
  std::array<uint64_t, KILN_VULKAN_MAX_SEMAPHORES> values{};
  bool has_value = false;
};

}  // namespace

Commands::Commands(Device& device) : device_(device), vk_(device.vk()) {
  command_pool_ = device.Make(vk_.vkCreateCommandPool, vk_.vkDestroyCommandPool,
                              {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                               .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                               .queueFamilyIndex = device.gpu().queue_family},
                              "make a command pool");
  const VkCommandBufferAllocateInfo commands{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = command_pool_.get(),
      .commandBufferCount = 1};
  Check(vk_.vkAllocateCommandBuffers(device.handle(), &commands, &own_commands_),
        "make a command buffer");

  const VkDescriptorPoolSize pool_sizes[] = {
      {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, kMaxBindings},
      {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, kViewCount},
      {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, kViewCount}};
  descriptor_pool_ = device.Make(vk_.vkCreateDescriptorPool, vk_.vkDestroyDescriptorPool,
                                 {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                  .maxSets = 1,
                                  .poolSizeCount = std::size(pool_sizes),
                                  .pPoolSizes = pool_sizes},
                                 "make a descriptor pool");
  AllocateDescriptors();

  fence_ = device.Make(vk_.vkCreateFence, vk_.vkDestroyFence,
                       {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, "make a fence");
  if (device.times_stages()) {
    timestamps_ = device.Make(vk_.vkCreateQueryPool, vk_.vkDestroyQueryPool,
                              {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                               .queryType = VK_QUERY_TYPE_TIMESTAMP,
                               .queryCount = kMaxStages + 1},
                              "make a query pool");
  }
}

Commands::~Commands() {
  if (is_in_flight_) vk_.vkWaitForFences(device_.handle(), 1, &fence_.get(), VK_TRUE, UINT64_MAX);
}

void Commands::AllocateDescriptors() {
  const VkDescriptorSetAllocateInfo descriptors{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = descriptor_pool_.get(),
      .descriptorSetCount = 1,
      .pSetLayouts = &device_.pipelines().set_layout()};
  Check(vk_.vkAllocateDescriptorSets(device_.handle(), &descriptors, &descriptors_),
        "make a descriptor set");
}

void Commands::Begin(const ImageBindings& images) {
  device_.FailIfLost("start a frame");
  images_ = images;
  commands_ = images.work.command_buffer;
  if (commands_ == VK_NULL_HANDLE) {
    commands_ = own_commands_;
    Check(vk_.vkResetCommandPool(device_.handle(), command_pool_.get(), 0), "reset commands");
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                         .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    Check(vk_.vkBeginCommandBuffer(commands_, &begin), "record commands");
  }
  bound_pipeline_ = VK_NULL_HANDLE;
  stage_count_ = 0;
  if (is_timed()) {
    vk_.vkCmdResetQueryPool(commands_, timestamps_.get(), 0, kMaxStages + 1);
    WriteTimestamp();
  }
}

void Commands::Bind(std::initializer_list<BufferRange> bindings) {
  // Mesa 22's lavapipe touches views that no kernel uses, and the caller may have destroyed them.
  if (names_views_ && !images_.has_views()) {
    Check(vk_.vkResetDescriptorPool(device_.handle(), descriptor_pool_.get(), 0),
          "reset descriptors");
    descriptors_ = VK_NULL_HANDLE;
  }
  if (descriptors_ == VK_NULL_HANDLE) AllocateDescriptors();
  names_views_ = images_.has_views();
  std::array<VkDescriptorBufferInfo, kMaxBindings> buffers{};
  uint32_t count = 0;
  for (const BufferRange& range : bindings) buffers[count++] = range;
  const VkWriteDescriptorSet writes[] = {
      {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
       .dstSet = descriptors_,
       .descriptorCount = count,
       .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
       .pBufferInfo = buffers.data()},
      {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
       .dstSet = descriptors_,
       .dstBinding = images_.are_sampled ? uint32_t{kSampledViewsBinding} : kStorageViewsBinding,
       .descriptorCount = kViewCount,
       .descriptorType = images_.are_sampled ? VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER
                                             : VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
       .pImageInfo = images_.views.data()}};
  vk_.vkUpdateDescriptorSets(device_.handle(), images_.has_views() ? 2 : 1, writes, 0, nullptr);
  vk_.vkCmdBindDescriptorSets(commands_, VK_PIPELINE_BIND_POINT_COMPUTE,
                              device_.pipelines().layout(), 0, 1, &descriptors_, 0, nullptr);
}

void Commands::Run(const gpu::Plan& plan) {
  for (const gpu::Step& step : plan.steps()) {
    if (step.wait == gpu::Wait::kPicture) AcquireImages();
    if (step.wait == gpu::Wait::kEarlierSteps) {
      Barrier(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
              VK_ACCESS_SHADER_READ_BIT);
    }
    Dispatch(step);
    if (step.ended_stage != nullptr) EndStage(step.ended_stage);
  }
}

void Commands::Dispatch(const gpu::Step& step) {
  const gpu::Kernel& kernel = step.kernel;
  VkPipeline pipeline = device_.pipelines().For(
      ShaderNamed(kernel.shader, kernel.may_use_views && images_.has_views()), kernel.variant);
  if (std::exchange(bound_pipeline_, pipeline) != pipeline) {
    vk_.vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  }
  vk_.vkCmdPushConstants(commands_, device_.pipelines().layout(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                         step.argument_bytes, step.arguments.data());
  vk_.vkCmdDispatch(commands_, step.workgroups.x, step.workgroups.y, step.workgroups.z);
}

void Commands::Copy(VkBuffer from, VkBuffer to, std::span<const VkBufferCopy> regions) {
  vk_.vkCmdCopyBuffer(commands_, from, to, static_cast<uint32_t>(regions.size()), regions.data());
}

void Commands::Copy(const Buffer& from, VkImage to, VkImageLayout layout,
                    const VkBufferImageCopy& region) {
  vk_.vkCmdCopyBufferToImage(commands_, from.handle(), to, layout, 1, &region);
}

void Commands::Copy(VkImage from, VkImageLayout layout, const Buffer& to,
                    const VkBufferImageCopy& region) {
  vk_.vkCmdCopyImageToBuffer(commands_, from, layout, to.handle(), 1, &region);
}

void Commands::Clear(const Buffer& buffer) {
  vk_.vkCmdFillBuffer(commands_, buffer.handle(), 0, VK_WHOLE_SIZE, 0);
}

void Commands::Barrier(VkPipelineStageFlags stages, VkAccessFlags writes, VkAccessFlags reads) {
  const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, writes, writes | reads};
  vk_.vkCmdPipelineBarrier(commands_, stages, stages, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

void Commands::BarrierForCopies() { Barrier(kWorkStages, kWorkWrites, kWorkReads); }

void Commands::AcquireImages() {
  const VkMemoryBarrier all{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                            kWorkWrites | kWorkReads};
  vk_.vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, kWorkStages, 0, 1, &all,
                           0, nullptr, images_.count, images_.acquire.data());
}

void Commands::EndStage(const char* name) {
  if (!is_timed()) return;
  stage_names_.at(stage_count_++) = name;
  WriteTimestamp();
}

void Commands::WriteTimestamp() {
  vk_.vkCmdWriteTimestamp(commands_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps_.get(),
                          stage_count_);
}

void Commands::Submit(StageTimer& timer, bool shares_buffers) {
  // The next frame reuses the buffers, so it has to wait as well.
  const VkMemoryBarrier results{
      VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, kWorkWrites,
      VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
  vk_.vkCmdPipelineBarrier(commands_, kWorkStages,
                           VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                           &results, 0, nullptr, images_.count, images_.release.data());
  timer.EndStage("record");
  if (commands_ != own_commands_) return;
  Check(vk_.vkEndCommandBuffer(commands_), "record commands");
  Check(vk_.vkResetFences(device_.handle(), 1, &fence_.get()), "reset a fence");

  const Semaphores waits({images_.work.waits, images_.work.wait_count});
  const Semaphores signals({images_.work.signals, images_.work.signal_count});
  std::array<VkPipelineStageFlags, KILN_VULKAN_MAX_SEMAPHORES> stages{};
  stages.fill(kWorkStages);
  const VkTimelineSemaphoreSubmitInfo values{VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                             nullptr,
                                             images_.work.wait_count,
                                             waits.values.data(),
                                             images_.work.signal_count,
                                             signals.values.data()};
  // A wait for 0 may be on a timeline too, and binary semaphores ignore their values.
  const bool may_have_timelines =
      waits.has_value || signals.has_value ||
      device_.extensions().Has(VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME);
  device_.Submit({VK_STRUCTURE_TYPE_SUBMIT_INFO, may_have_timelines ? &values : nullptr,
                  images_.work.wait_count, waits.handles.data(), stages.data(), 1, &commands_,
                  images_.work.signal_count, signals.handles.data()},
                 fence_.get(), !shares_buffers && images_.work.is_independent != 0);
  is_in_flight_ = true;
  timer.EndStage("submit");
}

void Commands::Wait(StageTimer& timer) {
  if (!is_in_flight_) return;
  device_.Wait(fence_.get());
  is_in_flight_ = false;
  timer.EndStage("wait");
  if (is_timed()) ReportStages(timer);
}

void Commands::ReportStages(StageTimer& timer) const {
  std::array<uint64_t, kMaxStages + 1> ticks{};
  Check(vk_.vkGetQueryPoolResults(device_.handle(), timestamps_.get(), 0, stage_count_ + 1,
                                  sizeof ticks, ticks.data(), sizeof(uint64_t),
                                  VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
        "read timestamps");
  const uint64_t valid = ~uint64_t{0} >> (64 - device_.gpu().timestamp_bits);
  for (uint32_t i = 0; i < stage_count_; ++i) {
    const auto elapsed = static_cast<double>((ticks[i + 1] - ticks[i]) & valid);
    timer.AddGpuStage(stage_names_[i], elapsed * device_.limits().timestampPeriod / 1000);
  }
}

}  // namespace kiln::vulkan
