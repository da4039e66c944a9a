#include "clip_encoder.hpp"

#include <algorithm>

#include "formats.hpp"
#include "pwv1.hpp"

namespace kiln::cli {
namespace {

kiln_stream_info PyrowaveStreamFor(const Clip& clip, const Options& options) {
  const kiln_picture& shape = clip.shape;
  const FormatTraits source(shape.format);
  const bool fits_420 =
      source.chroma == KILN_CHROMA_420 && shape.width % 2 == 0 && shape.height % 2 == 0;
  kiln_color color = shape.color;
  if (source.is_rgb) {
    color = Overridden({color.primaries, color.transfer, 0, KILN_RANGE_FULL}, options.input.color);
  }
  return AsPwv1Stream(
      {.codec = KILN_CODEC_PYROWAVE,
       .width = shape.width,
       .height = shape.height,
       .chroma = options.encode.chroma.value_or(fits_420 ? KILN_CHROMA_420 : KILN_CHROMA_444),
       .bit_depth = source.depth,
       .color = color,
       .rate_numerator = clip.rate_numerator,
       .rate_denominator = clip.rate_denominator});
}

// 400 kB at 1080p 4:2:0 is hard to tell from the source. Small pictures have denser detail.
uint64_t DefaultBudget(const kiln_stream_info& stream) {
  const uint64_t bytes = uint64_t{stream.width} * stream.height * 400'000 / (uint64_t{1920} * 1080);
  return std::max<uint64_t>(stream.chroma == KILN_CHROMA_444 ? bytes * 3 / 2 : bytes, 16'000);
}

uint64_t BudgetFor(const Clip& clip, const kiln_stream_info& stream, const EncodeOptions& options) {
  if (options.bytes_per_frame != 0) return options.bytes_per_frame;
  if (options.bits_per_second == 0) return DefaultBudget(stream);
  if (clip.rate_numerator == 0) {
    throw UsageError(
        fmt::format("{} has no frame rate for --bitrate; give --bytes-per-frame", clip.name));
  }
  const double bytes =
      options.bits_per_second * clip.rate_denominator / (8.0 * clip.rate_numerator);
  return static_cast<uint64_t>(std::min(bytes, 1e15));
}

}  // namespace

ClipEncoder::ClipEncoder(const Context& context, const Clip& clip, const Options& options)
    : name_(clip.name),
      stream_(About(name_, [&] { return PyrowaveStreamFor(clip, options); })),
      encoder_(About(
          name_, [&] { return Encoder(context, stream_, {.effort = options.encode.effort}); })) {
  const kiln_encoder_info limits = encoder_.Describe();
  const uint64_t budget = BudgetFor(clip, stream_, options.encode);
  if (budget < limits.min_frame_size) {
    throw FileError(name_, "a budget of {} bytes a frame is below its smallest frame, of {} bytes",
                    budget, limits.min_frame_size);
  }
  buffer_.resize(std::min<uint64_t>(budget, limits.max_frame_size));
}

CodedFrame ClipEncoder::Encode(const kiln_picture& picture) {
  return About(name_, [&] { return encoder_.Encode(picture, buffer_); });
}

}  // namespace kiln::cli
