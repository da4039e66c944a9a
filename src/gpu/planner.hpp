// What a codec offers a GPU interface that owns all buffers itself, as WebGPU's does.
#pragma once

#include <array>
#include <optional>

#include "codec/codec.hpp"
#include "gpu/plan.hpp"

namespace kiln::gpu {

struct BufferNeed {
  size_t size = 0;  // In bytes. 0 for a binding that is not used.
  Bytes contents;   // What it starts with in this frame, in whole words.
};

using BufferNeeds = std::array<BufferNeed, kMaxBindings>;

struct PlannedFrame {
  DecodedFrame decoded;
  BufferNeeds buffers;
  // The buffer whose first word the kernels make nonzero if they find damage that the host did not.
  std::optional<int> damage_binding;
};

// Plans decoding into the start of the picture's buffer, at the stream's size.
class DecodePlanner {
 public:
  static constexpr kiln_pixel_format kFormat = KILN_FORMAT_RGBA;

  virtual ~DecodePlanner() = default;
  // The least that a frame will need, so that a stream that is too large is refused at the start.
  [[nodiscard]] virtual BufferNeeds LeastBuffers() const = 0;
  // The contents last until the next call, or as long as the frame.
  virtual PlannedFrame PlanFrame(Bytes frame, Plan& plan) = 0;
};

}  // namespace kiln::gpu
