#include "output/clip_encoder.hpp"

#include <algorithm>

#include "ffmpeg/pictures.hpp"
#include "output/coded_writer.hpp"

namespace kiln::cli {
namespace {

// The library chooses whatever the options leave open.
kiln_stream_info StreamFor(kiln_codec codec, const Clip& clip, kiln_picture shape,
                           const Options& options) {
  const EncodeOptions& asked = options.encode;
  // For RGB, these two options say what to convert to. Otherwise the picture has them already.
  const kiln_color& color = options.input.color;
  shape.field_order = asked.field_order.value_or(shape.field_order);
  kiln_stream_info stream = Fit({.codec = codec,
                                 .color = {.matrix = color.matrix, .range = color.range},
                                 .rate_numerator = clip.rate_numerator,
                                 .rate_denominator = clip.rate_denominator,
                                 .profile = asked.profile,
                                 .aspect_numerator = static_cast<uint32_t>(clip.aspect.num),
                                 .aspect_denominator = static_cast<uint32_t>(clip.aspect.den),
                                 .alpha_depth = asked.alpha_depth.value_or(0),
                                 .is_opaque = asked.alpha_depth == 0U ? 1U : 0U},
                                shape);
  stream.chroma = asked.chroma.value_or(stream.chroma);
  // RGB with a profile or a gamma does state its colour, only not in codes.
  const Presentation& shown = clip.presentation;
  if (codec == KILN_CODEC_PRORES &&
      (!shown.icc_profile.empty() || shown.gamma != 0 || !shown.log_curve.empty())) {
    stream.color.primaries = shape.color.primaries;
    stream.color.transfer = shape.color.transfer;
  }
  return stream;
}

kiln_stream_info CheckedStreamFor(kiln_codec codec, const Clip& clip, const Options& options) {
  CheckOptionsSuit(codec, options.encode);
  try {
    return StreamFor(codec, clip, clip.shape, options);
  } catch (const Error& error) {
    const bool is_colour = error.status() == KILN_ERROR_UNSUPPORTED;
    throw FileError(clip.name, "{}{}", error.what(),
                    is_colour ? "; write ProRes, or give --transfer or --primaries to label the "
                                "same samples otherwise"
                              : "");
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

void CheckOptionsSuit(kiln_codec codec, const EncodeOptions& asked) {
  if (codec == KILN_CODEC_PYROWAVE && asked.AsksForProres())
    throw UsageError("ProRes's options need an output that ends in .mov, .mxf or .mkv");
  if (codec != KILN_CODEC_PRORES) return;
  if (asked.chroma) throw UsageError("--chroma is for PyroWave; for ProRes choose a --profile");
  if (asked.encoder.max_block_size != 0) throw UsageError("--packet-size is for PyroWave");
}

bool KeepsAlpha(kiln_codec codec, const Clip& clip, const Options& options) {
  // A colour that the codec refuses may yet be changed by a filter.
  Clip colorless = clip;
  colorless.shape.color = {};
  return CheckedStreamFor(codec, colorless, options).alpha_depth != 0;
}

ClipEncoder::ClipEncoder(const Context& context, kiln_codec codec, const Clip& clip,
                         const Options& options)
    : name_(clip.name), stream_(CheckedStreamFor(codec, clip, options)), encoder_(About(name_, [&] {
        return Encoder(context, stream_, EncoderOptionsFor(options.encode));
      })) {
  const kiln_encoder_info sizes = encoder_.Describe();
  const uint64_t budget = BudgetFor(clip, sizes.usual_budget, options.encode);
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

FixedByOutput ClipEncoder::FixedFor(const Clip& clip, const Options& options,
                                    const std::string& format) const {
  if (format == "null") return {.color = true};
  const auto samples = [codec = stream_.codec, clip, options](kiln_pixel_format native) {
    kiln_picture shape = clip.shape;
    shape.format = native;
    const kiln_stream_info stream = StreamFor(codec, clip, shape, options);
    return PlanarFormat(stream.chroma, std::max(stream.bit_depth, stream.alpha_depth),
                        stream.alpha_depth != 0);
  };
  return {.samples = samples,
          .field_order = stream_.codec == KILN_CODEC_PRORES && !options.encode.field_order,
          .aspect = IsMovieFormat(format),
          .color = true};
}

CodedFrame ClipEncoder::Encode(kiln_picture picture) {
  // A container has one field order for all frames.
  picture.field_order = stream_.field_order;
  buffer_.swap(last_buffer_);
  return About(name_, [&] { return encoder_.Encode(picture, buffer_, {.budget = budget_}); });
}

}  // namespace kiln::cli
