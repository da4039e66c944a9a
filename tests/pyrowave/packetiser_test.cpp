#include "pyrowave/link.hpp"
#include "support/backends.hpp"
#include "support/files.hpp"

namespace kiln::test {
namespace {

using model::WaveletFrame;

void ExpectWellPacked(const kiln_stream_info& stream, const Buffer& frame, double most_unused) {
  const SentFrame sent(stream, frame, 1200);
  const int coarsest = model::BlockCount(
      {static_cast<int>(stream.width), static_cast<int>(stream.height), false}, 4);
  Buffer all;
  for (size_t i = 0; i < sent.packets.size(); ++i) {
    const bool has_critical = std::ranges::any_of(
        UnitsOf(sent.packets[i]),
        [&](const Buffer& unit) { return IsHeader(unit) || IndexOf(unit) < coarsest; });
    EXPECT_EQ(has_critical, i < sent.critical_count);
    EXPECT_TRUE(sent.packets[i].size() <= 1200 || UnitsOf(sent.packets[i]).size() == 1);
    all.insert(all.end(), sent.packets[i].begin(), sent.packets[i].end());
  }
  // The coarsest level is filled out with empty blocks, and the header counts them.
  WaveletFrame filled = WaveletFrame::Parse(frame, false);
  std::vector<Buffer> expected = UnitsOf(frame);
  std::erase_if(expected, IsHeader);
  for (int index = 0; index < coarsest; ++index) {
    if (std::ranges::count(filled.blocks, index, &model::Block32::index) != 0) continue;
    model::Block32& empty = filled.blocks.emplace_back(model::Block32{index});
    empty.parts[0] = model::Block8{};
    expected.push_back(filled.WriteBlock(empty));
  }
  expected.push_back(filled.Write());
  expected.back().resize(8);
  std::ranges::sort(expected);
  EXPECT_EQ(UnitsOf(all), expected);
  EXPECT_TRUE(IsHeader(sent.packets[0]));
  EXPECT_GT(static_cast<double>(frame.size()) / static_cast<double>(1200 * sent.packets.size()),
            1 - most_unused);
}

TEST(Packetiser, FillsPacketsAndPutsTheCoarsestLevelFirst) {
  // Its blocks are more alike in size than a real picture's, which makes them harder to pack.
  const Image source = MakeImage(KILN_FORMAT_YUV420P, 1280, 720);
  ExpectWellPacked(PyrowaveStreamOf(source),
                   Encode(Context(), PyrowaveStreamOf(source), source, 150'000), 0.03);
}

TEST(Packetiser, FillsPacketsOfOtherEncodersFrames) {
  KILN_REQUIRE_VECTORS()
  for (const char* name : {"forest-1080p-400k.pwv1", "other-encoder-1080p.pwv1"}) {
    const Pwv1File file(Vectors() / "pyrowave" / name);
    ExpectWellPacked(file.stream, file.frames[0], 0.02);
  }
}

TEST(Packetiser, RefusesTinyPacketsAndOtherStreamsFrames) {
  EXPECT_THAT([] { Packetiser(Context(), PyrowaveStream(16, 16), 63); },
              FailsWith(KILN_ERROR_INVALID_ARGUMENT, "at least 64"));
  EXPECT_THAT([] { SentFrame(PyrowaveStream(16, 16), WaveletFrame{{18, 16, false}}.Write(), 64); },
              FailsWith(KILN_ERROR_CORRUPT, "18x16"));
}

using PacketEncoder = BackendTest;
KILN_TEST_ON(AllBackends(), PacketEncoder);

TEST_P(PacketEncoder, KeepsEveryBlockWithinAPacket) {
  const Image noise = MakeImage(Planar(KILN_CHROMA_420, 16), 256, 192, Content::kNoise);
  const kiln_stream_info stream = PyrowaveStreamOf(noise);
  EXPECT_GT(SentFrame(stream, Encode(context_, stream, noise), 1200).oversized_count, 0);
  for (const uint32_t limit : {64, 301, 1200}) {
    for (const size_t budget : {3000, 40'000, 0}) {
      const Buffer frame = Encode(context_, stream, noise, budget, {.max_block_size = limit});
      EXPECT_NO_THROW(WaveletFrame::Parse(frame));
      const SentFrame sent(stream, frame, limit);
      EXPECT_EQ(sent.oversized_count, 0);
      EXPECT_THAT(sent.packets, testing::Each(testing::SizeIs(testing::Le(limit))));
      if (GetParam() != kVulkan) {
        EXPECT_EQ(frame, Encode(Context(), stream, noise, budget, {.max_block_size = limit}));
      }
    }
  }
  // The limit costs little more than it must.
  EXPECT_GT(Encode(context_, stream, noise, 0, {.max_block_size = 1200}).size(), 1000 * 72);
}

TEST_P(PacketEncoder, TakesTheCallersSequenceNumber) {
  const Image source = MakeImage(KILN_FORMAT_YUV420P, 32, 32);
  Encoder encoder(context_, PyrowaveStreamOf(source));
  Buffer buffer(2000);
  EXPECT_EQ(
      WaveletFrame::Parse(encoder.Encode(source, buffer, {.has_sequence = 1, .sequence = 1005}))
          .sequence,
      5);
  EXPECT_EQ(WaveletFrame::Parse(encoder.Encode(source, buffer)).sequence, 6);
  EXPECT_EQ(WaveletFrame::Parse(encoder.Encode(source, buffer, {.has_sequence = 1})).sequence, 0);
}

}  // namespace
}  // namespace kiln::test
