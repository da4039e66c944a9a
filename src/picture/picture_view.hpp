#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/bytes.hpp"
#include "framekiln/framekiln.h"
#include "picture/pixel_format.hpp"

namespace kiln {

namespace vulkan {
class Images;
}

// No codec goes further, and it keeps sizes within an int.
inline constexpr uint32_t kMaxPictureSide = 65535;

// A picture in someone else's memory, known to be large enough.
struct PictureView {
  struct Plane {
    uint8_t* data = nullptr;
    ptrdiff_t stride = 0;

    bool operator==(const Plane&) const = default;
  };

  // Checks everything but the planes, and leaves them null.
  static PictureView ShapeOf(const kiln_picture& picture);
  // A plane that is too small fails with `too_small`.
  static PictureView Of(const kiln_picture& picture, kiln_status too_small);

  [[nodiscard]] Size size() const { return {width, height}; }
  [[nodiscard]] int field_count() const { return field_order == KILN_PROGRESSIVE ? 1 : 2; }
  [[nodiscard]] uint8_t* Row(int plane, int y) const {
    return planes[plane].data + (y - first_row) * planes[plane].stride;
  }
  [[nodiscard]] size_t RowBytes(int plane) const { return format.RowBytes(plane, width); }
  [[nodiscard]] int RowCount(int plane) const {
    return format.RowCount(plane, height) - (lacks_chroma_row ? ShiftY(format.chroma(), plane) : 0);
  }
  // From the lowest address that the plane uses to the highest.
  [[nodiscard]] MutableBytes Extent(int plane) const;

  // The planes back to back, with each row padded to a multiple of row_alignment bytes.
  [[nodiscard]] size_t PackedSize(size_t row_alignment) const;
  [[nodiscard]] PictureView PackedAt(uint8_t* memory, size_t row_alignment) const;

  // The even rows, for parity 0, or the odd rows.
  [[nodiscard]] PictureView Field(int parity) const;

  PixelFormat format;
  int width;
  int height;
  kiln_color color{};
  kiln_field_order field_order = KILN_PROGRESSIVE;
  std::array<Plane, kMaxComponents> planes{};
  // If set, the planes are null and the samples are in these.
  const vulkan::Images* images = nullptr;
  // The row at which the planes start, if they hold only part of a picture that is not 4:2:0.
  int first_row = 0;
  // Fields share a 4:2:0 frame's chroma rows, and of an odd number the bottom one gets fewer.
  bool lacks_chroma_row = false;
  // The part of the source that is scaled to the target's size. The source is this picture when it
  // is read, and the frame when this is decoded into. Without one, nothing is scaled.
  std::optional<kiln_rectangle> crop;
};

}  // namespace kiln
