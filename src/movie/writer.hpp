#pragma once

#include "base/bytes.hpp"
#include "framekiln/movie.h"

namespace kiln::movie {

// What every container offers a recorder. A call that fails leaves a valid movie. Before the
// first frame is written, the labels' stream has been completed from it.
class Writer {
 public:
  virtual ~Writer() = default;

  // The frame starts after the last one did.
  virtual void Write(Bytes frame, kiln_frame_time time) = 0;
  // The track is one of the labels', and the samples are whole.
  virtual void WriteSound(uint32_t /*track*/, Bytes /*samples*/) {}
  // There has been a frame.
  virtual void Finish() {}
};

}  // namespace kiln::movie
