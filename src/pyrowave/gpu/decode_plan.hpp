// What the decoding kernels are given, and in what order they run, on Vulkan and on WebGPU alike.
#pragma once

#include "pyrowave/backend.hpp"
#include "pyrowave/gpu/geometry.hpp"

namespace kiln::pyrowave {

// The kernels' Frame buffer: where each block is, then the frame. Writing locates the blocks.
size_t UploadSize(const FrameIndex& frame);
void WriteUpload(FrameIndex& frame, uint8_t* to);

class DecodePlan {
 public:
  DecodePlan(const Geometry& geometry, const OutputPlan& output, PixelFormat wanted);

  // What the kernels write. The CPU converts that if it is not the wanted format.
  [[nodiscard]] PixelFormat format() const { return target_.format; }
  [[nodiscard]] const SampleSpace& space() const { return target_.space; }
  // What they need after the picture in its buffer.
  [[nodiscard]] uint32_t scratch_words() const;

  void AddSteps(const PlaneWords& picture, gpu::Plan& plan) const;

 private:
  struct Target {
    int variant;  // For luma.
    PixelFormat format;
    SampleSpace space;
  };

  static Target TargetFor(const OutputPlan& output, PixelFormat wanted);
  void AddLevel(int level, const PlaneWords& picture, gpu::Plan& plan) const;

  const Geometry& geometry_;
  const OutputPlan& output_;
  Target target_;
  Conversion conversion_;
};

}  // namespace kiln::pyrowave
