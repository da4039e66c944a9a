#include "differences.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "formats.hpp"

namespace kiln::cli {

Differences::Differences(kiln_pixel_format format) : format_(*av_pix_fmt_desc_get(ToAv(format))) {}

void Differences::Add(const kiln_picture& a, const kiln_picture& b) {
  const std::array frames{FrameOf(a), FrameOf(b)};
  for (int c = 0; c < component_count(); ++c) {
    const bool is_chroma = c == 1 || c == 2;
    const int width = AV_CEIL_RSHIFT(frames[0]->width, is_chroma ? format_.log2_chroma_w : 0);
    const int height = AV_CEIL_RSHIFT(frames[0]->height, is_chroma ? format_.log2_chroma_h : 0);
    std::array rows{std::vector<uint16_t>(width), std::vector<uint16_t>(width)};
    Sums& sums = components_[c];
    for (int y = 0; y < height; ++y) {
      for (int i = 0; i < 2; ++i) {
        av_read_image_line(rows[i].data(), const_cast<const uint8_t**>(frames[i]->data),
                           frames[i]->linesize, &format_, 0, y, c, width, 0);
      }
      int64_t squares = 0;
      for (int x = 0; x < width; ++x) {
        const int difference = std::abs(rows[0][x] - rows[1][x]);
        squares += int64_t{difference} * difference;
        sums.largest = std::max(sums.largest, difference);
      }
      sums.squares += static_cast<double>(squares);
      sums.samples += width;
    }
  }
}

const char* Differences::NameOf(int component) const {
  constexpr const char* kNames[2][4] = {{"Y", "Cb", "Cr", "A"}, {"R", "G", "B", "A"}};
  return kNames[(format_.flags & AV_PIX_FMT_FLAG_RGB) != 0 ? 1 : 0][component];
}

double Differences::PsnrOf(const Sums& sums) const {
  const double peak = (1 << format_.comp[0].depth) - 1;
  return 10 * std::log10(peak * peak * sums.samples / sums.squares);
}

double Differences::OverallPsnr() const {
  Sums all;
  for (const Sums& sums : components_) {
    all.squares += sums.squares;
    all.samples += sums.samples;
  }
  return PsnrOf(all);
}

}  // namespace kiln::cli
