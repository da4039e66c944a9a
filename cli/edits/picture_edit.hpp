#pragma once

#include "input/conversion.hpp"
#include "input/picture_source.hpp"

namespace kiln::cli {

// An edit that makes one picture of each of its source's, and so keeps their numbers and times.
class PictureEdit : public PictureSource {
 public:
  [[nodiscard]] const Clip& clip() const final { return clip_; }
  [[nodiscard]] const Timeline& timeline() const final { return source_.timeline(); }
  [[nodiscard]] int64_t output_start() const final { return source_.output_start(); }
  [[nodiscard]] int64_t index() const final { return source_.index(); }
  [[nodiscard]] FrameTime time() const final { return source_.time(); }
  void HoldTo(FixedByOutput fixed) final { source_.HoldTo(std::move(fixed)); }

 protected:
  PictureEdit(PictureSource& source, Context context, Clip clip)
      : source_(source), context_(std::move(context)), clip_(std::move(clip)) {}

  const kiln_picture* AsRequested(const kiln_picture& picture) {
    return conversion_.Apply(context_, picture, SizeOf(clip_.shape), clip_.name);
  }

  PictureSource& source_;
  Context context_;
  Clip clip_;
  Conversion conversion_;
};

}  // namespace kiln::cli
