#include "picture/picture_rows.hpp"

#include <algorithm>
#include <utility>

namespace kiln {

ComponentGroups ComponentGroups::Of(const PixelFormat& format, const Conversion& conversion,
                                    int component_count) {
  ComponentGroups all;
  for (int first = 0; first < component_count; first = all.groups[all.count++].end) {
    int end = std::max(first + 1, format.ComponentsIn(format.PlaneOf(first)).end);
    if (conversion.mixes) end = std::max(end, kColorComponents);
    all.groups[all.count] = {first, std::min(end, component_count)};
  }
  return all;
}

UnpackedRows::UnpackedRows(const Simd& simd, int max_width)
    : unpack_(RowUnpacker(simd)), rows_(max_width, 2 * kMaxComponents) {}

void UnpackedRows::Open(const PictureView& picture,
                        const std::array<Affine, kMaxComponents>& levels) {
  picture_ = &picture;
  levels_ = levels;
  held_rows_.fill({-1, -1});
}

float* UnpackedRows::Row(int component, int y) {
  const PixelFormat& format = picture_->format;
  if (component == kAlpha && !format.has_alpha()) return nullptr;

  const int plane = format.PlaneOf(component);
  const int first = y % 2 * kMaxComponents;
  if (std::exchange(held_rows_[plane][y % 2], y) != y) {
    unpack_({format, plane, picture_->width, levels_},
            picture_->Row(plane, std::max(std::min(y, picture_->RowCount(plane) - 1), 0)),
            {rows_[first], rows_[first + 1], rows_[first + 2], rows_[first + 3]});
  }
  return rows_[first + component];
}

PictureWriter::PictureWriter(const Simd& simd, int max_width)
    : pack_(RowPacker(simd)), converter_(simd, max_width) {
  Reserve(max_width);
}

void PictureWriter::Reserve(int max_width) {
  if (max_width <= max_width_) return;
  converter_.Reserve(max_width);
  opaque_.Reserve(max_width, 1);
  // Packing clamps this to the top code of any depth.
  std::fill_n(opaque_[0], max_width, static_cast<float>(MaxCode(16)));
  max_width_ = max_width;
}

void PictureWriter::Write(RowSource& source, const Conversion& conversion, Region region,
                          const PictureView& picture, int reserved_codes) {
  const PixelFormat& format = picture.format;
  if (format.is_grey() && !conversion.mixes) region.components = {0, 1};
  const RowConverter::Job job{conversion, picture.width, picture.height, region.components};
  const int last_plane = format.PlaneOf(region.components.end - 1);
  for (int y = region.rows.begin; y < region.rows.end; ++y) {
    RowSet rows = converter_.Convert(job, source, y);
    if (rows[kAlpha] == nullptr) rows[kAlpha] = opaque_[0];
    for (int plane = format.PlaneOf(region.components.begin); plane <= last_plane; ++plane) {
      const int row = y >> ShiftY(format.chroma(), plane);
      if (rows[plane] == nullptr || row == picture.RowCount(plane)) continue;
      pack_({format, plane, picture.width, conversion.levels, reserved_codes}, rows,
            picture.Row(plane, row));
    }
  }
}

}  // namespace kiln
