#pragma once

#include <memory>
#include <tuple>

#include "api/context.hpp"
#include "api/guard.hpp"
#include "api/pictures.hpp"
#include "codec/codec.hpp"
#include "picture/color.hpp"

namespace kiln {

template <class Coder>
struct Stream {
  Stream(const kiln_context* context, const kiln_stream_info* callers)
      : resources(Require(context, "context").resources), info(CheckedStream(context, callers)) {}
  ~Stream() {
    // The driver's threads and queues stayed in the parent process.
    if (resources->is_inherited() && coder && coder->on_gpu() != nullptr)
      std::ignore = coder.release();
  }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  std::shared_ptr<Resources> resources;
  kiln_stream_info info;
  std::unique_ptr<Coder> coder;
  StageTimer timer;
};

// The options with the budget that the frame will have, given a buffer of `capacity`.
kiln_frame_options WithBudget(const kiln_frame_options* options, const kiln_encoder_info& sizes,
                              size_t capacity);

}  // namespace kiln

struct kiln_decoder : kiln::Stream<kiln::FrameDecoder> {
  using Stream::Stream;

  void CheckShapeOf(const kiln_picture& picture) const {
    const bool is_reduced =
        coder->can_reduce() && kiln::ReductionOf(picture.width, picture.height, info) > 1;
    if (!is_reduced) kiln::ShapeOf(picture, info);
  }
};

struct kiln_encoder : kiln::Stream<kiln::FrameEncoder> {
  using Stream::Stream;

  void CheckShapeOf(const kiln_picture& picture) const { kiln::ShapeOf(picture, info); }
  void CheckColorOf(const kiln::PictureView& picture) const {
    kiln::CheckColor(picture.color);
    kiln::CheckSameLight(picture.color, info.color);
  }
};
