// A codec's plans as flat lists, which the npm package's TypeScript reads from the module's memory
// and hands to WebGPU. web/package/src/structs.ts mirrors the structs.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gpu/planner.hpp"

struct kiln_webgpu_buffer {
  uint32_t binding;
  size_t size;
  const uint8_t* contents;
  size_t contents_size;
};

struct kiln_webgpu_dispatch {
  const char* shader;
  int variant;
  kiln::Grid workgroups;
  // The part of the plan's buffer at arguments_binding that it sees.
  uint32_t arguments_offset;
  uint32_t arguments_size;
};

struct kiln_webgpu_plan {
  uint32_t struct_size;
  kiln_color color;
  const kiln_webgpu_buffer* buffers;
  size_t buffer_count;
  const kiln_webgpu_dispatch* dispatches;
  size_t dispatch_count;
  uint32_t picture_binding;
  uint32_t arguments_binding;
  // As in PlannedFrame, or 0 for none.
  uint32_t damage_binding;
};

namespace kiln::webgpu {

// WebGPU orders dispatches by itself, so a plan's barriers are left out. What it returns lasts
// until the next call.
class Script {
 public:
  explicit Script(std::unique_ptr<gpu::DecodePlanner> planner) : planner_(std::move(planner)) {}

  // A plan with the buffers that every frame needs, and no dispatches.
  kiln_webgpu_plan Prepare();
  kiln_webgpu_plan Write(Bytes frame);
  // Of the last frame. Empty for a whole one.
  [[nodiscard]] const std::string& damage() const { return frame_.decoded.damage; }

 private:
  kiln_webgpu_plan Flatten();

  std::unique_ptr<gpu::DecodePlanner> planner_;
  gpu::Plan plan_;
  gpu::PlannedFrame frame_;
  std::vector<uint8_t> arguments_;
  std::vector<kiln_webgpu_buffer> buffers_;
  std::vector<kiln_webgpu_dispatch> dispatches_;
};

}  // namespace kiln::webgpu
