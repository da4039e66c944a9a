// What the decoding kernels are given, and in what order they run, on Vulkan and on WebGPU alike.
#pragma once

#include "base/function_ref.hpp"
#include "pyrowave/backend.hpp"
#include "pyrowave/gpu/geometry.hpp"

namespace kiln::pyrowave {

// The kernels' Frame buffer: where each block is, then the frame. Writing locates the blocks.
size_t UploadSize(const FrameIndex& frame);
void WriteUpload(FrameIndex& frame, uint8_t* to);

// One dispatch of synthesis.comp.
struct SynthesisStep {
  int variant;
  Grid grid;
  SynthesisArguments arguments;
  bool needs_earlier_steps;
  bool may_use_views;
};

class DecodePlan {
 public:
  DecodePlan(const Geometry& geometry, const OutputPlan& output, PixelFormat wanted);

  // What the kernels write. The CPU converts that if it is not the wanted format.
  [[nodiscard]] PixelFormat format() const { return target_.format; }
  [[nodiscard]] const SampleSpace& space() const { return target_.space; }
  // What they need after the picture in its buffer.
  [[nodiscard]] uint32_t scratch_words() const;

  using Visitor = FunctionRef<void(const SynthesisStep&)>;
  // The steps after index.comp.
  void ForEachStep(const PlaneWords& picture, Visitor visit) const;

 private:
  struct Target {
    int variant;  // For luma.
    PixelFormat format;
    SampleSpace space;
  };

  static Target TargetFor(const OutputPlan& output, PixelFormat wanted);
  void VisitLevel(int level, const PlaneWords& picture, Visitor visit) const;

  const Geometry& geometry_;
  const OutputPlan& output_;
  Target target_;
  Conversion conversion_;
};

}  // namespace kiln::pyrowave
