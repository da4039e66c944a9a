#pragma once

#include <memory>
#include <span>
#include <vector>

#include "framekiln/framekiln.hpp"

namespace kiln::cli {

// Pictures that stay in a GPU's images, so that no time goes into moving them there and back.
class GpuPictures {
 public:
  // Each starts as one of the frames, decoded. Throws if the context has no GPU.
  static std::unique_ptr<GpuPictures> Make(const Context& context, const kiln_stream_info& stream,
                                           kiln_pixel_format format,
                                           std::span<const std::vector<uint8_t>> frames);
  virtual ~GpuPictures() = default;

  // Both return when the work is done.
  virtual void Encode(const Encoder& encoder, size_t picture, size_t budget) = 0;
  virtual void Decode(const Decoder& decoder, std::span<const uint8_t> frame, size_t picture) = 0;
};

}  // namespace kiln::cli
