#pragma once

#include "base/function_ref.hpp"
#include "picture/color.hpp"
#include "prores/syntax/headers.hpp"
#include "prores/syntax/slice_grid.hpp"

namespace kiln::prores {

// Chooses what a stream leaves open, for pictures like this one.
void Fit(kiln_stream_info& stream, const PictureView& picture);

// What an encoder was asked for, checked and with the defaults filled in.
class Settings {
 public:
  Settings(const kiln_stream_info& stream, const kiln_encoder_options& options);

  // What all frames' headers share.
  [[nodiscard]] const FrameHeader& header() const { return header_; }
  [[nodiscard]] FrameHeader HeaderFor(const PictureView& picture) const;
  // What a picture's samples mean. The stream, and then the header, say what the picture does not.
  [[nodiscard]] SampleSpace SpaceOf(const PictureView& picture, const FrameHeader& header) const;
  // From that to 16-bit samples, and to alpha of the header's depth.
  [[nodiscard]] Conversion ConversionFor(const PictureView& picture,
                                         const FrameHeader& header) const;

  [[nodiscard]] int slice_width() const { return slice_width_; }
  // Of each picture of a frame.
  [[nodiscard]] SliceGrid GridOf(int picture_count) const;
  // All but the slices' strings.
  [[nodiscard]] size_t HeaderBytes(int picture_count) const;
  // Writes all of a frame but its slices, and returns its size. place(slice, offset) is told where
  // each slice goes, in order, and returns the size of its strings.
  size_t WriteHeaders(FrameHeader header, uint8_t* frame,
                      FunctionRef<size_t(int slice, size_t offset)> place) const;
  // These hold for either count of pictures.
  [[nodiscard]] int max_macroblock_rows() const;
  [[nodiscard]] kiln_encoder_info Describe() const;

 private:
  kiln_stream_info stream_;
  const Profile& profile_;
  int slice_width_;
  FrameHeader header_;
};

}  // namespace kiln::prores
