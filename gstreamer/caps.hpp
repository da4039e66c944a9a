// The library's pixel formats, colours and pictures in GStreamer's terms.
#pragma once

#include <vector>

#include "elements.hpp"

namespace kiln::gst {

void AddPads(GstElementClass* type, const Codec& codec, GstPadDirection raw_side);

// All that both sides have, with those that lose least of a decoder's own format first.
std::vector<GstVideoFormat> FormatsFor(kiln_pixel_format native);
Ref<GstCaps> RawCaps(const std::vector<GstVideoFormat>& formats);

// For an H.273 code, of which 2 means unspecified.
constexpr bool IsKnown(uint32_t code) { return code != 0 && code != 2; }

kiln_color ColorOf(const GstVideoInfo& info);
// Only what a coded stream's caps state.
kiln_color ColorOf(const GstStructure& caps);
// Keeps what `color` leaves unknown.
void SetColor(const kiln_color& color, GstVideoInfo& info);

// Without planes or a field order.
kiln_picture ShapeOf(const GstVideoInfo& info);

// A view of a buffer's own memory.
class MappedPicture : public kiln_picture {
 public:
  MappedPicture(const GstVideoInfo& info, GstBuffer* buffer, GstMapFlags flags);
  ~MappedPicture() { gst_video_frame_unmap(&frame_); }
  MappedPicture(const MappedPicture&) = delete;
  MappedPicture& operator=(const MappedPicture&) = delete;

 private:
  GstVideoFrame frame_{};
};

}  // namespace kiln::gst
