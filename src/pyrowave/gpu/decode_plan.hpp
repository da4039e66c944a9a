// What the decoding kernels are given, and in what order they run, on Vulkan and on WebGPU alike.
#pragma once

#include <optional>

#include "gpu/scaler.hpp"
#include "pyrowave/backend.hpp"
#include "pyrowave/gpu/geometry.hpp"

namespace kiln::pyrowave {

// The kernels' Frame buffer: where each block is, then the frame. Writing locates the blocks.
size_t UploadSize(const FrameIndex& frame);
void WriteUpload(FrameIndex& frame, uint8_t* to);

class DecodePlan {
 public:
  DecodePlan(const Geometry& geometry, const OutputPlan& output, const PictureView& picture);

  // What the kernels write, and what the CPU must do to that if it is not the picture.
  [[nodiscard]] PictureView shape() const;
  [[nodiscard]] std::optional<Conversion> ConversionOnCpu() const;
  // What they need after the picture in its buffer.
  [[nodiscard]] uint32_t scratch_words() const;

  void AddSteps(const gpu::KernelPicture& picture, gpu::Plan& plan) const;

 private:
  // What the transform writes.
  struct Target {
    int variant;  // For luma.
    PixelFormat format;
    SampleSpace space;
  };

  static Target TargetFor(const OutputPlan& output, const PictureView& picture);
  void AddLevel(int level, const PlaneWords& picture, gpu::Plan& plan) const;

  const Geometry& geometry_;
  const OutputPlan& output_;
  const PictureView& picture_;
  Target target_;
  Conversion conversion_;
  std::optional<gpu::Scaler> scaler_;
};

}  // namespace kiln::pyrowave
