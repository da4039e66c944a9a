// What the decoders and the encoders share.
#pragma once

#include <exception>
#include <memory>
#include <span>

#include <gst/video/video.h>

#include "framekiln/framekiln.hpp"

namespace kiln::gst {

// One element class serves both codecs, with one of these as its data.
struct Codec {
  kiln_codec id;
  const char* name;
  const char* media_type;
  const char* decoder_name;
  const char* encoder_name;
};

GType RegisterDecoderType(const Codec& codec);
GType RegisterEncoderType(const Codec& codec);

struct Unref {
  void operator()(GstCaps* caps) const { gst_caps_unref(caps); }
  void operator()(GstVideoCodecState* state) const { gst_video_codec_state_unref(state); }
  void operator()(GstVideoCodecFrame* frame) const { gst_video_codec_frame_unref(frame); }
};

template <class T>
using Ref = std::unique_ptr<T, Unref>;

// No exception may pass into GStreamer, so it becomes the element's error.
template <class Result, class Work>
Result Guarded(void* element, Result on_failure, Work work) {
  try {
    return work();
  } catch (const std::exception& error) {
    GST_ELEMENT_ERROR(element, STREAM, FAILED, ("%s", error.what()), (nullptr));
    return on_failure;
  }
}

class MappedBuffer {
 public:
  MappedBuffer(GstBuffer* buffer, GstMapFlags flags) : buffer_(buffer) {
    if (gst_buffer_map(buffer, &map_, flags) == FALSE)
      throw std::runtime_error("cannot map a buffer");
  }
  ~MappedBuffer() { gst_buffer_unmap(buffer_, &map_); }
  MappedBuffer(const MappedBuffer&) = delete;
  MappedBuffer& operator=(const MappedBuffer&) = delete;

  [[nodiscard]] std::span<uint8_t> bytes() const { return {map_.data, map_.size}; }

 private:
  GstBuffer* buffer_;
  GstMapInfo map_{};
};

}  // namespace kiln::gst
