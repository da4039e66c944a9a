#include "picture/picture_view.hpp"

#include "base/error.hpp"

namespace kiln {

PictureView PictureView::ShapeOf(const kiln_picture& picture) {
  RequireArgument(picture.width > 0 && picture.height > 0, "the picture is ", picture.width, "x",
                  picture.height, ", which is empty");
  if (picture.width > kMaxPictureSide || picture.height > kMaxPictureSide) {
    Fail(KILN_ERROR_OVER_LIMIT, "a ", picture.width, "x", picture.height,
         " picture is over the limit of ", kMaxPictureSide, " a side");
  }
  return {.format = PixelFormat(picture.format),
          .width = static_cast<int>(picture.width),
          .height = static_cast<int>(picture.height),
          .color = picture.color,
          .field_order = picture.field_order};
}

PictureView PictureView::Of(const kiln_picture& picture, kiln_status too_small) {
  PictureView view = ShapeOf(picture);
  for (int index = 0; index < view.format.plane_count(); ++index) {
    const kiln_plane& plane = picture.planes[index];
    const size_t row_bytes = view.RowBytes(index);
    const auto stride = static_cast<size_t>(plane.stride);
    const size_t pitch = plane.stride < 0 ? 0 - stride : stride;
    RequireArgument(plane.data != nullptr, "plane ", index, " of the picture is null");
    RequireArgument(pitch >= row_bytes, "plane ", index, " has a stride of ", plane.stride,
                    " bytes, but its rows take ", row_bytes);
    const size_t needed = CheckedProduct(view.RowCount(index) - 1, pitch) + row_bytes;
    if (plane.size < needed) {
      Fail(too_small, "plane ", index, " has ", plane.size, " bytes, but its rows span ", needed);
    }
    view.planes[index] = {static_cast<uint8_t*>(plane.data), plane.stride};
  }
  return view;
}

MutableBytes PictureView::Extent(int plane) const {
  uint8_t* top = Row(plane, 0);
  uint8_t* bottom = Row(plane, RowCount(plane) - 1);
  return {std::min(top, bottom), std::max(top, bottom) + RowBytes(plane)};
}

size_t PictureView::PackedSize(size_t row_alignment) const {
  uint64_t size = 0;
  for (int plane = 0; plane < format.plane_count(); ++plane) {
    size += CheckedProduct(RowCount(plane), RoundUp(RowBytes(plane), row_alignment));
  }
  return CheckedProduct(1, size);
}

PictureView PictureView::PackedAt(uint8_t* memory, size_t row_alignment) const {
  PictureView packed = *this;
  packed.planes = {};
  for (int plane = 0; plane < format.plane_count(); ++plane) {
    const auto stride = static_cast<ptrdiff_t>(RoundUp(RowBytes(plane), row_alignment));
    packed.planes[plane] = {memory, stride};
    memory += stride * RowCount(plane);
  }
  return packed;
}

PictureView PictureView::Field(int parity) const {
  PictureView field = *this;
  field.height = (height + 1 - parity) / 2;
  field.lacks_chroma_row = parity == 1 && height % 4 == 2;
  for (int plane = 0; plane < format.plane_count(); ++plane) {
    field.planes[plane] = {Row(plane, std::min(parity, RowCount(plane) - 1)),
                           2 * planes[plane].stride};
  }
  return field;
}

}  // namespace kiln
