#include <iterator>

#include "pyrowave/link.hpp"
#include "support/backends.hpp"

namespace kiln::test {
namespace {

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

// Whole at first, and then without every `step`th packet of detail.
void PushWithLoss(Assembler& assembler, const SentFrame& sent, uint32_t time, size_t step) {
  for (size_t i = 0; i < sent.packets.size(); ++i) {
    if (time == 0 || i < sent.critical_count || (i + time) % step != 0)
      assembler.Push(sent.packets[i], time);
  }
}

std::vector<Buffer> ContentsOf(const Buffer& frame) {
  std::vector<Buffer> blocks = UnitsOf(frame);
  std::erase_if(blocks, IsHeader);
  for (Buffer& block : blocks) block[3] &= 0x0F;  // The sequence number.
  std::ranges::sort(blocks);
  return blocks;
}

// For each frame after the first, the decibels that concealment adds. It also checks that each
// lent block came with the frame before.
template <class MakePicture>
std::vector<double> Gains(const Context& context, MakePicture picture_at) {
  Encoder encoder(Context(), kStream);
  Assembler concealing(context, kStream, {.conceal = 1});
  Assembler plain(context, kStream);
  std::vector<Buffer> last_blocks;
  std::vector<double> gains;
  for (uint32_t time = 0; time < 4; ++time) {
    const Image source = picture_at(time);
    const SentFrame sent(kStream, Encode(encoder, source, 60'000), 1200);
    PushWithLoss(concealing, sent, time, 5);
    PushWithLoss(plain, sent, time, 5);
    const Buffer arrived = BytesOf(plain.Take(0));
    const kiln_reception taken = concealing.Take(0);

    std::vector<Buffer> lent;
    std::ranges::set_difference(ContentsOf(BytesOf(taken)), ContentsOf(arrived),
                                std::back_inserter(lent));
    EXPECT_EQ(lent.size(), taken.blocks_concealed);
    EXPECT_TRUE(std::ranges::includes(last_blocks, lent));
    last_blocks = ContentsOf(arrived);
    const auto psnr = [&](const Buffer& frame) {
      return Psnr(Decode(context, kStream, frame).Get(0), source.Get(0), 8);
    };
    if (time > 0) gains.push_back(psnr(BytesOf(taken)) - psnr(arrived));
  }
  return gains;
}

using Concealment = BackendTest;
KILN_TEST_ON(MainBackends(), Concealment);

TEST_P(Concealment, KeepsTheLastDetailWhereThePictureIsStill) {
  EXPECT_THAT(Gains(context_, PictureAt), testing::Each(testing::Gt(0.5)));
}

TEST(Concealing, MakesARepeatedFrameWholeFromItsCriticalPacketsAlone) {
  const Context context({.threads = 1});
  const SentFrame sent(kStream, Encode(context, kStream, PictureAt(0), 40'000), 1200);
  Assembler concealing(context, kStream, {.conceal = 1});
  for (const Buffer& packet : sent.packets) concealing.Push(packet, 0);
  ASSERT_EQ(concealing.Take(1).readiness, KILN_READY_WHOLE);
  for (size_t i = 0; i < sent.critical_count; ++i) concealing.Push(sent.packets[i], 1);
  EXPECT_EQ(UnitsOf(BytesOf(concealing.Take(0))), UnitsOf(sent.bytes));
}

TEST(Concealing, DoesNoHarmToAPan) {
  const model::Plane scene = MakeImage(KILN_FORMAT_YUV420P, 640, 352).Get(0);
  for (const int speed : {1, 3}) {
    const auto picture_at = [&](uint32_t time) {
      Image image = MakeImage(KILN_FORMAT_YUV420P, 640, 352);
      const int shift = speed * static_cast<int>(time);
      image.Set(
          0, model::MakePlane(640, 352, [&](int x, int y) { return scene.Nearest(x + shift, y); }));
      return image;
    };
    EXPECT_THAT(Gains(Context(), picture_at), testing::Each(testing::Ge(0))) << speed;
  }
}

TEST(Concealing, LeavesNothingOfWhatWasErased) {
  const Context context({.threads = 1});
  Encoder encoder(context, kStream);
  Assembler concealing(context, kStream, {.conceal = 1});
  const model::Plane detail = MakeImage(KILN_FORMAT_YUV420P, 640, 352).Get(0);
  for (uint32_t time = 0; time < 4; ++time) {
    // The left half is a flat panel, with faint strokes in the first two frames.
    Image source = MakeImage(KILN_FORMAT_YUV420P, 640, 352);
    source.Set(0, model::MakePlane(640, 352, [&](int x, int y) {
                 const bool is_stroke = time < 2 && x > 40 && x < 120 && x % 5 == 0 && y % 30 < 12;
                 return x >= 400 ? detail(x, y) : is_stroke ? 112.0 : 100.0;
               }));
    PushWithLoss(concealing, SentFrame(kStream, Encode(encoder, source, 40'000), 1200), time, 9);
    const kiln_reception taken = concealing.Take(0);
    if (time < 3) continue;
    EXPECT_EQ(taken.readiness, KILN_READY_IN_PART);
    const model::Plane shown = Decode(context, kStream, BytesOf(taken)).Get(0);
    for (int x = 30; x < 130; ++x) EXPECT_NEAR(shown(x, 95), 100, 1) << x;
  }
}

}  // namespace
}  // namespace kiln::test
