// What the CPU and the GPU each implement. Headers, colour and validation are done for them.
#pragma once

#include <cstdint>

#include "base/bytes.hpp"
#include "base/stage_timer.hpp"
#include "pyrowave/ladder.hpp"
#include "pyrowave/output_plan.hpp"
#include "pyrowave/syntax/frame_index.hpp"

namespace kiln::pyrowave {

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
