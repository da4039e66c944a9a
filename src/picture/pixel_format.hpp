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

enum class Packing : uint8_t {
  kPlanar,
  kSemiPlanar,
  kUyvy,
  kV210,
  kInterleaved,
  kRgb10a2,
  kGrey,
  kFloats
};

class PixelFormat {
 public:
  struct Layout {
    kiln_layout id;
    const char* name;  // Over 8 bits. A layout that has every depth adds that.
    const char* name_at_8_bits;
    Packing packing;
    kiln_chroma chroma;
    bool has_alpha;
    uint64_t depths;  // Bit n is set if the layout exists at n bits.
  };

  explicit PixelFormat(kiln_pixel_format id);
  static PixelFormat Planar(kiln_chroma chroma, int depth, bool alpha = false);

  [[nodiscard]] kiln_pixel_format id() const { return KILN_FORMAT(layout_->id, bits_); }
  // In the order of the table. 0 after the last.
  [[nodiscard]] kiln_pixel_format NextId() const;
  [[nodiscard]] std::string Name() const;
  [[nodiscard]] Packing packing() const { return layout_->packing; }
  [[nodiscard]] kiln_chroma chroma() const { return layout_->chroma; }
  [[nodiscard]] bool has_alpha() const { return layout_->has_alpha; }
  // Grey counts as R'G'B' whose components share their samples.
  [[nodiscard]] bool is_rgb() const { return packing() >= Packing::kInterleaved; }
  [[nodiscard]] bool is_grey() const { return packing() == Packing::kGrey; }
  [[nodiscard]] bool is_float() const { return packing() == Packing::kFloats; }
  [[nodiscard]] bool blue_first() const {
    return IsOneOf(layout_->id, {KILN_LAYOUT_BGRA, KILN_LAYOUT_BGR, KILN_LAYOUT_BGR_FLOAT});
  }
  [[nodiscard]] int bits() const { return bits_; }
  // That of its codes. Floats pass through rows as unrounded codes of 16 bits.
  [[nodiscard]] int depth() const { return std::min(bits_, 16); }
  [[nodiscard]] int alpha_depth() const { return packing() == Packing::kRgb10a2 ? 2 : depth(); }
  [[nodiscard]] int sample_bytes() const { return DivCeil(bits_, 8); }
  // The unused bits below each sample.
  [[nodiscard]] int sample_shift() const {
    return packing() == Packing::kSemiPlanar ? 8 * sample_bytes() - bits_ : 0;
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
  int bits_;
};

}  // namespace kiln
