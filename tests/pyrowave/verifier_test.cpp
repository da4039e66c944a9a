#include "pyrowave/random_frame.hpp"
#include "support/backends.hpp"

namespace kiln::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class PyrowaveVerifier : public testing::Test {
 protected:
  auto Verifying(const Buffer& bytes) {
    return [this, bytes] { Verify(context_, stream_, bytes); };
  }

  Context context_;
  kiln_stream_info stream_ = PyrowaveStream(64, 64);
  Buffer good_ = Encode(context_, stream_, MakeImage(KILN_FORMAT_YUV420P, 64, 64), 3000);
  model::WaveletFrame frame_ = model::WaveletFrame::Parse(good_);
};

TEST_F(PyrowaveVerifier, PassesOurFrames) {
  EXPECT_THAT(Verify(context_, stream_, good_), testing::IsEmpty());
}

TEST_F(PyrowaveVerifier, FailsWhatDecodersDisagreeOn) {
  model::Block32& block = frame_.blocks[3];
  block.parts = {model::Block8{.base_planes = 1}};
  EXPECT_THAT(Verifying(frame_.Write()),
              FailsWith(KILN_ERROR_CORRUPT, "block 3: a control word of zero"));
  block.parts = {};
  EXPECT_THAT(Verifying(frame_.Write()),
              FailsWith(KILN_ERROR_CORRUPT, "block 3: its ballot is empty"));
  block.quant_code = 192;
  EXPECT_THAT(Verifying(frame_.Write()),
              FailsWith(KILN_ERROR_CORRUPT, "block 3: its quant_code is 192"));
}

TEST_F(PyrowaveVerifier, FailsWrongSizesAndCounts) {
  Buffer padded = good_;
  padded[good_.size() - frame_.WriteBlock(frame_.blocks.back()).size() + 2] += 1;
  padded.resize(padded.size() + 4);
  EXPECT_THAT(Verifying(padded), FailsWith(KILN_ERROR_CORRUPT, "but its contents take"));
  for (const int change : {1, -1}) {
    Buffer miscounted = good_;
    miscounted[4] += change;
    EXPECT_THAT(Verifying(miscounted), FailsWith(KILN_ERROR_CORRUPT, " blocks"));
  }
  frame_.blocks.push_back(frame_.blocks.back());
  Buffer repeated = frame_.Write();
  --repeated[4];
  EXPECT_THAT(Verifying(repeated), FailsWith(KILN_ERROR_CORRUPT, "repeated"));
}

TEST_F(PyrowaveVerifier, AdvisesOnWhatUpstreamsFramesDo) {
  frame_.blocks = {{0, 64, {model::Block8{}}}};
  Buffer bytes = frame_.Write();
  bytes.back() = 0xFF;
  stream_.color.range = KILN_RANGE_FULL;
  EXPECT_THAT(
      Verify(context_, stream_, bytes),
      ElementsAre(HasSubstr("unused bits"), HasSubstr("coarsest level"), HasSubstr("colour bits")));
}

}  // namespace
}  // namespace kiln::test
