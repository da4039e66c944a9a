// Streams that the first release's encoders wrote, each of two frames, beside their samples. Every
// later version must read them, so they are never made anew.

#include "support/backends.hpp"
#include "support/coding.hpp"
#include "support/files.hpp"

namespace kiln::test {
namespace {

const std::filesystem::path kFolder = std::filesystem::path(KILN_SOURCE_DIR) / "tests" / "golden";

// Returns the last picture.
Image ExpectSamples(const Context& context, const std::string& name, const kiln_stream_info& stream,
                    const std::vector<Buffer>& frames) {
  const kiln_pixel_format format =
      Planar(stream.chroma, static_cast<int>(stream.bit_depth), stream.alpha_depth != 0);
  Image expected(format, static_cast<int>(stream.width), static_cast<int>(stream.height));
  const Buffer samples = ReadFile(kFolder / (name + ".yuv"));
  const size_t size = expected.bytes().size();
  EXPECT_EQ(frames.size(), 2) << name;
  EXPECT_EQ(samples.size(), 2 * size) << name;
  for (size_t i = 0; i < std::min(frames.size(), samples.size() / size); ++i) {
    std::copy_n(&samples[i * size], size, expected.bytes().begin());
    const Image decoded = Decode(context, stream, frames[i], format);
    EXPECT_TRUE(Matches(decoded, expected.Codes(), 1)) << name;
    if (decoded.has_alpha()) {
      EXPECT_EQ(decoded.Get(3).values, expected.Get(3).values) << name;
    }
    EXPECT_NO_THROW(Verify(context, stream, frames[i])) << name;
  }
  return Decode(context, stream, frames.back());
}

using GoldenPyrowave = BackendTest;
KILN_TEST_ON(AllBackends(), GoldenPyrowave);

TEST_P(GoldenPyrowave, StillDecodes) {
  for (const auto& [name, matrix] :
       {std::pair{"pyrowave-420", KILN_MATRIX_BT709}, {"pyrowave-444-10", KILN_MATRIX_BT2020}}) {
    const Pwv1File file(kFolder / (std::string(name) + ".pwv1"));
    EXPECT_EQ(file.stream.rate_numerator, 25 * file.stream.rate_denominator);
    EXPECT_EQ(ExpectSamples(context_, name, file.stream, file.frames).color.matrix, matrix);
  }
}

using GoldenProres = BackendTest;
KILN_TEST_ON(InstructionSets(), GoldenProres);

TEST_P(GoldenProres, StillDecodes) {
  for (const auto& [name, field_order] : {std::pair{"prores-hq", KILN_PROGRESSIVE},
                                          {"prores-proxy-fields", KILN_BOTTOM_FIELD_FIRST},
                                          {"prores-4444-alpha", KILN_PROGRESSIVE}}) {
    const Buffer file = ReadFile(kFolder / (std::string(name) + ".icpf"));
    const auto second = file.begin() + (file[2] << 8 | file[3]);
    const Image last = ExpectSamples(context_, name, Probe(KILN_CODEC_PRORES, file),
                                     {{file.begin(), second}, {second, file.end()}});
    EXPECT_EQ(last.field_order, field_order);
  }
}

}  // namespace
}  // namespace kiln::test
