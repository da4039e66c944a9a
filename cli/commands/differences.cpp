#include "commands/differences.hpp"

#include <algorithm>
#include <cmath>

#include "ffmpeg/pixel_formats.hpp"

namespace kiln::cli {
namespace {

struct RowSums {
  uint64_t squares = 0;
  int largest = 0;
};

template <class Sample>
RowSums CompareRow(const uint8_t* a, const uint8_t* b, int width, AVComponentDescriptor layout) {
  const auto* first = reinterpret_cast<const Sample*>(a);
  const auto* second = reinterpret_cast<const Sample*>(b);
  const ptrdiff_t step = layout.step / int{sizeof(Sample)};
  RowSums sums;
  for (ptrdiff_t x = 0; x < width; ++x) {
    const int difference =
        std::abs((first[x * step] >> layout.shift) - (second[x * step] >> layout.shift));
    sums.squares += static_cast<uint32_t>(difference) * difference;
    sums.largest = std::max(sums.largest, difference);
  }
  return sums;
}

}  // namespace

Differences::Differences(kiln_pixel_format format) : format_(*av_pix_fmt_desc_get(ToAv(format))) {}

void Differences::Add(const kiln_picture& a, const kiln_picture& b) {
  for (int c = 0; c < component_count(); ++c) {
    const bool is_chroma = c == 1 || c == 2;
    const int width =
        AV_CEIL_RSHIFT(static_cast<int>(a.width), is_chroma ? format_.log2_chroma_w : 0);
    const int height =
        AV_CEIL_RSHIFT(static_cast<int>(a.height), is_chroma ? format_.log2_chroma_h : 0);
    const AVComponentDescriptor& layout = format_.comp[c];
    const auto compare = layout.depth > 8 ? CompareRow<uint16_t> : CompareRow<uint8_t>;
    const auto row_of = [&](const kiln_picture& picture, int y) {
      const kiln_plane& plane = picture.planes[layout.plane];
      return static_cast<const uint8_t*>(plane.data) + y * plane.stride + layout.offset;
    };
    for (int y = 0; y < height; ++y) {
      const RowSums row = compare(row_of(a, y), row_of(b, y), width, layout);
      components_[c].Add(
          {static_cast<double>(row.squares), static_cast<double>(width), row.largest});
    }
  }
}

void Differences::Add(const Differences& more) {
  for (int c = 0; c < component_count(); ++c) components_[c].Add(more.components_[c]);
}

int Differences::WorstComponent() const {
  int worst = 0;
  for (int c = 1; c < component_count(); ++c) {
    if (Psnr(c) < Psnr(worst)) worst = c;
  }
  return worst;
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
  for (const Sums& sums : components_) all.Add(sums);
  return PsnrOf(all);
}

}  // namespace kiln::cli
