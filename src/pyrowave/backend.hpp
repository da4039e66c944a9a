// What the CPU and the GPU each implement. Headers, colour and validation are done for them.
#pragma once

#include <cstdint>

#include "base/bytes.hpp"
#include "base/stage_timer.hpp"
#include "picture/color.hpp"
#include "picture/picture_view.hpp"
#include "pyrowave/ladder.hpp"
#include "pyrowave/syntax/frame_index.hpp"

namespace kiln::pyrowave {

// What the transform's samples mean: -0.5 to 0.5 spans the codes of the source's depth.
inline SampleSpace TransformSpace(kiln_chroma chroma, const kiln_color& color, int depth) {
  return {.chroma = chroma,
          .color = color,
          .depth = depth,
          .codes_per_unit = static_cast<double>(MaxCode(depth)),
          .code_at_zero = MaxCode(depth) / 2.0};
}

// How samples get from the inverse transform to a picture.
struct OutputPlan {
  OutputPlan(const SampleSpace& transform_space, const PictureView& view);

  // What the samples are after any rounding to codes.
  [[nodiscard]] SampleSpace rounded() const;

  SampleSpace transform;
  SampleSpace picture;
  Affine to_codes;
  // Deeper Y'CbCr goes by way of the source's whole codes, so that its levels come out exact:
  // 8-bit neutral chroma is 512 at 10 bits even where the stream holds the tie 127.5.
  bool rounds_to_codes;
  Conversion conversion;  // From rounded() to the picture.
};

class DecoderBackend {
 public:
  virtual ~DecoderBackend() = default;
  // The frame is open, and this locates and checks its blocks.
  virtual void Decode(FrameIndex& frame, const OutputPlan& plan, const PictureView& picture,
                      StageTimer& timer) = 0;
  // Waits for the frames in flight. Returns a block of theirs that ran out of signs, or kAbsent.
  virtual uint32_t Finish() { return FrameIndex::kAbsent; }
};

struct EncodeJob {
  const PictureView& picture;
  SampleSpace source;
  SampleSpace transform;
  const Ladder& ladder;
  uint32_t sequence;
  size_t budget_words;  // For the blocks.
  int max_block_words;
};

struct EncodedBlocks {
  size_t bytes;
  uint32_t count;
};

class EncoderBackend {
 public:
  virtual ~EncoderBackend() = default;
  // A GPU can have several frames started, and the CPU one. Finish takes the oldest, and `blocks`
  // holds its budget.
  virtual void Start(const EncodeJob& job, StageTimer& timer) = 0;
  virtual EncodedBlocks Finish(uint8_t* blocks, StageTimer& timer) = 0;
};

}  // namespace kiln::pyrowave
