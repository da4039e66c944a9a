// Frames and headers that are unusual or wrong.

#include <cstring>

#include "framekiln/pyrowave.h"
#include "pyrowave/random_frame.hpp"
#include "support/backends.hpp"
#include "support/guarded.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;
using testing::Optional;

void SetWords(Buffer& block, int words) {
  block[2] = words & 0xFF;
  block[3] = (block[3] & 0xF0) | words >> 8;
}

Buffer operator+(Buffer first, const Buffer& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class PyrowaveDamage : public BackendTest {
 protected:
  auto Decoding(const Buffer& bytes) {
    return [this, bytes] { decoder_.Decode(bytes, decoded_); };
  }

  // The frame without its last block, whose header still counts it.
  [[nodiscard]] Buffer AllButLast() const {
    return {whole_.begin(), whole_.end() - std::ssize(last_)};
  }

  model::WaveletFrame frame_ = RandomFrame({96, 128, false}, 2);
  Buffer whole_ = frame_.Write();
  Buffer last_ = frame_.WriteBlock(frame_.blocks.back());
  Decoder decoder_{context_, StreamOf(frame_.shape, 8)};
  Image decoded_{KILN_FORMAT_YUV420P, 96, 128};
};
KILN_TEST_ON(MainBackends(), PyrowaveDamage);

TEST_P(PyrowaveDamage, TheHeaderMayComeLastAndBlocksInAnyOrder) {
  Buffer bytes;
  for (const model::Block32& block : frame_.blocks) bytes = frame_.WriteBlock(block) + bytes;
  decoder_.Decode(bytes + Buffer(whole_.begin(), whole_.begin() + 8), decoded_);
  EXPECT_TRUE(Matches(decoded_, frame_.Decode(8), 0.502));
}

TEST_P(PyrowaveDamage, DuplicatesAndUnknownIndicesAreSkipped) {
  model::Block32 other = frame_.blocks[1];
  other.index = frame_.blocks[0].index;
  const Buffer duplicate = frame_.WriteBlock(other);
  other.index = 0xFFFFFF;
  decoder_.Decode(frame_.WriteBlock(other) + whole_ + duplicate, decoded_);
  EXPECT_TRUE(Matches(decoded_, frame_.Decode(8), 0.502));
}

TEST_P(PyrowaveDamage, ABlockOfNoOrOneWordIsRefusedEvenAsADuplicate) {
  for (const int words : {0, 1}) {
    Buffer block = last_;
    SetWords(block, words);
    EXPECT_THAT(Decoding(AllButLast() + block),
                FailsWith(KILN_ERROR_CORRUPT, "less than its own header"));
    EXPECT_THAT(Decoding(whole_ + block),
                FailsWith(KILN_ERROR_CORRUPT, "less than its own header"));
  }
}

TEST_P(PyrowaveDamage, FramesThatCannotBeWalkedNameTheCause) {
  EXPECT_THAT(Decoding({}), FailsWith(KILN_ERROR_CORRUPT, "no start of frame header"));
  EXPECT_THAT(Decoding(last_), FailsWith(KILN_ERROR_CORRUPT, "no start of frame header"));
  EXPECT_THAT(Decoding({whole_.begin(), whole_.end() - 4}),
              FailsWith(KILN_ERROR_CORRUPT, "the data ends after"));
  EXPECT_THAT(Decoding(whole_ + Buffer(3)),
              FailsWith(KILN_ERROR_CORRUPT, "3 bytes into the header"));
  EXPECT_THAT(Decoding(model::WaveletFrame{{98, 64, false}}.Write()),
              FailsWith(KILN_ERROR_CORRUPT, "the frame is 98x64"));
  EXPECT_THAT(Decoding(model::WaveletFrame{{97, 64, false}}.Write()),
              FailsWith(KILN_ERROR_CORRUPT, "even width"));
  whole_[7] |= 1;
  EXPECT_THAT(Decoding(whole_), FailsWith(KILN_ERROR_UNSUPPORTED, "reserved kind 1"));
}

TEST_P(PyrowaveDamage, ABadBlockSpoilsOnlyItself) {
  Buffer without_planes(last_.begin(), last_.begin() + 12);
  SetWords(without_planes, 3);
  Buffer of_another_frame = last_;
  of_another_frame[3] ^= 0x10;
  frame_.blocks.pop_back();
  for (const auto& [block, cause] : {std::pair{without_planes, "its bit planes end at"},
                                     {of_another_frame, "belongs to frame"},
                                     {Buffer(), "the frame holds"}}) {
    EXPECT_THAT(decoder_.DecodeDespiteDamage(AllButLast() + block, decoded_),
                Optional(HasSubstr(cause)));
    EXPECT_TRUE(Matches(decoded_, frame_.Decode(8), 0.502));
  }
}

TEST_P(PyrowaveDamage, MissingSignsAreReported) {
  Buffer block(last_.begin(), last_.end() - 4);
  SetWords(block, static_cast<int>(block.size() / 4));
  const std::string cause = "block " + std::to_string(frame_.blocks.back().index) + " ends before";
  EXPECT_THAT(decoder_.DecodeDespiteDamage(AllButLast() + block, decoded_),
              Optional(HasSubstr(cause)));
  EXPECT_EQ(decoder_.DecodeDespiteDamage(whole_, decoded_), std::nullopt);
}

TEST_P(PyrowaveDamage, RandomDamageLeavesTheDecoderWorking) {
  std::mt19937 random(1);
  for (int i = 0; i < 200; ++i) {
    Buffer bytes = whole_;
    for (int flips = 0; flips < 1 + i % 30; ++flips)
      bytes[random() % bytes.size()] = random() & 0xFF;
    EXPECT_THAT(
        kiln_decode(decoder_.get(), bytes.data(), bytes.size(), &decoded_),
        testing::AnyOf(KILN_OK, KILN_ERROR_DAMAGED, KILN_ERROR_CORRUPT, KILN_ERROR_UNSUPPORTED));
  }
  decoder_.Decode(whole_, decoded_);
  EXPECT_TRUE(Matches(decoded_, frame_.Decode(8), 0.502));
}

TEST_P(PyrowaveDamage, AWholeFrameIsShownWhateverItsSequenceNumber) {
  for (const int sequence : {0, 0, 5, 4, 7, 3, 3, 1}) {
    model::WaveletFrame frame = RandomFrame(frame_.shape, 10 + sequence);
    frame.sequence = sequence;
    decoder_.Decode(frame.Write(), decoded_);
    EXPECT_TRUE(Matches(decoded_, frame.Decode(8), 0.502));
  }
}

TEST(PyrowaveBounds, NothingIsReadBeforeTheShortestBlockAtAFramesStart) {
  model::WaveletFrame frame = RandomFrame({96, 128, false}, 2);
  for (int base_planes = 0; base_planes < 16; ++base_planes) {
    frame.blocks[0].parts = {model::Block8{.base_planes = base_planes, .extra_planes = {0, 1}}};
    Buffer bytes = frame.Write();
    std::rotate(bytes.begin(), bytes.begin() + 8, bytes.end());
    for (const std::string& backend : InstructionSets()) {
      const Image decoded = Decode(ContextFor(backend, 1), StreamOf(frame.shape, 8),
                                   GuardedBytes(bytes, GuardedBytes::Edge::kStart));
      EXPECT_TRUE(Matches(decoded, frame.Decode(8), 0.502)) << base_planes << " " << backend;
    }
  }
}

TEST(Pwv1Header, HoldsTheStreamAndNamesWhatIsWrongWithIt) {
  kiln_stream_info stream = PyrowaveStream(1921, 1080, KILN_CHROMA_444, 10);
  stream.color = {KILN_PRIMARIES_BT2020, KILN_TRANSFER_PQ, KILN_MATRIX_BT2020, KILN_RANGE_LIMITED,
                  KILN_SITING_LEFT};
  stream.rate_numerator = 60000;
  stream.rate_denominator = 1001;
  Buffer header(KILN_PWV1_HEADER_SIZE);
  Check(kiln_pwv1_write_header(&stream, header.data(), header.size()));
  EXPECT_EQ(header, (Buffer{'P',  'W',  'V', '1', 0x80, 0xC7, 0x0D, 0x01, 0,  0, 0, 0xFC,
                            0x60, 0xEA, 0,   0,   0xE9, 3,    0,    0,    10, 1, 0, 0}));

  auto read = Sized<kiln_stream_info>();
  const auto reading = [&](size_t at, uint8_t value, size_t size = KILN_PWV1_HEADER_SIZE) {
    return [&read, bytes = header, at, value, size]() {
      Buffer changed = bytes;
      changed[at] = value;
      Check(kiln_pwv1_read_header(changed.data(), size, &read));
    };
  };
  reading(0, 'P')();
  stream.found_color = stream.color;
  EXPECT_EQ(std::memcmp(&read, &stream, sizeof stream), 0);
  EXPECT_THAT(reading(0, 'p'), FailsWith(KILN_ERROR_CORRUPT, "not a PWV1 file"));
  EXPECT_THAT(reading(0, 'P', 23), FailsWith(KILN_ERROR_CORRUPT, "cut off after 23"));
  EXPECT_THAT(reading(11, 0), FailsWith(KILN_ERROR_CORRUPT, "even width"));
  EXPECT_THAT(reading(20, 12), FailsWith(KILN_ERROR_CORRUPT, "bit depth of 12"));
  EXPECT_THAT(reading(21, 2), FailsWith(KILN_ERROR_UNSUPPORTED, "version 2"));
}

}  // namespace
}  // namespace kiln::test
