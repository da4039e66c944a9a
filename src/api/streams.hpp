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

  // Checks a view of the caller's picture against the stream, and gives it its crop.
  [[nodiscard]] kiln::PictureView Accept(kiln::PictureView view,
                                         const kiln_picture& /*picture*/) const {
    view.crop = kiln::UnlessWhole(crop, kiln::SizeOf(info), view.size());
    const bool is_reduced =
        coder->can_reduce() && kiln::ReductionOf(view.width, view.height, info) > 1;
    if (!view.crop && !is_reduced) kiln::CheckSameSize(view.size(), kiln::SizeOf(info));
    return view;
  }

  std::optional<kiln_rectangle> crop;
};

struct kiln_encoder : kiln::Stream<kiln::FrameEncoder> {
  using Stream::Stream;

  // As for a decoder.
  [[nodiscard]] kiln::PictureView Accept(const kiln::PictureView& view,
                                         const kiln_picture& picture) const {
    kiln::CheckColor(picture.color);
    kiln::CheckSameLight(picture.color, info.color);
    return kiln::AsSource(view, picture, kiln::SizeOf(info));
  }
};
