#pragma once

#include <span>

#include "support/image.hpp"

namespace kiln::test {

inline kiln_stream_info PyrowaveStream(int width, int height, kiln_chroma chroma = KILN_CHROMA_420,
                                       int depth = 8) {
  return Sized<kiln_stream_info>({.codec = KILN_CODEC_PYROWAVE,
                                  .width = static_cast<uint32_t>(width),
                                  .height = static_cast<uint32_t>(height),
                                  .chroma = chroma,
                                  .bit_depth = static_cast<uint32_t>(depth)});
}

inline kiln_stream_info PyrowaveStreamOf(const Image& image) {
  return PyrowaveStream(static_cast<int>(image.width), static_cast<int>(image.height),
                        image.coding().chroma, image.coding().depth);
}

// The buffer starts dirty. A budget of 0 is the profile's size, or for PyroWave no limit.
inline Buffer Encode(Encoder& encoder, const kiln_picture& picture, size_t budget = 0,
                     uint8_t dirt = 0xEE) {
  const kiln_encoder_info sizes = encoder.Describe();
  Buffer frame(budget != 0 ? budget + sizes.max_alpha_size : sizes.max_frame_size, dirt);
  frame.resize(encoder.Encode(picture, frame, {.budget = budget}).size());
  return frame;
}

inline Buffer Encode(const Context& context, const kiln_stream_info& stream,
                     const kiln_picture& picture, size_t budget = 0,
                     kiln_encoder_options options = {}) {
  Encoder encoder(context, stream, options);
  return Encode(encoder, picture, budget);
}

// A format of 0 is the stream's own.
inline Image Decode(const Context& context, const kiln_stream_info& stream,
                    std::span<const uint8_t> frame, kiln_pixel_format format = 0,
                    Placement placement = {}) {
  Image image(format != 0 ? format : Planar(stream.chroma, static_cast<int>(stream.bit_depth)),
              static_cast<int>(stream.width), static_cast<int>(stream.height), placement);
  Decoder(context, stream).Decode(frame, image);
  return image;
}

}  // namespace kiln::test
