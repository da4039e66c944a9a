// What gives pictures to an output: an input, or an edit of another source's pictures.
#pragma once

#include "input/changes.hpp"
#include "input/clip.hpp"
#include "input/timeline.hpp"

namespace kiln::cli {

class PictureSource {
 public:
  virtual ~PictureSource() = default;

  [[nodiscard]] virtual const Clip& clip() const = 0;
  [[nodiscard]] virtual const Timeline& timeline() const = 0;
  // The time at which an output starts. That is the first picture's, except that a clip which is
  // read from its start keeps the sound that it has before that picture.
  [[nodiscard]] virtual int64_t output_start() const = 0;

  // Makes pictures come in this format, and in this colour as far as it is known, with their planes
  // back to back. Without it a picture may have any format, and a crop that is yet to be scaled to
  // the clip's size, which the library's encoders and its conversion do as they read it.
  virtual void Request(kiln_pixel_format format, const kiln_color& color) = 0;
  // Ends the pictures at one that such an output could not hold.
  virtual void HoldTo(FixedByOutput fixed) = 0;

  // Valid until the next call, and its samples until the one after. Null at the end. Damage is
  // reported on standard error, and a cut ends the input after its whole frames. Throws if there is
  // no picture at all.
  virtual const kiln_picture* Next() = 0;
  // The number from 0 and the time of the picture last returned, or at first of the first.
  [[nodiscard]] virtual int64_t index() const = 0;
  [[nodiscard]] virtual FrameTime time() const = 0;
};

}  // namespace kiln::cli
