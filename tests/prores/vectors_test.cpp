// Apple's streams on Vulkan, beside the CPU. The tool's tests compare the CPU with FFmpeg.

#include <algorithm>
#include <string_view>

#include "support/backends.hpp"
#include "support/coding.hpp"
#include "support/files.hpp"

namespace kiln::test {
namespace {

// Each runs to the file's end. They are found by their signature, which follows their size.
std::vector<Buffer> FramesIn(const Buffer& file) {
  constexpr std::string_view kSignature = "icpf";
  std::vector<Buffer> frames;
  for (auto at = file.begin() + 4;; ++at) {
    at = std::search(at, file.end(), kSignature.begin(), kSignature.end());
    if (at == file.end()) return frames;
    frames.emplace_back(at - 4, file.end());
  }
}

TEST(ProresVectorsOnVulkan, AreWithinOneCodeOfTheCpuWithExactAlpha) {
  KILN_REQUIRE_VECTORS();
  const Context gpu = ContextFor(kVulkan);
  const Context cpu;
  for (const auto& file : std::filesystem::directory_iterator(Vectors() / "prores")) {
    // Its frames are compressed.
    if (file.path().extension() == ".mkv") continue;
    const std::vector<Buffer> frames = FramesIn(ReadFile(file.path()));
    ASSERT_FALSE(frames.empty()) << file.path();
    const kiln_stream_info stream = Probe(KILN_CODEC_PRORES, frames[0]);
    const kiln_pixel_format format = Decoder(cpu, stream).Describe(frames[0]).format;
    for (const Buffer& frame : frames) {
      const Image expected = Decode(cpu, stream, frame, format);
      const Image actual = Decode(gpu, stream, frame, format);
      const size_t size = actual.bytes().size();
      const size_t alpha = actual.has_alpha() ? actual.planes[3].size : 0;
      EXPECT_LE(LargestDifference16(actual.bytes().data(), expected.bytes().data(), size), 1)
          << file.path();
      EXPECT_TRUE(std::ranges::equal(std::span(actual.bytes()).last(alpha),
                                     std::span(expected.bytes()).last(alpha)))
          << file.path();
    }
  }
}

}  // namespace
}  // namespace kiln::test
