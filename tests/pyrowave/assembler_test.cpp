#include <map>
#include <set>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "pyrowave/link.hpp"
#include "support/backends.hpp"

namespace kiln::test {
namespace {

constexpr int kCoarsestBlocks = 12;
const kiln_stream_info kStream = PyrowaveStream(256, 128);

SentFrame Send(uint32_t picture, uint32_t sequence) {
  static const Context kContext({.threads = 1});
  Buffer buffer(6000);
  const Image source = MakeImage(KILN_FORMAT_YUV420P, 256, 128, Content::kScene, picture);
  buffer.resize(Encoder(kContext, kStream, {.max_block_size = 400})
                    .Encode(source, buffer, {.has_sequence = 1, .sequence = sequence})
                    .size());
  return {kStream, buffer, 400};
}

const std::vector<SentFrame>& Frames() {
  static const std::vector<SentFrame> kFrames{Send(0, 6), Send(1, 7), Send(2, 0)};
  return kFrames;
}

std::vector<Buffer> BlocksOf(const Buffer& bytes) {
  std::vector<Buffer> units = UnitsOf(bytes);
  std::erase_if(units, IsHeader);
  return units;
}

// Everything that arrived, kept for ever.
class ModelAssembler {
 public:
  void Push(int frame, const Buffer& packet) {
    for (const Buffer& unit : UnitsOf(packet)) arrived_[frame].insert(unit);
  }

  [[nodiscard]] kiln_readiness Readiness(int frame, double share) const {
    const std::vector<Buffer> sent = UnitsOf(Frames()[frame].bytes);
    const std::set<Buffer>& have = arrived_[frame];
    if (have.size() == sent.size()) return KILN_READY_WHOLE;
    const auto critical = std::ranges::count_if(
        have, [](const Buffer& unit) { return IsHeader(unit) || IndexOf(unit) < kCoarsestBlocks; });
    const bool has_enough =
        static_cast<double>(have.size()) - 1 >= share * static_cast<double>(sent.size() - 1);
    return critical == 1 + kCoarsestBlocks && has_enough ? KILN_READY_IN_PART : KILN_NOT_READY;
  }

  // The frame to show, or -1.
  int Take(double share) {
    for (int frame = 2; frame >= shown_; --frame) {
      if (Readiness(frame, share) <= (frame == shown_ ? shown_as_ : KILN_NOT_READY)) continue;
      shown_as_ = Readiness(frame, share);
      return shown_ = frame;
    }
    return -1;
  }

  [[nodiscard]] std::vector<Buffer> Blocks(int frame) const {
    std::vector<Buffer> blocks(arrived_[frame].begin(), arrived_[frame].end());
    std::erase_if(blocks, IsHeader);
    return blocks;
  }

 private:
  std::array<std::set<Buffer>, 3> arrived_;
  int shown_ = 0;
  kiln_readiness shown_as_ = KILN_NOT_READY;
};

// Each of these makes any packet bad.
Buffer Damaged(Buffer packet) {
  const int kind = *rc::gen::inRange(0, 3);
  if (kind == 0) packet.resize(packet.size() - *rc::gen::inRange(1, 8));
  if (kind == 1)
    packet.insert(packet.end(), {0, 0, *rc::gen::element<uint8_t>(0, 1),
                                 static_cast<uint8_t>(packet[3] & 0x70), 0, 0, 0, 0});
  if (kind == 2)
    packet.insert(packet.end(),
                  {0xFF, 0xFF, 2, static_cast<uint8_t>(packet[3] & 0x70), 0, 1, 0, 0});
  return packet;
}

RC_GTEST_PROP(Assembler, FollowsTheModelThroughShufflesLossesDuplicatesAndDamage, ()) {
  // Numbers wrap round within the run.
  constexpr uint32_t kFirstNumber = UINT32_MAX - 1;
  const double share = *rc::gen::element(0.0, 0.5, 0.9, 1.0);
  std::vector<std::pair<int, const Buffer*>> sent;
  for (int frame = 0; frame < 3; ++frame) {
    for (const Buffer& packet : Frames()[frame].packets) {
      sent.insert(sent.end(), *rc::gen::weightedElement<size_t>({{1, 0}, {25, 1}, {5, 2}}),
                  {frame, &packet});
    }
  }
  const size_t reach = *rc::gen::element<size_t>(1, 6, 100);
  for (size_t i = 0; i < sent.size(); ++i) {
    std::swap(sent[i],
              sent[*rc::gen::resize(100, rc::gen::inRange(i, std::min(i + reach, sent.size())))]);
  }

  Assembler assembler(Context({.threads = 1}), kStream);
  ModelAssembler model;
  int newest = 0;
  for (const auto& [frame, packet] : sent) {
    if (*rc::gen::weightedElement<bool>({{1, true}, {5, false}})) {
      const Buffer bad = Damaged(*packet);
      RC_ASSERT_THROWS_AS(assembler.Push(bad, kFirstNumber + 5), Error);
    }
    assembler.Push(*packet, kFirstNumber + frame);
    model.Push(frame, *packet);
    newest = std::max(newest, frame);
    const kiln_reception report = assembler.Report(share);
    RC_ASSERT(report.frame_number == kFirstNumber + newest);
    RC_ASSERT(report.blocks_received == model.Blocks(newest).size());
    RC_ASSERT(report.readiness == model.Readiness(newest, share));

    if (*rc::gen::arbitrary<bool>()) continue;
    const kiln_reception taken = assembler.Take(share);
    const int expected = model.Take(share);
    RC_ASSERT((taken.readiness == KILN_NOT_READY) == (expected < 0));
    if (expected < 0) continue;
    RC_ASSERT(taken.frame_number == kFirstNumber + expected);
    RC_ASSERT(BlocksOf(BytesOf(taken)) == model.Blocks(expected));
  }
}

RC_GTEST_PROP(Assembler, GivesOnlyFramesThatDecodeWhateverTheBytes, ()) {
  const Context context({.threads = 1});
  Assembler assembler(context, kStream, {.conceal = 1});
  Decoder decoder(context, kStream);
  Image decoded(KILN_FORMAT_YUV420P, 256, 128);
  for (const SentFrame& frame : Frames()) {
    for (Buffer packet : frame.packets) {
      if (*rc::gen::weightedElement<bool>({{1, true}, {4, false}}))
        packet[*rc::gen::inRange<size_t>(0, packet.size())] = *rc::gen::arbitrary<uint8_t>();
      try {
        assembler.Push(packet);
      } catch (const Error& error) {
        RC_ASSERT(error.status() == KILN_ERROR_CORRUPT || error.status() == KILN_ERROR_UNSUPPORTED);
      }
    }
    const kiln_reception taken = assembler.Take(0);
    if (taken.readiness == KILN_NOT_READY) continue;
    RC_ASSERT(
        decoder.DecodeDespiteDamage(BytesOf(taken), decoded).value_or("signs").ends_with("signs"));
  }
}

class AssemblerOrder : public testing::TestWithParam<bool> {
 protected:
  // Each frame is shown once, whole, when its last packet comes.
  void ExpectShown(const SentFrame& frame, uint32_t number, bool backwards = false) {
    std::vector<Buffer> packets = frame.packets;
    if (backwards) std::ranges::reverse(packets);
    for (const Buffer& packet : packets) {
      EXPECT_EQ(assembler_.Take(1).readiness, KILN_NOT_READY);
      Push(packet, number);
    }
    EXPECT_EQ(UnitsOf(BytesOf(assembler_.Take(1))), UnitsOf(frame.bytes)) << "frame " << number;
  }

  void Push(const Buffer& packet, uint32_t number) {
    assembler_.Push(packet, GetParam() ? std::optional(number) : std::nullopt);
  }

  Assembler assembler_{Context(), kStream};
};
INSTANTIATE_TEST_SUITE_P(WithTransportNumbers, AssemblerOrder, testing::Bool());

TEST_P(AssemblerOrder, TheNextWholeFrameIsShownAfterAnyRunOfLostOnes) {
  uint32_t number = 0;
  for (uint32_t lost = 0; lost <= 16; ++lost, number += lost + 1)
    ExpectShown(Send(number, number), number, lost % 2 == 1);
}

TEST_P(AssemblerOrder, TheNextWholeFrameIsShownAfterAnIncompleteOneAndLostOnes) {
  uint32_t number = 0;
  for (uint32_t lost = 0; lost <= 16; ++lost) {
    const SentFrame incomplete = Send(number, number);
    for (const Buffer& packet : std::span(incomplete.packets).first(incomplete.packets.size() - 2))
      Push(packet, number);
    number += lost + 1;
    ExpectShown(Send(number, number), number);
    ++number;
  }
}

TEST_P(AssemblerOrder, EncodersMayTakeTurnsOrRestart) {
  uint32_t number = 0;
  for (const uint32_t sequence : {0, 0, 1, 1, 2, 2, 3, 0, 1, 0, 0, 5, 1, 6, 2}) {
    ExpectShown(Send(number, sequence), number, number % 3 == 0);
    ++number;
  }
}

TEST_P(AssemblerOrder, RepeatsAndStragglersShowNothing) {
  for (uint32_t i = 0; i < 3; ++i) ExpectShown(Frames()[i], i);
  for (const uint32_t i : {2, 1, 0}) {
    for (const Buffer& packet : Frames()[i].packets) Push(packet, i);
    EXPECT_EQ(assembler_.Take(0).readiness, KILN_NOT_READY);
  }
}

TEST_P(AssemblerOrder, AFrameSurvivesBeingOvertaken) {
  for (const Buffer& packet : std::span(Frames()[0].packets).subspan(1)) Push(packet, 0);
  Push(Frames()[1].packets[0], 1);
  Push(Frames()[0].packets[0], 0);
  EXPECT_EQ(UnitsOf(BytesOf(assembler_.Take(1))), UnitsOf(Frames()[0].bytes));
  EXPECT_EQ(assembler_.Report(0.9).blocks_received, BlocksOf(Frames()[1].packets[0]).size());
}

TEST(Assembler, DecodesASmoothPictureThatLostOneFinePacketInPart) {
  Image smooth(KILN_FORMAT_YUV420P, 1280, 720);
  std::ranges::fill(smooth.bytes(), 128);
  smooth.Set(0, model::MakePlane(1280, 720, [](int x, int y) { return 20 + (x + y) / 10.0; }));
  const kiln_stream_info stream = PyrowaveStreamOf(smooth);
  const SentFrame sent(stream, Encode(Context(), stream, smooth, 40'000), 1200);
  ASSERT_GT(sent.packets.size(), sent.critical_count + 1);
  Assembler assembler(Context(), stream);
  for (size_t i = 0; i < sent.packets.size(); ++i) {
    if (i != sent.critical_count) assembler.Push(sent.packets[i]);
  }
  EXPECT_EQ(assembler.Take(1).readiness, KILN_NOT_READY);
  const kiln_reception taken = assembler.Take(0.9);
  ASSERT_EQ(taken.readiness, KILN_READY_IN_PART);
  EXPECT_TRUE(Matches(Decode(Context(), stream, BytesOf(taken)), smooth.Codes(), 2));
  EXPECT_THAT([&] { return assembler.Take(NAN); },
              FailsWith(KILN_ERROR_INVALID_ARGUMENT, "from 0 to 1"));
}

}  // namespace
}  // namespace kiln::test
