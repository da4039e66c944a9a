// The encoders, judged by the model's strict parser and its own transform.

#include <set>

#include "framekiln/pyrowave.h"
#include "pyrowave/random_frame.hpp"
#include "support/backends.hpp"

namespace kiln::test {
namespace {

using model::Shape;
using model::WaveletFrame;

double ModelError(const Image& source, const Buffer& bytes) {
  const WaveletFrame frame = WaveletFrame::Parse(bytes);
  return model::WeightedError(frame.shape,
                              model::Analyse(frame.shape, source.Codes(), source.coding().depth),
                              frame.Dequantise());
}

Image MakeImageOf(Shape shape, int depth, Content content) {
  return MakeImage(Planar(shape.is_444 ? KILN_CHROMA_444 : KILN_CHROMA_420, depth), shape.width,
                   shape.height, content, 1, {3, true});
}

using PyrowaveEncoder = BackendTest;
KILN_TEST_ON(AllBackends(), PyrowaveEncoder);

TEST_P(PyrowaveEncoder, IsNearlyLosslessWithoutALimitAtAnySize) {
  for (const Shape shape : {Shape{1, 1, true},
                            {2, 2, false},
                            {61, 129, true},
                            {130, 98, false},
                            {160, 544, false},
                            {1090, 6, false},
                            {4, 1250, false}}) {
    for (const auto& [depth, tolerance] : {std::pair{8, 1.0}, {10, 1.0}, {16, 12.0}}) {
      for (const Content content : {Content::kScene, Content::kNoise}) {
        const Image source = MakeImageOf(shape, depth, content);
        const Buffer bytes = Encode(context_, StreamOf(shape, depth), source);
        EXPECT_TRUE(Matches(source, WaveletFrame::Parse(bytes).Decode(depth), tolerance)) << depth;
      }
    }
  }
}

TEST_P(PyrowaveEncoder, KeepsEveryBudgetFromTheSmallestUp) {
  const Image noise = MakeImage(KILN_FORMAT_YUV444P, 130, 70, Content::kNoise);
  for (const kiln_effort effort : {KILN_EFFORT_DEFAULT, KILN_EFFORT_BEST}) {
    Encoder encoder(context_, PyrowaveStreamOf(noise), {.effort = effort});
    const size_t smallest = encoder.Describe().min_frame_size;
    const size_t largest = Encode(encoder, noise).size();
    for (size_t budget = smallest; budget < largest; budget += 1 + (budget - smallest) / 4) {
      const Buffer bytes = Encode(encoder, noise, budget);
      EXPECT_NO_THROW(WaveletFrame::Parse(bytes));
      EXPECT_LE(bytes.size(), budget);
      EXPECT_GE(bytes.size() + 500, budget);
    }
    Buffer buffer(1000);
    EXPECT_THAT(
        [&] { return encoder.Encode(noise, buffer, {.budget = smallest - 1}); },
        FailsWith(KILN_ERROR_INVALID_ARGUMENT, "smallest frame, of " + std::to_string(smallest)));
  }
}

TEST_P(PyrowaveEncoder, GainsFromBytesAndFromEffortAsTheCpuDoes) {
  const Image source = MakeImage(KILN_FORMAT_YUV420P, 480, 272);
  const kiln_stream_info stream = PyrowaveStreamOf(source);
  double coarser = INFINITY;
  for (const size_t budget : {3000, 12'000, 50'000}) {
    const Buffer bytes = Encode(context_, stream, source, budget);
    const double error = ModelError(source, bytes);
    EXPECT_LT(error, coarser / 2);
    EXPECT_NEAR(error / ModelError(source, Encode(Context(), stream, source, bytes.size())), 1,
                0.01);
    EXPECT_LT(
        ModelError(source, Encode(context_, stream, source, budget, {.effort = KILN_EFFORT_BEST})),
        0.98 * error);
    coarser = error;
  }
}

TEST_P(PyrowaveEncoder, GivesTheSameBytesAfterOtherFramesIntoDirtyBuffers) {
  const Image source = MakeImage(KILN_FORMAT_YUV420P, 200, 140);
  const Image noise = MakeImage(KILN_FORMAT_RGBA, 200, 140, Content::kNoise);
  Encoder encoder(context_, PyrowaveStreamOf(source));
  const Buffer first = Encode(encoder, source, 7001, 0x00);
  for (int sequence = 1; sequence < 8; ++sequence) {
    EXPECT_EQ(WaveletFrame::Parse(Encode(encoder, noise, size_t{9000} * sequence)).sequence,
              sequence);
  }
  EXPECT_EQ(Encode(encoder, source, 7001, 0xFF), first);
}

TEST_P(PyrowaveEncoder, SendsTheCoarsestLevelOfAFlatPicture) {
  Image flat(KILN_FORMAT_YUV420P, 1280, 64);
  std::ranges::fill(flat.bytes(), 200);
  const WaveletFrame frame =
      WaveletFrame::Parse(Encode(context_, PyrowaveStreamOf(flat), flat, 50'000));
  EXPECT_EQ(frame.blocks.size(), model::BlockCount(frame.shape, 4));
  EXPECT_TRUE(Matches(flat, frame.Decode(8), 0.49));
}

TEST(PyrowaveEncoderBytes, DependOnNeitherInstructionSetNorThreads) {
  for (const kiln_pixel_format format :
       {KILN_FORMAT_YUV420P, KILN_FORMAT_P010, KILN_FORMAT_BGRA, Planar(KILN_CHROMA_444, 16)}) {
    const Image source = MakeImage(format, 330, 540);
    for (const kiln_effort effort : {KILN_EFFORT_DEFAULT, KILN_EFFORT_BEST}) {
      for (const size_t budget : {2000, 40'000, 0}) {
        const kiln_stream_info stream = PyrowaveStream(
            330, 540, format == KILN_FORMAT_BGRA ? KILN_CHROMA_420 : source.coding().chroma, 0);
        const Buffer expected =
            Encode(Context({.threads = 1}), stream, source, budget, {.effort = effort});
        uint32_t threads = 1;
        for (const std::string& name : InstructionSets()) {
          EXPECT_TRUE(Encode(ContextFor(name, ++threads), stream, source, budget,
                             {.effort = effort}) == expected)
              << name;
        }
      }
    }
  }
}

// The height of a thread's part decides how many levels it takes.
TEST(PyrowaveEncoderBytes, DoNotDependOnHowATallPictureIsShared) {
  for (const int height : {1080, 2130}) {
    const Image source = MakeImage(KILN_FORMAT_YUV420P, 96, height);
    const kiln_stream_info stream = PyrowaveStreamOf(source);
    const Buffer expected = Encode(Context({.threads = 1}), stream, source, 30'000);
    for (const uint32_t threads : {2, 3, 7, 16}) {
      EXPECT_TRUE(Encode(Context({.threads = threads}), stream, source, 30'000) == expected)
          << threads;
    }
  }
}

using PyrowaveWeightedError = BackendTest;
KILN_TEST_ON(InstructionSets(), PyrowaveWeightedError);

TEST_P(PyrowaveWeightedError, IsTheModels) {
  for (const Shape shape : {Shape{200, 290, false}, {97, 33, true}}) {
    const Image source = MakeImageOf(shape, 10, Content::kScene);
    const kiln_stream_info stream = StreamOf(shape, 10);
    const Buffer bytes = Encode(context_, stream, source, 4000);
    double errors[3];
    Check(kiln_pyrowave_weighted_error(context_.get(), &stream, &source, bytes.data(), bytes.size(),
                                       errors));
    EXPECT_NEAR((errors[0] + errors[1] + errors[2]) / ModelError(source, bytes), 1, 1e-4);
  }
}

using PyrowaveLargePicture = BackendTest;
KILN_TEST_ON(MainBackends(), PyrowaveLargePicture);

TEST_P(PyrowaveLargePicture, KeepsMostBlocksWhenAPatchChanges) {
  Image source = MakeImage(KILN_FORMAT_YUV420P, 1920, 1080);
  const auto blocks = [&] {
    const WaveletFrame frame =
        WaveletFrame::Parse(Encode(context_, PyrowaveStreamOf(source), source, 400'000));
    std::set<Buffer> coded;
    for (const model::Block32& block : frame.blocks) coded.insert(frame.WriteBlock(block));
    return coded;
  };
  const std::set<Buffer> before = blocks();
  for (int i = 0; i < 64 * 64; ++i) source.bytes()[(500 + i / 64) * 1920 + 900 + i % 64] ^= 0xFF;
  const auto kept =
      std::ranges::count_if(blocks(), [&](const Buffer& block) { return before.contains(block); });
  EXPECT_LT(kept, before.size());
  EXPECT_GE(100 * kept, 95 * before.size());
}

TEST_P(PyrowaveLargePicture, KeepsDetailPastBlock65535) {
  constexpr int kWidth = 16384;
  constexpr int kHeight = 1344;
  Image source(KILN_FORMAT_YUV444P, kWidth, kHeight);
  std::ranges::fill(source.bytes(), 128);
  // Only the last band's last block can hold a fine checkerboard in this corner of Cr.
  const auto corner = [](Image& image, int x, int y) -> uint8_t& {
    return image.bytes().rbegin()[y * kWidth + x];
  };
  for (int i = 0; i < 16 * 16; ++i)
    corner(source, i % 16, i / 16) = (i + i / 16) % 2 == 0 ? 228 : 28;

  const kiln_stream_info stream = PyrowaveStreamOf(source);
  const Buffer bytes = Encode(context_, stream, source, 200'000);
  EXPECT_GT(WaveletFrame::Parse(bytes).blocks.back().index, 65535);
  Image decoded = Decode(context_, stream, bytes);
  for (int i = 0; i < 32 * 32; ++i)
    EXPECT_NEAR(corner(decoded, i % 32, i / 32), corner(source, i % 32, i / 32), 1);
}

}  // namespace
}  // namespace kiln::test
