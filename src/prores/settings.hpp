#pragma once

#include "picture/picture_view.hpp"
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
  // What to assume of a picture's colour where it says nothing.
  [[nodiscard]] kiln_color AssumedColor(const FrameHeader& header) const;

  [[nodiscard]] int slice_width() const { return slice_width_; }
  // Of each picture of a frame.
  [[nodiscard]] SliceGrid GridOf(int picture_count) const;
  // All but the slices' strings.
  [[nodiscard]] size_t HeaderBytes(int picture_count) const;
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
