// Pictures of any format, read and written a sample at a time.
#pragma once

#include <cstdint>
#include <vector>

#include <gtest/gtest.h>

#include "framekiln/framekiln.hpp"
#include "model/color.hpp"

namespace kiln::test {

using Buffer = std::vector<uint8_t>;

inline constexpr kiln_color kRec709{KILN_PRIMARIES_BT709, KILN_TRANSFER_SRGB, KILN_MATRIX_BT709,
                                    KILN_RANGE_LIMITED, KILN_SITING_CENTER};

constexpr kiln_pixel_format Planar(kiln_chroma chroma, int depth, bool alpha = false) {
  return KILN_FORMAT((alpha ? KILN_LAYOUT_YUVA420 : KILN_LAYOUT_YUV420) + int{chroma}, depth);
}

// Every layout, at a few of its depths.
const std::vector<kiln_pixel_format>& ManyFormats();

struct Placement {
  int row_gap = 0;  // Bytes between rows, which nothing may touch.
  bool bottom_up = false;
};

class Image : public kiln_picture {
 public:
  Image(kiln_pixel_format pixel_format, int columns, int rows, Placement placement = {});
  Image(Image&&) = default;
  Image& operator=(Image&&) = default;

  [[nodiscard]] model::Coding coding() const;
  [[nodiscard]] bool has_alpha() const;
  [[nodiscard]] int MaxCode(int component) const;

  // Single floats count as codes of 16 bits, and halves as their bits.
  [[nodiscard]] model::Plane Get(int component) const;
  [[nodiscard]] model::Planes Codes() const { return {Get(0), Get(1), Get(2)}; }
  // Both round and clamp.
  void Set(int component, const model::Plane& codes);
  void SetCodes(const model::Planes& codes);

  [[nodiscard]] Buffer& bytes() { return bytes_; }
  [[nodiscard]] const Buffer& bytes() const { return bytes_; }
  [[nodiscard]] bool GapsAreIntact() const;

 private:
  struct Field {
    uint8_t* word;
    int bytes;
    int shift;
  };

  [[nodiscard]] Field FieldOf(int component, int x, int y) const;

  Buffer bytes_;
  int row_gap_;
};

enum class Content : uint8_t { kScene, kNoise };

// A scene has smooth colour, edges and fine texture. Noise spans all codes.
Image MakeImage(kiln_pixel_format format, int width, int height, Content content = Content::kScene,
                uint32_t seed = 1, Placement placement = {});

// For the bits of one that is finite and not negative.
double ValueOfHalf(double bits);

double Psnr(const model::Plane& a, const model::Plane& b, int depth);

// Between two runs of 16-bit samples.
int LargestDifference16(const uint8_t* a, const uint8_t* b, size_t bytes);

// Whether each code is within `tolerance` of the expected value, once that is clamped.
testing::AssertionResult Matches(const Image& image, const model::Planes& expected,
                                 double tolerance);

}  // namespace kiln::test
