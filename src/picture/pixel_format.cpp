#include "picture/pixel_format.hpp"

#include "base/error.hpp"

namespace kiln {
namespace {

constexpr uint32_t k8 = 1U << 8;
constexpr uint32_t k10 = 1U << 10;
constexpr uint32_t k16 = 1U << 16;
constexpr uint32_t k8To16 = 2 * k16 - k8;

// clang-format off
constexpr PixelFormat::Layout kLayouts[] = {
  // id                       name                 packing                chroma           alpha  depths
  {KILN_LAYOUT_YUV420,        "planar 4:2:0",      Packing::kPlanar,      KILN_CHROMA_420, false, k8To16},
  {KILN_LAYOUT_YUV422,        "planar 4:2:2",      Packing::kPlanar,      KILN_CHROMA_422, false, k8To16},
  {KILN_LAYOUT_YUV444,        "planar 4:4:4",      Packing::kPlanar,      KILN_CHROMA_444, false, k8To16},
  {KILN_LAYOUT_YUVA420,       "planar 4:2:0:4",    Packing::kPlanar,      KILN_CHROMA_420, true,  k8To16},
  {KILN_LAYOUT_YUVA422,       "planar 4:2:2:4",    Packing::kPlanar,      KILN_CHROMA_422, true,  k8To16},
  {KILN_LAYOUT_YUVA444,       "planar 4:4:4:4",    Packing::kPlanar,      KILN_CHROMA_444, true,  k8To16},
  {KILN_LAYOUT_SEMIPLANAR420, "semi-planar 4:2:0", Packing::kSemiPlanar,  KILN_CHROMA_420, false, k8To16},
  {KILN_LAYOUT_SEMIPLANAR422, "semi-planar 4:2:2", Packing::kSemiPlanar,  KILN_CHROMA_422, false, k8To16},
  {KILN_LAYOUT_UYVY,          "UYVY",              Packing::kUyvy,        KILN_CHROMA_422, false, k8},
  {KILN_LAYOUT_V210,          "v210",              Packing::kV210,        KILN_CHROMA_422, false, k10},
  {KILN_LAYOUT_RGB,           "RGB",               Packing::kInterleaved, KILN_CHROMA_444, false, k8 | k16},
  {KILN_LAYOUT_RGBA,          "RGBA",              Packing::kInterleaved, KILN_CHROMA_444, true,  k8 | k16},
  {KILN_LAYOUT_BGRA,          "BGRA",              Packing::kInterleaved, KILN_CHROMA_444, true,  k8 | k16},
  {KILN_LAYOUT_RGB10A2,       "RGB10A2",           Packing::kRgb10a2,     KILN_CHROMA_444, true,  k10},
};
// clang-format on

}  // namespace

const char* ChromaName(kiln_chroma chroma) {
  constexpr const char* kNames[] = {"4:2:0", "4:2:2", "4:4:4"};
  return kNames[chroma];
}

PixelFormat::PixelFormat(kiln_pixel_format id) : depth_(static_cast<int>(id & 0xFF)) {
  for (const Layout& layout : kLayouts) {
    if (KILN_FORMAT(layout.id, depth_) == id) layout_ = &layout;
  }
  if (layout_ == nullptr) Fail(KILN_ERROR_INVALID_ARGUMENT, "unknown pixel format ", id);
  RequireArgument(depth_ <= 16 && (layout_->depths >> depth_ & 1) != 0, layout_->name,
                  " pictures do not come in ", depth_, " bits");
}

PixelFormat PixelFormat::Planar(kiln_chroma chroma, int depth, bool alpha) {
  return PixelFormat(
      KILN_FORMAT((alpha ? KILN_LAYOUT_YUVA420 : KILN_LAYOUT_YUV420) + int{chroma}, depth));
}

int PixelFormat::plane_count() const {
  if (packing() == Packing::kPlanar) return has_alpha() ? 4 : 3;
  return packing() == Packing::kSemiPlanar ? 2 : 1;
}

Range PixelFormat::ComponentsIn(int plane) const {
  const bool is_last = plane == plane_count() - 1;
  return {plane, is_last ? kColorComponents + (has_alpha() ? 1 : 0) : plane + 1};
}

size_t PixelFormat::RowBytes(int plane, int width) const {
  const auto columns = static_cast<size_t>(Subsampled(width, ShiftX(chroma(), plane)));
  switch (packing()) {
    case Packing::kUyvy:
      return RoundUp(columns, 2) * 2;
    case Packing::kV210:
      return DivCeil(columns, 48) * 128;
    case Packing::kRgb10a2:
      return columns * 4;
    default:
      return columns * static_cast<size_t>(ComponentsIn(plane).size() * sample_bytes());
  }
}

}  // namespace kiln
