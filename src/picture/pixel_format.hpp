#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "base/math.hpp"
#include "framekiln/framekiln.h"

namespace kiln {

// Components are Y', Cb, Cr and alpha, or R', G', B' and alpha.
inline constexpr int kColorComponents = 3;
inline constexpr int kAlpha = 3;
inline constexpr int kMaxComponents = 4;
inline constexpr Range kAllComponents{0, kMaxComponents};

constexpr bool IsChroma(int component) { return component == 1 || component == 2; }

// Whether a component has half as many columns, or rows, as the picture.
constexpr int ShiftX(kiln_chroma chroma, int component = 1) {
  return IsChroma(component) && chroma != KILN_CHROMA_444 ? 1 : 0;
}
constexpr int ShiftY(kiln_chroma chroma, int component = 1) {
  return IsChroma(component) && chroma == KILN_CHROMA_420 ? 1 : 0;
}
constexpr int Subsampled(int size, int shift) { return (size + shift) >> shift; }
constexpr int MaxCode(int depth) { return (1 << depth) - 1; }

const char* ChromaName(kiln_chroma chroma);

enum class Packing : uint8_t { kPlanar, kSemiPlanar, kUyvy, kV210, kInterleaved, kRgb10a2 };

class PixelFormat {
 public:
  struct Layout {
    kiln_layout id;
    const char* name;  // Over 8 bits. A layout that has every depth adds that.
    const char* name_at_8_bits;
    Packing packing;
    kiln_chroma chroma;
    bool has_alpha;
    uint32_t depths;  // Bit n is set if the layout exists at n bits.
  };

  explicit PixelFormat(kiln_pixel_format id);
  static PixelFormat Planar(kiln_chroma chroma, int depth, bool alpha = false);

  [[nodiscard]] kiln_pixel_format id() const { return KILN_FORMAT(layout_->id, depth_); }
  // In the order of the table. 0 after the last.
  [[nodiscard]] kiln_pixel_format NextId() const;
  [[nodiscard]] std::string Name() const;
  [[nodiscard]] Packing packing() const { return layout_->packing; }
  [[nodiscard]] kiln_chroma chroma() const { return layout_->chroma; }
  [[nodiscard]] bool has_alpha() const { return layout_->has_alpha; }
  [[nodiscard]] bool is_rgb() const {
    return packing() == Packing::kInterleaved || packing() == Packing::kRgb10a2;
  }
  [[nodiscard]] bool blue_first() const { return layout_->id == KILN_LAYOUT_BGRA; }
  [[nodiscard]] int depth() const { return depth_; }
  [[nodiscard]] int alpha_depth() const { return packing() == Packing::kRgb10a2 ? 2 : depth_; }
  [[nodiscard]] int sample_bytes() const { return depth_ > 8 ? 2 : 1; }
  // The unused bits below each sample.
  [[nodiscard]] int sample_shift() const {
    return packing() == Packing::kSemiPlanar ? 8 * sample_bytes() - depth_ : 0;
  }

  [[nodiscard]] int plane_count() const;
  [[nodiscard]] Range ComponentsIn(int plane) const;
  [[nodiscard]] int PlaneOf(int component) const { return std::min(component, plane_count() - 1); }
  [[nodiscard]] size_t RowBytes(int plane, int width) const;
  [[nodiscard]] int RowCount(int plane, int height) const {
    return Subsampled(height, ShiftY(chroma(), plane));
  }

  bool operator==(const PixelFormat&) const = default;

 private:
  const Layout* layout_ = nullptr;
  int depth_;
};

}  // namespace kiln
