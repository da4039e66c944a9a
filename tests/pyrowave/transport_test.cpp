// Hosts that restart or change size, other senders' packets, and parity.

#include <random>

#include "pyrowave/link.hpp"
#include "support/backends.hpp"

namespace kiln::test {
namespace {

const kiln_stream_info kStream = PyrowaveStream(256, 128);
const kiln_stream_info kLarger = PyrowaveStream(320, 192);

Buffer FrameOf(uint32_t picture, uint32_t sequence, const kiln_stream_info& stream = kStream) {
  Buffer buffer(8000);
  const Image source = MakeImage(KILN_FORMAT_YUV420P, static_cast<int>(stream.width),
                                 static_cast<int>(stream.height), Content::kScene, picture);
  buffer.resize(
      Encoder(Context({.threads = 1}), stream, {.max_block_size = 200 - KILN_PARITY_OVERHEAD})
          .Encode(source, buffer, {.has_sequence = 1, .sequence = sequence})
          .size());
  return buffer;
}

// Sends all but the last packet, and returns whether that frame is then given.
bool IsShown(Assembler& assembler, const Buffer& frame, std::optional<uint32_t> number,
             const kiln_stream_info& stream = kStream) {
  const SentFrame sent(stream, frame, 200);
  for (const Buffer& packet : std::span(sent.packets).first(sent.packets.size() - 1))
    assembler.Push(packet, number);
  const kiln_reception taken = assembler.Take(0.5);
  std::vector<Buffer> blocks = UnitsOf(BytesOf(taken));
  std::erase_if(blocks, IsHeader);
  return !blocks.empty() && std::ranges::includes(UnitsOf(frame), blocks) &&
         taken.width == stream.width && taken.height == stream.height;
}

uint32_t WordAt(const Buffer& bytes, size_t offset) {
  return bytes.at(offset) | bytes.at(offset + 1) << 8 | bytes.at(offset + 2) << 16 |
         bytes.at(offset + 3) << 24;
}

TEST(Restart, IsFollowedByTheSecondFrameFromAnyNumber) {
  for (const bool has_numbers : {true, false}) {
    const auto number = [&](uint32_t value) {
      return has_numbers ? std::optional(value) : std::nullopt;
    };
    for (const uint32_t last : {2, 3, 4, 7, 1000}) {
      Assembler assembler(Context({.threads = 1}), kStream);
      for (uint32_t i = last - 2; i <= last; ++i)
        ASSERT_TRUE(IsShown(assembler, FrameOf(i, i), number(i)));
      IsShown(assembler, FrameOf(50, 0), number(0));
      for (uint32_t i = 1; i < 4; ++i)
        EXPECT_TRUE(IsShown(assembler, FrameOf(50 + i, i), number(i)))
            << last << " " << i << " " << has_numbers;
    }
  }
}

TEST(Restart, IsNotSuspectedOfLateFramesBetweenNewOnes) {
  Assembler assembler(Context({.threads = 1}), kStream);
  for (uint32_t i = 0; i < 4; ++i) {
    EXPECT_TRUE(IsShown(assembler, FrameOf(i, i), 100 + i));
    EXPECT_FALSE(IsShown(assembler, FrameOf(9, i), 10 + i));
  }
}

TEST(Restart, ByAResetShowsTheFirstFrame) {
  Assembler assembler(Context({.threads = 1}), kStream);
  EXPECT_TRUE(IsShown(assembler, FrameOf(0, 0), 100));
  assembler.Reset();
  EXPECT_EQ(assembler.Report(0).blocks_received, 0);
  EXPECT_TRUE(IsShown(assembler, FrameOf(1, 0), 0));
}

TEST(StrayPacket, OfAnySizeOrNumberCostsNoFrame) {
  Assembler assembler(Context({.threads = 1}), kStream, {.follow_size = 1});
  for (uint32_t i = 0; i < 6; ++i) {
    const kiln_stream_info& stream = i % 2 == 0 ? kLarger : kStream;
    const SentFrame stray(stream, FrameOf(9, i, stream), 200);
    for (int copy = 0; copy < 2; ++copy) assembler.Push(stray.packets[0], 1'000'000 + i);
    EXPECT_TRUE(IsShown(assembler, FrameOf(i, i), i)) << i;
  }
}

TEST(Resize, IsFollowedByTheSecondFrame) {
  for (const uint32_t first : {0, 101}) {
    Assembler assembler(Context({.threads = 1}), kStream, {.conceal = 1, .follow_size = 1});
    EXPECT_TRUE(IsShown(assembler, FrameOf(0, 0), 100));
    EXPECT_FALSE(IsShown(assembler, FrameOf(1, 0, kLarger), first, kLarger));
    EXPECT_EQ(assembler.Report(0).width, kStream.width);
    EXPECT_TRUE(IsShown(assembler, FrameOf(2, 1, kLarger), first + 1, kLarger));
  }
}

TEST(Resize, IsRefusedUnaskedOrBeyondTheContextsLimits) {
  const Buffer frame = FrameOf(0, 0, kLarger);
  Assembler fixed(Context({.threads = 1}), kStream);
  EXPECT_THAT([&] { fixed.Push(frame); }, FailsWith(KILN_ERROR_CORRUPT, "320x192"));
  Assembler limited(Context({.threads = 1, .max_side = 256}), kStream, {.follow_size = 1});
  EXPECT_THAT([&] { limited.Push(frame); }, FailsWith(KILN_ERROR_OVER_LIMIT, "256 pixels a side"));
}

// A frame without one block of the coarsest level.
Buffer Omitting(const Buffer& frame, int index) {
  model::WaveletFrame parsed = model::WaveletFrame::Parse(frame);
  std::erase_if(parsed.blocks, [&](const model::Block32& block) { return block.index == index; });
  return parsed.Write();
}

TEST(OmittedBlocks, DoNotHoldBackPartialFramesFromOurPacketiser) {
  const Context context({.threads = 1});
  const Buffer frame = Omitting(FrameOf(0, 0), 7);
  const SentFrame sent(kStream, frame, 200);
  Assembler assembler(context, kStream);
  for (const Buffer& packet : sent.packets) {
    if (&packet == &sent.packets.back()) {
      EXPECT_EQ(assembler.Take(0.5).readiness, KILN_READY_IN_PART);
    }
    assembler.Push(packet);
  }
  EXPECT_EQ(Decode(context, kStream, BytesOf(assembler.Take(1))).bytes(),
            Decode(context, kStream, frame).bytes());
}

TEST(OmittedBlocks, AreLearntFromOtherPacketisersUnlessTheyAreTheBrightness) {
  for (const int omitted : {7, 0}) {
    Assembler assembler(Context({.threads = 1}), kStream);
    for (uint32_t i = 0; i < 5; ++i) {
      // As upstream's, these packets are runs of the frame. Its last block is lost.
      const Buffer frame = Omitting(FrameOf(i, i), omitted);
      const auto parsed = model::WaveletFrame::Parse(frame, false);
      assembler.Push(
          std::span(frame).first(frame.size() - parsed.WriteBlock(parsed.blocks.back()).size()), i);
      EXPECT_EQ(assembler.Take(0.9).readiness,
                omitted != 0 && i >= 3 ? KILN_READY_IN_PART : KILN_NOT_READY)
          << i;
    }
  }
}

TEST(Framing, OfMoonlightFillsPayloadsAndIsReadWholeOrByPayload) {
  const Buffer frame = FrameOf(0, 3);
  for (const size_t payload : {64, 100, 200}) {
    const SentFrame sent(kStream, frame, payload, {.framing = KILN_FRAMING_MOONLIGHT});
    EXPECT_TRUE(IsHeader(sent.packets[0]));
    EXPECT_EQ(sent.oversized_count == 0, payload == 200);
    Assembler by_payload(Context({.threads = 1}), kStream);
    Buffer joined;
    for (const Buffer& packet : sent.packets) {
      EXPECT_TRUE(joined.empty() || (8 + joined.size()) % payload == 0);
      joined.insert(joined.end(), packet.begin(), packet.end());
      by_payload.Push(packet);
    }
    EXPECT_EQ(UnitsOf(BytesOf(by_payload.Take(1))), UnitsOf(frame));
    Assembler whole(Context({.threads = 1}), kStream);
    whole.Push(joined);
    EXPECT_EQ(UnitsOf(BytesOf(whole.Take(1))), UnitsOf(frame));
  }
}

TEST(Framing, WithPaddingAnywhereIsRead) {
  const Buffer frame = FrameOf(0, 3);
  const Buffer padding{0xFF, 0xFF, 0xFF, 0xFF, 1, 0, 0, 0, 0, 0, 0, 0};
  Buffer padded = frame;
  for (const ptrdiff_t at : {std::ssize(frame), ptrdiff_t{8}, ptrdiff_t{0}})
    padded.insert(padded.begin() + at, padding.begin(), padding.end());
  Assembler assembler(Context({.threads = 1}), kStream);
  assembler.Push(padding);
  assembler.Push(padded);
  EXPECT_EQ(BytesOf(assembler.Take(1)), frame);
}

TEST(Framing, ByLengthIsACountAndThenEachPacketBehindItsSize) {
  const Buffer frame = FrameOf(0, 3);
  const SentFrame plain(kStream, frame, 200);
  const SentFrame sent(kStream, frame, 200, {.framing = KILN_FRAMING_LENGTH_PREFIXED});
  ASSERT_EQ(sent.packets.size(), 1);
  const Buffer& bytes = sent.packets[0];
  EXPECT_EQ(WordAt(bytes, 0), plain.packets.size());
  EXPECT_EQ(WordAt(bytes, 4), plain.packets[0].size());
  EXPECT_EQ(bytes.size(), 4 + 4 * plain.packets.size() + frame.size());
  Assembler assembler(Context({.threads = 1}), kStream);
  EXPECT_THAT([&] { assembler.Push(std::span(bytes).first(bytes.size() - 4)); },
              FailsWith(KILN_ERROR_CORRUPT, "cut off"));
  assembler.Push(bytes);
  EXPECT_EQ(UnitsOf(BytesOf(assembler.Take(1))), UnitsOf(frame));
}

uint8_t FieldProduct(uint8_t a, uint8_t b) {
  int product = 0;
  for (int bit = 7; bit >= 0; --bit)
    product = product << 1 ^ (product >= 0x80 ? 0x11D : 0) ^ ((b >> bit & 1) != 0 ? a : 0);
  return static_cast<uint8_t>(product);
}

// The first group's parity packet, as docs/pyrowave.md defines it.
Buffer DocumentedParity(const SentFrame& sent, int row, int sequence) {
  Buffer parity{0, 0, 0, 0, static_cast<uint8_t>(row), 0, 0xFF, 0xFF};
  for (size_t i = 0; i < sent.packets.size(); ++i) {
    if (sent.kinds[i] != KILN_PACKET_CRITICAL) continue;
    const Buffer& packet = sent.packets[i];
    const int column = IsHeader(packet) ? 0 : 1 + IndexOf(packet);
    uint8_t factor = 1;
    while (FieldProduct(factor, (192 + row) ^ column) != 1) ++factor;
    parity.resize(std::max(parity.size(), 32 + packet.size()));
    parity[8 + column / 8] |= 1 << column % 8;
    for (size_t at = 0; at < packet.size(); ++at)
      parity[32 + at] ^= FieldProduct(factor, packet[at]);
  }
  parity[2] = parity.size() / 4;
  parity[3] = sequence << 4;
  return parity;
}

using Parity = BackendTest;
KILN_TEST_ON(AllBackends(), Parity);

TEST_P(Parity, IsAsDocumentedAndSpreadThroughTheFrame) {
  const Buffer frame = FrameOf(0, 5);
  const SentFrame sent(kStream, frame, 200, {.parity = 0.1});
  Packetiser packetiser(context_, kStream, 200);
  packetiser.Configure({.parity = 0.1});
  const kiln_packets split = packetiser.Split(frame);
  EXPECT_EQ(split.oversized_count, 0);
  int row = 0;
  for (uint32_t i = 0; i < split.count; ++i) {
    const auto [data, size] = split.packets[i];
    if (split.kinds[i] != KILN_PACKET_PARITY) continue;
    EXPECT_EQ(Buffer(data, data + size), DocumentedParity(sent, row++, 5));
    EXPECT_EQ(split.kinds[i - 1], KILN_PACKET_DETAIL);
  }
  EXPECT_EQ(row, (split.count - row + 9) / 10);
}

TEST_P(Parity, BringsBackAsManyCriticalPacketsAsThereAreOfIt) {
  const Buffer frame = FrameOf(0, 5);
  const SentFrame sent(kStream, frame, 200, {.parity = 0.1});
  const auto parity_count = std::ranges::count(sent.kinds, KILN_PACKET_PARITY);
  std::vector<size_t> order(sent.packets.size());
  std::ranges::generate(order, [next = size_t{0}]() mutable { return next++; });
  std::mt19937 random(1);
  Assembler assembler(context_, kStream);
  for (uint32_t number = 0; number < 200; ++number) {
    const bool is_too_many = number % 4 == 3;
    auto losses = parity_count + (is_too_many ? 1 : 0);
    std::ranges::shuffle(order, random);
    for (const size_t i : order) {
      if (sent.kinds[i] == KILN_PACKET_DETAIL || losses-- <= 0)
        assembler.Push(sent.packets[i], number);
    }
    EXPECT_EQ(UnitsOf(BytesOf(assembler.Take(1))), UnitsOf(is_too_many ? Buffer() : frame))
        << number;
  }
}

TEST(ParityGroups, EachRecoverTheirOwnPackets) {
  // This has more blocks in its coarsest level than one group has columns.
  const kiln_stream_info stream = PyrowaveStream(16384, 1100);
  const SentFrame sent(stream, model::WaveletFrame{{16384, 1100, false}}.Write(), 200,
                       {.parity = 0.5});
  Assembler assembler(Context({.threads = 1}), stream);
  for (size_t i = 0; i < sent.packets.size(); ++i) {
    if (i != 0 && i != sent.critical_count - 3) assembler.Push(sent.packets[i]);
  }
  const kiln_reception taken = assembler.Take(1);
  EXPECT_EQ(taken.readiness, KILN_READY_WHOLE);
  EXPECT_EQ(taken.blocks_received, 12 * 16 * 2);
  EXPECT_EQ(taken.packets_recovered, 2);
}

TEST(PacketiserOptions, ThatMakeNoSenseAreRefused) {
  Packetiser packetiser(Context({.threads = 1}), kStream, 201);
  const auto refusal = [](const char* words) {
    return FailsWith(KILN_ERROR_INVALID_ARGUMENT, words);
  };
  EXPECT_THAT([&] { packetiser.Configure({.parity = 2}); }, refusal("from 0 to 1"));
  EXPECT_THAT([&] { packetiser.Configure({.framing = KILN_FRAMING_MOONLIGHT}); },
              refusal("multiple of 4"));
  EXPECT_THAT(
      [&] { packetiser.Configure({.framing = KILN_FRAMING_LENGTH_PREFIXED, .parity = 0.1}); },
      refusal("plain framing"));
}

}  // namespace
}  // namespace kiln::test
