#include "clip_encoder.hpp"

#include <algorithm>

#include "framekiln/pyrowave.h"
#include "pictures.hpp"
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

kiln_stream_info ProresStreamFor(const Clip& clip, const Options& options) {
  const kiln_picture& shape = clip.shape;
  const EncodeOptions& asked = options.encode;
  const FormatTraits source(shape.format);
  const uint32_t alpha_depth =
      asked.alpha_depth.value_or(source.has_alpha ? (source.depth > 8 ? 16 : 8) : 0);
  kiln_profile profile = asked.profile;
  if (profile == KILN_PROFILE_UNKNOWN) {
    profile =
        source.chroma == KILN_CHROMA_444 || alpha_depth != 0 ? KILN_PROFILE_4444 : KILN_PROFILE_HQ;
  }
  return {.codec = KILN_CODEC_PRORES,
          .width = shape.width,
          .height = shape.height,
          .color = {shape.color.primaries, shape.color.transfer,
                    source.is_rgb ? options.input.color.matrix : shape.color.matrix},
          .rate_numerator = clip.rate_numerator,
          .rate_denominator = clip.rate_denominator,
          .profile = profile,
          .aspect_numerator = clip.aspect_numerator,
          .aspect_denominator = clip.aspect_denominator,
          .field_order = asked.field_order.value_or(shape.field_order),
          .alpha_depth = profile >= KILN_PROFILE_4444 || asked.alpha_depth ? alpha_depth : 0};
}

kiln_stream_info StreamFor(kiln_codec codec, const Clip& clip, const Options& options) {
  const EncodeOptions& asked = options.encode;
  if (codec == KILN_CODEC_PRORES) {
    if (asked.chroma) throw UsageError("--chroma is for PyroWave; for ProRes choose a --profile");
    if (asked.encoder.max_block_size != 0) throw UsageError("--packet-size is for PyroWave");
    return ProresStreamFor(clip, options);
  }
  if (asked.AsksForProres())
    throw UsageError("ProRes's options need an output that ends in .mov, .mxf or .mkv");
  try {
    return PyrowaveStreamFor(clip, options);
  } catch (const Error& error) {
    if (error.status() != KILN_ERROR_UNSUPPORTED) throw;
    throw FileError(
        clip.name,
        "{}; write ProRes, or give --transfer or --primaries to label the same samples otherwise",
        error.what());
  }
}

kiln_encoder_options EncoderOptionsFor(const EncodeOptions& asked) {
  kiln_encoder_options options = asked.encoder;
  if (!asked.weights.empty()) {
    options.luma_weights = asked.weights.data();
    options.chroma_weights = &asked.weights[asked.weights.size() - 64];
  }
  return options;
}

uint64_t BudgetFor(const Clip& clip, uint64_t by_default, const EncodeOptions& options) {
  if (options.bytes_per_frame != 0) return options.bytes_per_frame;
  if (options.bits_per_second == 0) return by_default;
  if (clip.rate_numerator == 0) {
    throw UsageError(
        fmt::format("{} has no frame rate for --bitrate; give --bytes-per-frame", clip.name));
  }
  const double bytes =
      options.bits_per_second * clip.rate_denominator / (8.0 * clip.rate_numerator);
  return static_cast<uint64_t>(std::min(bytes, 1e15));
}

}  // namespace

ClipEncoder::ClipEncoder(const Context& context, kiln_codec codec, const Clip& clip,
                         const Options& options)
    : name_(clip.name),
      stream_(About(name_, [&] { return StreamFor(codec, clip, options); })),
      encoder_(About(
          name_, [&] { return Encoder(context, stream_, EncoderOptionsFor(options.encode)); })) {
  refuses_alpha_ = stream_.profile >= KILN_PROFILE_4444 && stream_.alpha_depth == 0 &&
                   !options.encode.alpha_depth;
  const kiln_encoder_info sizes = encoder_.Describe();
  const uint64_t budget = BudgetFor(
      clip, sizes.default_budget != 0 ? sizes.default_budget : kiln_pyrowave_usual_budget(&stream_),
      options.encode);
  if (budget < sizes.min_frame_size) {
    throw FileError(name_,
                    "a budget of {} bytes a frame is below its smallest frame, of {} bytes; raise "
                    "--bytes-per-frame or --bitrate",
                    budget, sizes.min_frame_size);
  }
  budget_ = std::min<uint64_t>(budget, sizes.max_frame_size);
  buffer_.resize(budget_ + sizes.max_alpha_size);
  last_buffer_.resize(buffer_.size());
}

CodedFrame ClipEncoder::Encode(kiln_picture picture) {
  if (refuses_alpha_ && FormatTraits(picture.format).has_alpha) {
    throw FileError(name_,
                    "has alpha in a later picture but not in the first; give --alpha 8 or 16 to "
                    "keep it, or --alpha none");
  }
  // A container has one field order for all frames.
  picture.field_order = stream_.field_order;
  buffer_.swap(last_buffer_);
  return About(name_, [&] { return encoder_.Encode(picture, buffer_, {.budget = budget_}); });
}

}  // namespace kiln::cli
