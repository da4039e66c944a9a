// A frame's work for a GPU. A codec lists its kernels here, and Vulkan or WebGPU runs them.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "base/math.hpp"
#include "gpu/arguments.hpp"

namespace kiln::gpu {

struct Kernel {
  // The top folder under src/ and the stem of the shader's file, such as "pyrowave/index".
  const char* shader;
  int variant = 0;
  // Whether it reaches the picture through views where the picture has them.
  bool may_use_views = false;
};

// What must have happened before a step starts.
enum class Wait : uint8_t {
  kNothing,
  kEarlierSteps,
  kPicture,  // The earlier steps, and whatever the caller still does with the picture.
};

struct Step {
  Kernel kernel;
  Grid workgroups;
  Wait wait;
  const char* ended_stage;  // For timings, or null.
  uint32_t argument_bytes;
  std::array<uint8_t, kMaxArgumentBytes> arguments;
};

class Plan {
 public:
  // Keeps its memory for the next frame.
  void Clear() {
    steps_.clear();
    wait_ = Wait::kNothing;
  }

  template <class Arguments>
  void Add(const Kernel& kernel, const Arguments& arguments, Grid workgroups) {
    static_assert(sizeof arguments <= kMaxArgumentBytes);
    steps_.push_back({kernel, workgroups, std::exchange(wait_, {}), nullptr, sizeof arguments});
    std::memcpy(steps_.back().arguments.data(), &arguments, sizeof arguments);
  }

  // Steps that follow wait for those before, and see their results.
  void Barrier() { wait_ = std::max(wait_, Wait::kEarlierSteps); }
  // A barrier that a decoder puts before the first step that writes the picture.
  void AwaitPicture() { wait_ = Wait::kPicture; }
  // Names the steps since the last stage.
  void EndStage(const char* name) { steps_.back().ended_stage = name; }

  [[nodiscard]] std::span<const Step> steps() const { return steps_; }

 private:
  std::vector<Step> steps_;
  Wait wait_ = Wait::kNothing;
};

}  // namespace kiln::gpu
