#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "prores/syntax/headers.hpp"
#include "prores/syntax/slice_grid.hpp"

namespace kiln::prores {

// Where a frame's pictures and slices are.
class FrameIndex {
 public:
  struct Picture {
    PictureHeader header;
    size_t offset;
    int height;
    SliceGrid grid;
    int first_slice;  // Slices are numbered through both pictures.
    size_t end_of_slices;
  };

  // Fails if a header or a slice table is unreadable. The frame stays the caller's.
  void Build(Bytes frame, const FrameHeader& header);

  [[nodiscard]] Bytes frame() const { return frame_; }
  [[nodiscard]] const FrameHeader& header() const { return header_; }
  [[nodiscard]] std::span<const Picture> pictures() const {
    return std::span(pictures_).first(header_.picture_count());
  }
  [[nodiscard]] int slice_count() const { return static_cast<int>(slices_.size()); }

  // Followed by kStringPadding bytes. Empty if the frame ends too soon.
  [[nodiscard]] Bytes SliceBytes(int number) const;
  // Returns what is wrong with it, or null.
  const char* ReadSlice(int number, Slice& slice) const;
  // Where in the frame a string that ReadSlice gave for that slice starts.
  [[nodiscard]] size_t OffsetOf(int number, Bytes string) const {
    return slices_[number].offset + (string.data() - SliceBytes(number).data());
  }
  // For messages.
  [[nodiscard]] std::string PlaceOf(int number) const;

 private:
  struct Extent {
    uint32_t offset;
    uint32_t size;
  };

  void AddPicture(int index, size_t offset);
  [[nodiscard]] size_t SizeByTable(const Picture& picture, int slice_count) const;

  Bytes frame_;
  FrameHeader header_;
  std::array<Picture, 2> pictures_{};
  std::vector<Extent> slices_;
  // The caller's frame has no padding, so its last slices are read from this copy.
  std::vector<uint8_t> tail_;
  size_t tail_offset_ = 0;
};

}  // namespace kiln::prores
