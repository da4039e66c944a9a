// A premultiplied sample is alpha * colour + (1 - alpha) * background. That holds for Y'CbCr as it
// does for R'G'B', since one is an affine map of the other, so each component is divided by itself.

#include "picture/premultiplied.hpp"

#include <algorithm>

namespace kiln {
namespace {

constexpr int kRowsPerTask = 32;

float BackgroundOf(const PictureView& picture, int component, bool is_white) {
  const PixelFormat& format = picture.format;
  const int shift = format.depth() - 8;
  if (!format.is_rgb() && IsChroma(component)) return static_cast<float>(128 << shift);
  if (format.is_rgb() || picture.color.range == KILN_RANGE_FULL)
    return is_white ? static_cast<float>(MaxCode(format.depth())) : 0;
  return static_cast<float>((is_white ? 235 : 16) << shift);
}

// A transparent sample has no colour to find, and keeps its value.
uint32_t Divided(uint32_t sample, float background, float alpha, int depth) {
  const float straight =
      background + (static_cast<float>(sample) - background) / (alpha > 0 ? alpha : 1);
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): It is never negative, and lround is a slow call.
  return static_cast<uint32_t>(std::clamp(straight, 0.0F, static_cast<float>(MaxCode(depth))) +
                               0.5F);
}

void StraightenRgb10a2(const PictureView& picture, bool is_white, int y) {
  const float background = BackgroundOf(picture, 0, is_white);
  for (int x = 0; x < picture.width; ++x) {
    uint8_t* pixel = picture.Row(0, y) + 4 * x;
    const auto word = LoadLittle<uint32_t>(pixel);
    uint32_t straight = word >> 30 << 30;
    for (const int first : {0, 10, 20})
      straight |=
          Divided(BitField(word, first, 10), background, static_cast<float>(word >> 30) / 3, 10)
          << first;
    StoreLittle(pixel, straight);
  }
}

// `y` counts the picture's rows. A subsampled component takes the mean alpha of its pixels.
template <class Sample>
void StraightenRow(const PictureView& picture, bool is_white, int y) {
  const PixelFormat& format = picture.format;
  const size_t step = sizeof(Sample) * format.ComponentsIn(0).size();
  const auto row_of = [&](int component, int row) {
    const int plane = format.PlaneOf(component);
    return picture.Row(plane, row) + sizeof(Sample) * (component - plane);
  };
  const float to_share = 0.25F / static_cast<float>(MaxCode(format.depth()));
  for (int c = 0; c < kColorComponents; ++c) {
    const int across = ShiftX(format.chroma(), c);
    const int down = ShiftY(format.chroma(), c);
    if (y % (1 + down) != 0) continue;
    const float background = BackgroundOf(picture, c, is_white);
    uint8_t* samples = row_of(c, y >> down);
    const uint8_t* upper = row_of(kAlpha, y);
    const uint8_t* lower = row_of(kAlpha, std::min(y + down, picture.height - 1));
    for (int x = 0; x < Subsampled(picture.width, across); ++x) {
      const size_t left = step * (x << across);
      const size_t right = step * std::min((x << across) + across, picture.width - 1);
      const int alphas = LoadLittle<Sample>(upper + left) + LoadLittle<Sample>(upper + right) +
                         LoadLittle<Sample>(lower + left) + LoadLittle<Sample>(lower + right);
      if (alphas == 4 * MaxCode(format.depth())) continue;
      StoreLittle(samples + step * x, static_cast<Sample>(Divided(
                                          LoadLittle<Sample>(samples + step * x), background,
                                          static_cast<float>(alphas) * to_share, format.depth())));
    }
  }
}

}  // namespace

void Straighten(const PictureView& picture, kiln_alpha_mode mode, Cpu& cpu) {
  RequireArgument(mode >= KILN_ALPHA_STRAIGHT && mode <= KILN_ALPHA_PREMULTIPLIED_WITH_WHITE,
                  "unknown alpha mode ", int{mode});
  if (mode == KILN_ALPHA_STRAIGHT || !picture.format.has_alpha()) return;
  auto* straighten = picture.format.depth() > 8 ? StraightenRow<uint16_t> : StraightenRow<uint8_t>;
  if (picture.format.packing() == Packing::kRgb10a2) straighten = StraightenRgb10a2;
  cpu.ParallelFor(DivCeil(picture.height, kRowsPerTask), [&](int task) {
    const Range rows = Range{task * kRowsPerTask, (task + 1) * kRowsPerTask}.Within(picture.height);
    for (int y = rows.begin; y < rows.end; ++y)
      straighten(picture, mode == KILN_ALPHA_PREMULTIPLIED_WITH_WHITE, y);
  });
}

}  // namespace kiln
