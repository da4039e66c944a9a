#include "webgpu/script.hpp"

namespace kiln::webgpu {
namespace {

// Every device can bind a buffer at multiples of this.
constexpr uint32_t kArgumentsStride = 256;
static_assert(gpu::kMaxArgumentBytes <= kArgumentsStride);

}  // namespace

kiln_webgpu_plan Script::Prepare() {
  plan_.Clear();
  frame_.buffers = planner_->LeastBuffers();
  return Flatten();
}

kiln_webgpu_plan Script::Write(Bytes frame) {
  plan_.Clear();
  frame_ = planner_->PlanFrame(frame, plan_);
  return Flatten();
}

kiln_webgpu_plan Script::Flatten() {
  arguments_.resize(plan_.steps().size() * kArgumentsStride);
  dispatches_.clear();
  for (const gpu::Step& step : plan_.steps()) {
    const auto offset = static_cast<uint32_t>(dispatches_.size() * kArgumentsStride);
    std::ranges::copy(step.arguments, &arguments_[offset]);
    dispatches_.push_back(
        {step.kernel.shader, step.kernel.variant, step.workgroups, offset, kArgumentsStride});
  }
  frame_.buffers[gpu::kArgumentsBinding] = {arguments_.size(), arguments_};
  buffers_.clear();
  for (uint32_t binding = 0; binding < frame_.buffers.size(); ++binding) {
    const auto& [size, contents] = frame_.buffers[binding];
    if (size != 0) buffers_.push_back({binding, size, contents.data(), contents.size()});
  }
  return {.color = frame_.decoded.color,
          .buffers = buffers_.data(),
          .buffer_count = buffers_.size(),
          .dispatches = dispatches_.data(),
          .dispatch_count = dispatches_.size(),
          .picture_binding = gpu::kPictureBinding,
          .arguments_binding = gpu::kArgumentsBinding,
          .damage_binding = static_cast<uint32_t>(frame_.damage_binding.value_or(0))};
}

}  // namespace kiln::webgpu
