#include "prores/random_frame.hpp"
#include "support/backends.hpp"

namespace kiln::test {
namespace {

using model::ProresFrame;
using testing::HasSubstr;
using testing::Optional;

// A gentle slope, on which filling in comes close.
Image Slope(int width, int height) {
  Image image(Planar(KILN_CHROMA_444, 12, true), width, height);
  for (int c = 0; c < 4; ++c)
    image.Set(c, model::MakePlane(width, height,
                                  [&](int x, int y) { return 700 * (c + 1) + x + 5 * y; }));
  return image;
}

class ProresDamage : public BackendTest {
 protected:
  auto Decoding(const Buffer& bytes) {
    return [this, bytes] { decoder_.Decode(bytes, decoded_); };
  }

  kiln_stream_info stream_ = ProresStream(384, 64, KILN_PROFILE_4444, 16);
  Buffer whole_ = Encode(Context(), stream_, Slope(384, 64), 100'000);
  Decoder decoder_{context_, stream_};
  Image decoded_{Planar(KILN_CHROMA_444, 12, true), 384, 64};
};
KILN_TEST_ON(AllBackends(), ProresDamage);

TEST_P(ProresDamage, ASpoiledSliceIsNamedAndFilledFromItsSurroundings) {
  const Image good = Decode(context_, stream_, whole_, decoded_.format);
  const std::pair<void (*)(model::ProresSlice&), const char*> spoilers[] = {
      {[](model::ProresSlice& slice) { slice.quant_index = 0; }, "quantiser index"},
      {[](model::ProresSlice& slice) { slice.strings[0].resize(8); }, "coefficients"},
      {[](model::ProresSlice& slice) {
         slice.strings[1] += model::Bits(40, '0') + model::Bits(50, '1');
       },
       "coefficients"},
      {[](model::ProresSlice& slice) { slice.strings[2] += model::Bits(9000, '1'); },
       "coefficients"},
      {[](model::ProresSlice& slice) { slice.strings[3].resize(40); }, "alpha ends"}};
  for (const auto& [spoil, cause] : spoilers) {
    ProresFrame frame = ProresFrame::Parse(whole_);
    spoil(frame.pictures[0].slices[4]);
    EXPECT_THAT(
        decoder_.DecodeDespiteDamage(frame.Write(), decoded_),
        Optional(testing::AllOf(HasSubstr("slice 4 at pixel (128, 16)"), HasSubstr(cause))));
    for (int c = 0; c < 4; ++c) {
      const model::Plane expected = good.Get(c);
      const model::Plane actual = decoded_.Get(c);
      const auto excess = model::MakePlane(384, 64, [&](int x, int y) {
        return std::abs(actual(x, y) - expected(x, y)) - (x / 128 == 1 && y / 16 == 1 ? 3 : 0);
      });
      EXPECT_LE(std::ranges::max(excess.values), 0);
    }
  }
}

TEST_P(ProresDamage, ACutFrameKeepsItsWholeSlices) {
  const model::Plane good = Decode(context_, stream_, whole_, decoded_.format).Get(0);
  EXPECT_THAT(decoder_.DecodeDespiteDamage(Buffer(whole_.begin(), whole_.end() - 1), decoded_),
              Optional(HasSubstr("slice 11")));
  EXPECT_EQ(model::MakePlane(256, 64, decoded_.Get(0)).values,
            model::MakePlane(256, 64, good).values);
}

TEST_P(ProresDamage, BadHeadersNameTheCause) {
  const auto with = [&](size_t offset, uint8_t value) {
    Buffer bytes = whole_;
    bytes[offset] = value;
    return Decoding(bytes);
  };
  EXPECT_THAT(with(4, 'x'), FailsWith(KILN_ERROR_CORRUPT, "signature"));
  EXPECT_THAT(with(9, 19), FailsWith(KILN_ERROR_CORRUPT, "claims 19 bytes"));
  EXPECT_THAT(with(9, 100), FailsWith(KILN_ERROR_CORRUPT, "before its matrices"));
  EXPECT_THAT(with(11, 2), FailsWith(KILN_ERROR_UNSUPPORTED, "version 2"));
  EXPECT_THAT(with(19, 0), FailsWith(KILN_ERROR_CORRUPT, "empty"));
  EXPECT_THAT(with(19, 65), FailsWith(KILN_ERROR_CORRUPT, "384x65"));
  EXPECT_THAT(with(20, 0x40), FailsWith(KILN_ERROR_UNSUPPORTED, "chroma format 1"));
  EXPECT_THAT(with(20, 0xCC), FailsWith(KILN_ERROR_UNSUPPORTED, "interlace mode 3"));
  EXPECT_THAT(with(25, 3), FailsWith(KILN_ERROR_UNSUPPORTED, "alpha type 3"));
  EXPECT_THAT(with(156, 0x38), FailsWith(KILN_ERROR_CORRUPT, "less than 8"));
  EXPECT_THAT(Decoding({whole_.begin(), whole_.begin() + 27}),
              FailsWith(KILN_ERROR_CORRUPT, "too few"));
  EXPECT_THAT(Decoding({whole_.begin(), whole_.begin() + 170}),
              FailsWith(KILN_ERROR_CORRUPT, "slice table"));
}

TEST_P(ProresDamage, RandomDamageLeavesTheDecoderWorkingAndFailsVerification) {
  const Buffer source = WithRandomSlices({384, 64, true, 1, 16}, 2).Write();
  std::mt19937 random(1);
  for (int i = 0; i < 300; ++i) {
    Buffer bytes(source.begin(), source.end() - (i % 5 == 0 ? random() % source.size() : 0));
    for (int flips = 0; flips <= i % 40; ++flips)
      bytes[(random() % bytes.size()) >> (i % 2 * 7)] = random() & 0xFF;
    if (kiln_decode(decoder_.get(), bytes.data(), bytes.size(), &decoded_) != KILN_OK) {
      EXPECT_THROW(Verify(context_, stream_, bytes), Error);
    }
  }
  decoder_.Decode(whole_, decoded_);
  EXPECT_EQ(decoded_.bytes(), Decode(context_, stream_, whole_, decoded_.format).bytes());
}

}  // namespace
}  // namespace kiln::test
