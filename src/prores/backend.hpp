// What the CPU and the GPU each implement.
#pragma once

#include <string>

#include "prores/decode_job.hpp"

namespace kiln::prores {

class DecoderBackend {
 public:
  virtual ~DecoderBackend() = default;
  // Fills in spoiled slices, and notes their faults in the job. For a frame that it leaves in
  // flight, those are only the faults of slices' headers.
  virtual void Decode(const DecodeJob& job, const PictureView& picture, StageTimer& timer) = 0;
  // Waits for the frames in flight. Describes the other damage in them, if there was any.
  virtual std::string Finish() { return {}; }
};

}  // namespace kiln::prores
