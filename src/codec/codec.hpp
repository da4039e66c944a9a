// What every codec offers the API. Arguments arrive checked, and pictures have the stream's size
// unless they have a crop, or a decoder can reduce them.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "base/bytes.hpp"
#include "base/cpu.hpp"
#include "base/findings.hpp"
#include "base/math.hpp"
#include "base/stage_timer.hpp"
#include "picture/picture_view.hpp"

namespace kiln {

namespace vulkan {
class Device;
}

// 2 or 4 for a picture of half or a quarter of the stream's size, rounded up, and otherwise 1.
inline int ReductionOf(uint32_t width, uint32_t height, const kiln_stream_info& stream) {
  for (const int reduction : {1, 2, 4}) {
    if (width == DivCeil(stream.width, reduction) && height == DivCeil(stream.height, reduction))
      return reduction;
  }
  return 1;
}

struct DecodedFrame {
  kiln_color color{};
  kiln_field_order field_order = KILN_PROGRESSIVE;
  std::string damage;  // Empty for a whole frame.
};

inline constexpr size_t kFramesInFlight = 4;

inline void CheckRoomInFlight(size_t started) {
  if (started == kFramesInFlight)
    Fail(KILN_ERROR_OVER_LIMIT, started, " frames are in flight already; finish one first");
}

inline void CheckCapacity(size_t capacity, size_t largest_frame) {
  if (capacity < largest_frame) {
    Fail(KILN_ERROR_BUFFER_TOO_SMALL, "the buffer has ", capacity,
         " bytes, but the frame may take ", largest_frame);
  }
}

// A codec that runs on the GPU takes pictures that are images too, and can leave frames in flight.
class QueuedDecoder {
 public:
  virtual void Finish() = 0;

 protected:
  ~QueuedDecoder() = default;
};

class QueuedEncoder {
 public:
  virtual void Start(const PictureView& picture, const kiln_frame_options& options,
                     StageTimer& timer) = 0;
  // Of the oldest frame.
  virtual size_t Finish(MutableBytes buffer, StageTimer& timer) = 0;

 protected:
  ~QueuedEncoder() = default;
};

class FrameDecoder {
 public:
  virtual ~FrameDecoder() = default;
  virtual QueuedDecoder* on_gpu() { return nullptr; }
  [[nodiscard]] virtual bool keeps_memory_on_cpu() const { return false; }
  [[nodiscard]] virtual bool can_reduce() const { return false; }
  // All but the back end.
  [[nodiscard]] virtual kiln_decoder_info Describe(Bytes frame) const = 0;
  virtual DecodedFrame Decode(Bytes frame, const PictureView& picture, StageTimer& timer) = 0;
};

class FrameEncoder {
 public:
  virtual ~FrameEncoder() = default;
  virtual QueuedEncoder* on_gpu() { return nullptr; }
  [[nodiscard]] virtual bool keeps_memory_on_cpu() const { return false; }
  // All but the back end.
  [[nodiscard]] virtual kiln_encoder_info Describe() const = 0;
  // The budget lies within the described sizes, and the buffer holds it and any alpha.
  virtual size_t Encode(const PictureView& picture, const kiln_frame_options& options,
                        uint8_t* buffer, StageTimer& timer) = 0;
};

// The device that a codec may use, and what the caller has said of it.
struct GpuChoice {
  vulkan::Device* device = nullptr;  // Null for the CPU.
  // Whether the caller asked for it by name. If not, a codec may keep it for pictures in images.
  bool is_demanded = false;
};

struct Codec {
  kiln_stream_info (*probe)(Bytes frame);
  void (*verify)(const kiln_stream_info& container, Bytes frame, Findings& findings);
  // The stream has its size and the picture's labels already.
  void (*fit)(kiln_stream_info& stream, const PictureView& picture);
  std::unique_ptr<FrameDecoder> (*make_decoder)(const kiln_stream_info& stream, Cpu& cpu,
                                                GpuChoice gpu);
  std::unique_ptr<FrameEncoder> (*make_encoder)(const kiln_stream_info& stream,
                                                const kiln_encoder_options& options, Cpu& cpu,
                                                GpuChoice gpu);
};

}  // namespace kiln
