#include <cmath>

#include "pyrowave/link.hpp"
#include "support/backends.hpp"

namespace kiln::test {
namespace {

using model::WaveletBand;
using model::WaveletFrame;

const kiln_stream_info kStream = PyrowaveStream(640, 352);

// The left part stays still.
Image PictureAt(uint32_t time) {
  Image image = MakeImage(KILN_FORMAT_YUV420P, 640, 352);
  const model::Planes still = image.Codes();
  const model::Planes moving =
      MakeImage(KILN_FORMAT_YUV420P, 640, 352, Content::kScene, 2 + time).Codes();
  for (int c = 0; c < 3; ++c) {
    image.Set(c, model::MakePlane(still[c].width, still[c].height, [&](int x, int y) {
                return (x < 0.7 * still[c].width ? still : moving)[c](x, y);
              }));
  }
  return image;
}

bool IsStill(const std::vector<WaveletBand>& now, const std::vector<WaveletBand>& before,
             const WaveletBand& band, int column, int row) {
  const int side = 2 << band.level;
  for (int i = 4 * band.component; i < 4 * band.component + 4; ++i) {
    for (int y = side * row - 1; y <= side * (row + 1); ++y) {
      for (int x = side * column - 1; x <= side * (column + 1); ++x) {
        if (std::abs(now[i].coefficients.Nearest(x, y) - before[i].coefficients.Nearest(x, y)) >
            0.03)
          return false;
      }
    }
  }
  return true;
}

// The rule, on coefficients.
std::vector<WaveletBand> Concealed(const WaveletFrame& partial,
                                   const std::vector<WaveletBand>& before) {
  std::vector<WaveletBand> bands = partial.Dequantise();
  int index = 0;
  for (size_t b = 0; b < bands.size(); ++b) {
    model::Plane& plane = bands[b].coefficients;
    const int columns = (plane.width + 31) / 32;
    for (int block = 0; block < columns * ((plane.height + 31) / 32); ++block, ++index) {
      if (std::ranges::count(partial.blocks, index, &model::Block32::index) != 0 ||
          !IsStill(bands, before, bands[b], block % columns, block / columns)) {
        continue;
      }
      for (int i = 0; i < 32 * 32; ++i) {
        const int x = block % columns * 32 + i % 32;
        const int y = block / columns * 32 + i / 32;
        if (x < plane.width && y < plane.height) plane(x, y) = before[b].coefficients(x, y);
      }
    }
  }
  return bands;
}

WaveletFrame WithOnly(WaveletFrame frame, const Buffer& arrived) {
  const std::vector<Buffer> units = UnitsOf(arrived);
  std::erase_if(frame.blocks, [&](const model::Block32& block) {
    return !std::ranges::binary_search(units, frame.WriteBlock(block));
  });
  return frame;
}

using Concealment = BackendTest;
KILN_TEST_ON(MainBackends(), Concealment);

TEST_P(Concealment, KeepsTheLastDetailOnlyWhereThePictureIsStill) {
  Encoder encoder(Context(), kStream);
  Assembler concealing(context_, kStream, {.conceal = 1});
  Assembler plain(context_, kStream);
  std::vector<WaveletBand> shown;
  for (uint32_t time = 0; time < 4; ++time) {
    const Image source = PictureAt(time);
    const SentFrame sent(kStream, Encode(encoder, source, 60'000), 1200);
    const bool is_whole = time == 0 || time == 3;
    for (size_t i = 0; i < sent.packets.size(); ++i) {
      if (!is_whole && i >= sent.critical_count && i % 3 != time) continue;
      concealing.Push(sent.packets[i]);
      plain.Push(sent.packets[i]);
    }
    const Buffer arrived = BytesOf(plain.Take(0));
    const kiln_reception taken = concealing.Take(0);
    const WaveletFrame frame = WithOnly(WaveletFrame::Parse(sent.bytes), arrived);
    shown = is_whole ? frame.Dequantise() : Concealed(frame, shown);

    const Image decoded = Decode(context_, kStream, BytesOf(taken));
    EXPECT_TRUE(Matches(decoded, model::Synthesise(frame.shape, shown, 8), 0.502));
    EXPECT_EQ(taken.blocks_concealed == 0, is_whole);
    if (!is_whole) {
      EXPECT_GT(Psnr(decoded.Get(0), source.Get(0), 8),
                Psnr(Decode(context_, kStream, arrived).Get(0), source.Get(0), 8) + 0.5);
    }
  }
}

}  // namespace
}  // namespace kiln::test
