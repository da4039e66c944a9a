#include "prores/syntax/frame_index.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "prores/syntax/bits.hpp"

namespace kiln::prores {

void FrameIndex::Build(Bytes frame, const FrameHeader& header) {
  frame_ = frame.first(std::min<size_t>(frame.size(), UINT32_MAX));
  header_ = header;
  slices_.clear();
  tail_.resize(UINT16_MAX + 2 * kStringPadding);
  tail_offset_ = frame_.size();
  size_t offset = header.first_picture;
  for (int index = 0; index < header.picture_count(); ++index) {
    AddPicture(index, offset);
    offset += std::min(pictures_[index].header.picture_size, frame_.size() - offset);
  }
  std::ranges::copy(frame_.subspan(tail_offset_), tail_.begin());
}

// 0 if the table does not fit the frame.
size_t FrameIndex::SizeByTable(const Picture& picture, int slice_count) const {
  const size_t table = picture.offset + picture.header.header_size;
  size_t size = size_t{2} * slice_count;
  if (table + size > frame_.size()) return 0;
  for (int i = 0; i < slice_count; ++i) size += LoadBig<uint16_t>(&frame_[table + size_t{2} * i]);
  return picture.header.header_size + size;
}

void FrameIndex::AddPicture(int index, size_t offset) {
  Picture& picture = pictures_[index];
  picture = {PictureHeader::Read(frame_.subspan(offset)), offset, header_.HeightOf(index)};
  picture.grid = SliceGrid(header_.width, picture.height, picture.header.slice_width);
  picture.first_slice = slice_count();

  // Some encoders give a shorter bottom field as many rows as the top one.
  const int count = picture.grid.slice_count();
  const int as_top_field =
      SliceGrid(header_.width, (header_.height + 1) / 2, picture.header.slice_width).slice_count();
  const int entries =
      as_top_field > count && SizeByTable(picture, as_top_field) == picture.header.picture_size
          ? as_top_field
          : count;
  const size_t table = offset + picture.header.header_size;
  uint64_t next = table + size_t{2} * entries;
  if (next > frame_.size())
    Fail(KILN_ERROR_CORRUPT, "the frame ends inside a picture's slice table");

  for (int i = 0; i < count; ++i) {
    const uint32_t size = LoadBig<uint16_t>(&frame_[table + size_t{2} * i]);
    const bool is_inside = next + size <= frame_.size();
    slices_.push_back(is_inside ? Extent{static_cast<uint32_t>(next), size} : Extent{});
    if (is_inside && next + size + kStringPadding > frame_.size())
      tail_offset_ = std::min<size_t>(tail_offset_, next);
    next += size;
  }
  picture.end_of_slices = static_cast<size_t>(std::min<uint64_t>(next, SIZE_MAX));
}

Bytes FrameIndex::SliceBytes(int number) const {
  const auto [offset, size] = slices_[number];
  return offset < tail_offset_ ? frame_.subspan(offset, size)
                               : Bytes(tail_).subspan(offset - tail_offset_, size);
}

const char* FrameIndex::ReadSlice(int number, Slice& slice) const {
  if (slices_[number].offset == 0) return "the frame ends before it does";
  return slice.Read(SliceBytes(number), header_.alpha_depth != 0);
}

std::string FrameIndex::PlaceOf(int number) const {
  const int index = header_.picture_count() == 2 && number >= pictures_[1].first_slice ? 1 : 0;
  const SliceGrid& grid = pictures_[index].grid;
  const int slice = number - pictures_[index].first_slice;
  const char* field = header_.ParityOf(index) == 0 ? " of the top field" : " of the bottom field";
  return Text("slice ", slice, header_.picture_count() == 2 ? field : "", " at pixel (",
              kMacroblockSide * grid.ColumnsOf(slice % grid.slices_per_row()).begin, ", ",
              kMacroblockSide * (slice / grid.slices_per_row()) * header_.picture_count(), ")");
}

}  // namespace kiln::prores
