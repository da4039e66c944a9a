// A conforming frame, with each rule broken in turn.

#include "prores/random_frame.hpp"
#include "support/backends.hpp"

namespace kiln::test {
namespace {

using model::Bits;
using model::ProresFrame;
using testing::Contains;
using testing::HasSubstr;

class ProresVerifier : public testing::Test {
 protected:
  template <class Change>
  Buffer With(Change change) {
    ProresFrame frame = ProresFrame::Parse(good_);
    change(frame, frame.pictures[0].slices[1]);
    return frame.Write();
  }

  Buffer WithAlpha(const Bits& bits) {
    return With(
        [&](ProresFrame& /*frame*/, model::ProresSlice& slice) { slice.strings[3] = bits; });
  }

  Buffer WithByte(size_t offset, uint8_t value) {
    Buffer bytes = good_;
    bytes.at(offset) = value;
    return bytes;
  }

  void ExpectBreaks(const Buffer& bytes, const std::string& rule) {
    EXPECT_THAT([&] { Verify(context_, stream_, bytes); }, FailsWith(KILN_ERROR_CORRUPT, rule));
  }

  void ExpectAdvice(const Buffer& bytes, const std::string& topic) {
    EXPECT_THAT(Verify(context_, stream_, bytes), Contains(HasSubstr(topic)));
  }

  // The second of its two slices is one macroblock wide, and has one line.
  static constexpr size_t kPicture = 156;
  static constexpr size_t kFirstSlice = kPicture + 8 + 4;
  Context context_;
  kiln_stream_info stream_ = ProresStream(48, 1, KILN_PROFILE_4444, 8);
  Buffer good_ = Encode(context_, stream_, MakeImage(KILN_FORMAT_RGBA, 48, 1));
};

#define CHANGE(statement)                                                                     \
  With([&]([[maybe_unused]] ProresFrame& frame, [[maybe_unused]] model::ProresSlice& slice) { \
    statement;                                                                                \
  })

TEST_F(ProresVerifier, PassesOurFramesWithOrWithoutStuffing) {
  EXPECT_THAT(Verify(context_, stream_, good_), testing::IsEmpty());
  EXPECT_THAT(Verify(context_, stream_, CHANGE(frame.stuffing = 5000)), testing::IsEmpty());
}

TEST_F(ProresVerifier, FailsCodewordsThatAreTooLongToDecode) {
  for (const int place : {0, 9}) {
    std::vector<int> levels(4 * 64);
    levels[place] = 1 << 20;
    const Buffer bytes = CHANGE(slice.strings[0] = model::WriteLevels(levels));
    ExpectBreaks(bytes, "slice 1 at pixel (32, 0)");
    for (const std::string& backend : InstructionSets()) {
      EXPECT_THAT([&] { Decode(ContextFor(backend), stream_, bytes, KILN_FORMAT_RGBA); },
                  FailsWith(KILN_ERROR_DAMAGED, "coefficients are not valid"));
    }
  }
}

TEST_F(ProresVerifier, FailsEachRuleOfTheHeaders) {
  ExpectBreaks(CHANGE(frame.version = 0), "rule 1");
  Buffer longer = good_;
  longer.push_back(0);
  ExpectBreaks(longer, "rule 4");
  ExpectBreaks(WithByte(kPicture + 4, good_[kPicture + 4] - 1), "rule 4");
  ExpectBreaks(WithByte(kPicture + 9, good_[kPicture + 9] - 1), "rule 4");
  ExpectBreaks(WithByte(kFirstSlice + 2, 0x7F), "slice 0 at pixel (0, 0): rule 4");
  for (const size_t offset : {10, 20, 26})
    ExpectBreaks(WithByte(offset, good_[offset] | 0x10), "rule 5");
  ExpectBreaks(WithByte(kPicture + 7, 0x31), "rule 5");
  ExpectBreaks(WithByte(kFirstSlice, 0x41), "rule 5");
  Buffer stuffed = CHANGE(frame.stuffing = 4);
  stuffed.back() = 1;
  ExpectBreaks(stuffed, "rule 5");
  ExpectBreaks(WithByte(28, 1), "rule 6");
  ExpectBreaks(WithByte(155, 64), "rule 6");
  ExpectBreaks(CHANGE(slice.quant_index = 225), "slice 1 at pixel (32, 0): rule 6");
  ExpectBreaks(WithByte(kFirstSlice, 0x30), "rule 9");
  ExpectBreaks(WithByte(25, 0), "rule 9");
  ExpectBreaks(CHANGE(frame.interlace_mode = 1), "rule 10");
}

TEST_F(ProresVerifier, FailsEachRuleOfTheStrings) {
  ExpectBreaks(WithAlpha("00000"
                         "1"
                         "00000"
                         "01101"
                         "0000"),
               "rule 2");
  ExpectBreaks(WithAlpha("00001"
                         "01111"),
               "rule 3");
  ExpectBreaks(WithAlpha("00000"
                         "01110"
                         "00001"
                         "1"),
               "rule 3");
  ExpectBreaks(WithAlpha(model::WriteAlpha(std::vector<int>(257, 9), 8)), "rule 3");
  ExpectBreaks(WithAlpha(model::WriteAlpha({0, 1, 2, 3}, 8)), "rule 4: alpha ends after 4");
  ExpectBreaks(CHANGE(slice.strings[0] = model::WriteLevels(std::vector<int>(256)) + "0001"),
               "rule 5");
  ExpectBreaks(CHANGE(slice.strings[0] += Bits(2000, '1')), "rule 4");
  ExpectBreaks(CHANGE(slice.strings[1] = ""), "rule 7: Cb");
  ExpectBreaks(CHANGE(slice.strings[2] += Bits(32, '0')), "rule 8: Cr");
  ExpectBreaks(CHANGE(slice.strings[3] += Bits(32, '0')), "rule 8: alpha");
}

TEST_F(ProresVerifier, ReservedBitsThatApplesEncodersSetAreOnlyAdvice) {
  Buffer bytes = WithByte(25, good_[25] | 0x40);
  ExpectAdvice(bytes, "reserved bits");
  std::ranges::copy(std::string_view("apl0"), &bytes[12]);
  EXPECT_THAT(Verify(context_, stream_, bytes), testing::IsEmpty());
}

TEST_F(ProresVerifier, AnEncodersHabitDoesNotHideDamage) {
  ExpectBreaks(CHANGE(frame.version = 0; slice.quant_index = 225), "rule 6");
}

TEST_F(ProresVerifier, AdvisesAgainstWhatApplesStreamsNeverDo) {
  ExpectAdvice(CHANGE(slice.strings[0] = model::WriteLevels(std::vector<int>(256, 5000))),
               "transform's range");
  ExpectAdvice(CHANGE(slice.strings[0] = model::WriteLevels(std::vector<int>(256, 4000));
                      slice.strings[1] = slice.strings[0]),
               "nominal size");
  ExpectAdvice(CHANGE(frame.header_extension = 1), "extra bytes");
  ExpectAdvice(CHANGE(frame.weights[1].reset()), "both matrices");
  ExpectAdvice(WithByte(kPicture + 7, 0x10), "8 macroblocks");
  ExpectAdvice(WithByte(kPicture + 6, 0), "slice count");
  ExpectAdvice(WithAlpha(model::WriteAlpha(std::vector<int>(256, 9), 8)), "lines below");
  stream_.profile = KILN_PROFILE_HQ;
  stream_.color.matrix = KILN_MATRIX_BT601;
  stream_.field_order = KILN_TOP_FIELD_FIRST;
  for (const char* topic : {"does not belong", "colour codes", "field order"})
    ExpectAdvice(good_, topic);
}

}  // namespace
}  // namespace kiln::test
