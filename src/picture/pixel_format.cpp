#include "picture/pixel_format.hpp"

#include <bit>

#include "base/error.hpp"

namespace kiln {
namespace {

constexpr uint64_t k8 = 1U << 8;
constexpr uint64_t k10 = 1U << 10;
constexpr uint64_t k16 = 1U << 16;
constexpr uint64_t k32 = k16 << 16;
constexpr uint64_t k8To16 = 2 * k16 - k8;

// clang-format off
constexpr PixelFormat::Layout kLayouts[] = {
  // id                       name        at 8 bits   packing                chroma           alpha  depths
  {KILN_LAYOUT_YUV420,        "yuv420p",  "yuv420p",  Packing::kPlanar,      KILN_CHROMA_420, false, k8To16},
  {KILN_LAYOUT_YUV422,        "yuv422p",  "yuv422p",  Packing::kPlanar,      KILN_CHROMA_422, false, k8To16},
  {KILN_LAYOUT_YUV444,        "yuv444p",  "yuv444p",  Packing::kPlanar,      KILN_CHROMA_444, false, k8To16},
  {KILN_LAYOUT_YUVA420,       "yuva420p", "yuva420p", Packing::kPlanar,      KILN_CHROMA_420, true,  k8To16},
  {KILN_LAYOUT_YUVA422,       "yuva422p", "yuva422p", Packing::kPlanar,      KILN_CHROMA_422, true,  k8To16},
  {KILN_LAYOUT_YUVA444,       "yuva444p", "yuva444p", Packing::kPlanar,      KILN_CHROMA_444, true,  k8To16},
  {KILN_LAYOUT_SEMIPLANAR420, "p0",       "nv12",     Packing::kSemiPlanar,  KILN_CHROMA_420, false, k8To16},
  {KILN_LAYOUT_SEMIPLANAR422, "p2",       "nv16",     Packing::kSemiPlanar,  KILN_CHROMA_422, false, k8To16},
  {KILN_LAYOUT_UYVY,          "uyvy422",  "uyvy422",  Packing::kUyvy,        KILN_CHROMA_422, false, k8},
  {KILN_LAYOUT_V210,          "v210",     nullptr,    Packing::kV210,        KILN_CHROMA_422, false, k10},
  {KILN_LAYOUT_RGB,           "rgb48le",  "rgb24",    Packing::kInterleaved, KILN_CHROMA_444, false, k8 | k16},
  {KILN_LAYOUT_RGBA,          "rgba64le", "rgba",     Packing::kInterleaved, KILN_CHROMA_444, true,  k8 | k16},
  {KILN_LAYOUT_BGRA,          "bgra64le", "bgra",     Packing::kInterleaved, KILN_CHROMA_444, true,  k8 | k16},
  {KILN_LAYOUT_RGB10A2,       "x2bgr10le", nullptr,   Packing::kRgb10a2,     KILN_CHROMA_444, true,  k10},
  {KILN_LAYOUT_BGR,           "bgr48le",  "bgr24",    Packing::kInterleaved, KILN_CHROMA_444, false, k8 | k16},
  {KILN_LAYOUT_GRAY,          "gray",     "gray",     Packing::kGrey,        KILN_CHROMA_444, false, k8To16},
  {KILN_LAYOUT_RGB_FLOAT,     "rgbf",     nullptr,    Packing::kFloats,      KILN_CHROMA_444, false, k16 | k32},
  {KILN_LAYOUT_BGR_FLOAT,     "bgrf",     nullptr,    Packing::kFloats,      KILN_CHROMA_444, false, k16 | k32},
  {KILN_LAYOUT_RGBA_FLOAT,    "rgbaf",    nullptr,    Packing::kFloats,      KILN_CHROMA_444, true,  k16 | k32},
};
// clang-format on

}  // namespace

const char* ChromaName(kiln_chroma chroma) {
  constexpr const char* kNames[] = {"4:2:0", "4:2:2", "4:4:4"};
  return kNames[chroma];
}

PixelFormat::PixelFormat(kiln_pixel_format id) : bits_(static_cast<int>(id & 0xFF)) {
  for (const Layout& layout : kLayouts) {
    if (KILN_FORMAT(layout.id, bits_) == id) layout_ = &layout;
  }
  if (layout_ == nullptr) Fail(KILN_ERROR_INVALID_ARGUMENT, "unknown pixel format ", id);
  RequireArgument(bits_ <= 32 && (layout_->depths >> bits_ & 1) != 0, "pictures of layout ",
                  int{layout_->id}, " do not come in ", bits_, " bits");
}

std::string PixelFormat::Name() const {
  if (bits_ == 8) return layout_->name_at_8_bits;
  if (layout_->depths != k8To16 && !is_float()) return layout_->name;
  const bool needs_zero = packing() == Packing::kSemiPlanar && bits_ < 10;
  return Text(layout_->name, needs_zero ? "0" : "", bits_, "le");
}

kiln_pixel_format PixelFormat::NextId() const {
  if (const uint64_t deeper = layout_->depths >> (bits_ + 1); deeper != 0)
    return id() + 1 + std::countr_zero(deeper);
  const Layout* next = layout_ + 1;
  return next != std::end(kLayouts) ? KILN_FORMAT(next->id, std::countr_zero(next->depths)) : 0;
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
    case Packing::kGrey:
      return columns * static_cast<size_t>(sample_bytes());
    case Packing::kRgb10a2:
      return columns * 4;
    default:
      return columns * static_cast<size_t>(ComponentsIn(plane).size() * sample_bytes());
  }
}

}  // namespace kiln
