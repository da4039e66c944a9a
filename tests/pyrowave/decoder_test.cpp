// The decoders against the model, and against upstream's own output.

#include "pyrowave/random_frame.hpp"
#include "support/backends.hpp"
#include "support/files.hpp"

namespace kiln::test {
namespace {

using model::Shape;
using model::WaveletFrame;

using PyrowaveDecoder = BackendTest;
KILN_TEST_ON(AllBackends(), PyrowaveDecoder);

void ExpectAsTheReference(const Image& decoded, const Image& reference) {
  const int depth = decoded.coding().depth;
  if (depth == 8) {
    EXPECT_TRUE(Matches(decoded, reference.Codes(), 1));
  }
  for (int c = 0; c < 3; ++c) EXPECT_GE(Psnr(decoded.Get(c), reference.Get(c), depth), 80);
}

TEST_P(PyrowaveDecoder, ReadsOtherEncodersStreams) {
  KILN_REQUIRE_VECTORS()
  int streams = 0;
  for (const auto& entry : std::filesystem::directory_iterator(Vectors() / "pyrowave")) {
    if (entry.path().extension() != ".pwv1") continue;
    SCOPED_TRACE(entry.path());
    const Pwv1File file(entry.path());
    const Shape shape = ShapeOf(file.stream);
    const auto depth = static_cast<int>(file.stream.bit_depth);
    const kiln_pixel_format format = Planar(file.stream.chroma, depth);

    std::vector<Image> references;
    if (const auto path = std::filesystem::path(entry).replace_extension(".ref.y4m");
        exists(path)) {
      references = ReadY4m(path, format, shape.width, shape.height);
    } else {
      for (const Buffer& frame : file.frames) {
        references.emplace_back(format, shape.width, shape.height)
            .SetCodes(WaveletFrame::Parse(frame, false).Decode(depth));
      }
    }
    ASSERT_EQ(references.size(), file.frames.size());
    Decoder decoder(context_, file.stream);
    Image decoded(format, shape.width, shape.height);
    for (size_t i = 0; i < file.frames.size(); ++i) {
      decoder.Decode(file.frames[i], decoded);
      ExpectAsTheReference(decoded, references[i]);
    }
    ++streams;
  }
  EXPECT_GE(streams, 13);
}

TEST_P(PyrowaveDecoder, MatchesTheModelAtAnySize) {
  uint32_t seed = 0;
  for (const Shape shape : {Shape{1, 1, true},
                            {2, 2, false},
                            {61, 129, true},
                            {128, 128, false},
                            {130, 98, false},
                            {160, 544, false},
                            {287, 417, true},
                            {1090, 6, false},
                            {4, 1250, false}}) {
    const WaveletFrame frame = RandomFrame(shape, ++seed);
    for (const int depth : {8, 10, 16}) {
      const Image decoded = Decode(context_, StreamOf(shape, depth), frame.Write(), 0, {3, true});
      EXPECT_TRUE(Matches(decoded, frame.Decode(depth), depth == 16 ? 0.6 : 0.502));
      EXPECT_TRUE(decoded.GapsAreIntact());
    }
  }
}

TEST_P(PyrowaveDecoder, FollowsTheFormulaForAllQuantiserCodes) {
  // A lone coefficient of the finest level shows in the picture at any scale but the extremes.
  const Shape shape{1024, 1024, false};
  WaveletFrame frame{shape};
  for (int code = 0; code < 256; ++code) {
    const int planes = std::clamp(code / 8 - 6, 1, 18);
    model::Block8 part{std::max(planes - 3, 0), 0, {std::min(planes, 3)}, {(1 << planes) - 1}};
    model::Block32 block{model::BlockCount(shape, 1) + code, code};
    block.parts[5] = part;
    frame.blocks.push_back(block);
  }
  EXPECT_TRUE(Matches(Decode(context_, StreamOf(shape, 16), frame.Write()), frame.Decode(16), 0.7));
}

TEST_P(PyrowaveDecoder, GivesAnEmptyFrameTheMiddleCode) {
  const WaveletFrame empty{.shape = {34, 18, false}, .color_bits = 0b01000};  // Limited range.
  for (const auto& [source_depth, depth, middle] :
       {std::tuple{8, 8, 128}, {10, 10, 512}, {16, 16, 32768}, {8, 10, 512}, {0, 12, 2048}}) {
    const Image decoded = Decode(context_, StreamOf(empty.shape, source_depth), empty.Write(),
                                 Planar(KILN_CHROMA_420, depth));
    for (const model::Plane& plane : decoded.Codes())
      EXPECT_THAT(plane.values, testing::Each(middle));
  }
}

TEST_P(PyrowaveDecoder, GoesThroughTheSourcesCodesToDeeperPictures) {
  const WaveletFrame frame = RandomFrame({70, 40, false}, 3);
  kiln_stream_info stream = StreamOf(frame.shape, 8);
  stream.color = kRec709;
  model::Planes expected = Decode(context_, stream, frame.Write()).Codes();
  for (model::Plane& plane : expected) {
    for (double& code : plane.values) code *= 4;
  }
  for (const kiln_pixel_format format : {Planar(KILN_CHROMA_420, 10), KILN_FORMAT_P010}) {
    EXPECT_TRUE(Matches(Decode(context_, stream, frame.Write(), format), expected, 0));
  }
}

TEST_P(PyrowaveDecoder, WritesEveryFormatInEveryColour) {
  int color_bits = 0;
  for (const Shape shape : {Shape{134, 290, false}, {67, 51, true}}) {
    WaveletFrame frame = RandomFrame(shape, 7);
    const model::Planes codes = frame.Decode(16);
    Decoder decoder(context_, StreamOf(shape, 16));
    for (const kiln_pixel_format format : ManyFormats()) {
      frame.color_bits = color_bits = (color_bits + 7) % 32;
      Image decoded(format, shape.width, shape.height, {.row_gap = 1});
      decoder.Decode(frame.Write(), decoded);
      const model::Coding source{false, shape.is_444 ? KILN_CHROMA_444 : KILN_CHROMA_420, 16,
                                 decoded.color};
      // The GPU holds samples as 16-bit codes on their way to RGB or to other subsampling.
      const double tolerance = 0.51 + 2.0 * decoded.MaxCode(0) / 65535;
      EXPECT_TRUE(Matches(decoded, model::Convert(codes, source, decoded.coding()), tolerance))
          << std::hex << format;
      EXPECT_TRUE(decoded.GapsAreIntact());
      if (decoded.has_alpha()) {
        EXPECT_THAT(decoded.Get(3).values, testing::Each(decoded.MaxCode(3)));
      }
    }
  }
}

TEST(PyrowaveDecoderThreads, DoNotChangeThePicture) {
  const WaveletFrame frame = RandomFrame({96, 1100, false}, 5);
  const Buffer bytes = frame.Write();
  for (const kiln_pixel_format format : {Planar(KILN_CHROMA_420, 16), KILN_FORMAT_RGBA}) {
    const Image alone = Decode(Context({.threads = 1}), StreamOf(frame.shape, 16), bytes, format);
    for (const uint32_t threads : {2, 5, 8, 64}) {
      EXPECT_EQ(
          Decode(Context({.threads = threads}), StreamOf(frame.shape, 16), bytes, format).bytes(),
          alone.bytes());
    }
  }
}

}  // namespace
}  // namespace kiln::test
