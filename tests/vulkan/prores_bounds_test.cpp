// Hostile ProRes frames on a device without robust buffer access, with every access checked by the
// validation layer.

#include <random>

#include "prores/random_frame.hpp"
#include "support/backends.hpp"
#include "vulkan/client.hpp"

namespace kiln::test {
namespace {

constexpr int kWidth = 147;
constexpr int kHeight = 35;

model::Bits HostileString(model::Bits sound, std::mt19937& random) {
  const size_t bits = 8 * (random() % 12'000 >> random() % 12);
  switch (random() % 6) {
    case 0:
      return model::Bits(bits, '1');
    case 1:
      return sound + model::Bits(bits, '0') + "1";
    case 2:
      return sound.substr(0, bits % (sound.size() + 1));
    case 3:
      // Long codewords, whose runs add up to far more than a list has.
      for (size_t i = 0; i < bits; ++i) sound += random() % 14 == 0 ? '1' : '0';
      return sound;
    case 4:
      if (!sound.empty()) sound[random() % sound.size()] ^= 1;
      return sound;
    default:
      return model::Bits(bits, '0');
  }
}

// Its slices' headers are sound, so that the strings reach the kernels.
Buffer HostileFrame(uint32_t seed) {
  std::mt19937 random(seed);
  model::ProresFrame frame =
      WithRandomSlices({kWidth, kHeight, seed % 2 == 0, static_cast<int>(seed % 3),
                        static_cast<int>(seed % 5 % 3 * 8)},
                       seed % 4 == 0 ? 2 : 8, seed);
  for (model::ProresPicture& picture : frame.pictures) {
    for (model::ProresSlice& slice : picture.slices) {
      if (&slice != &picture.slices.back() && random() % 2 == 0) continue;
      model::Bits& string = slice.strings[random() % (frame.alpha_depth != 0 ? 4 : 3)];
      string = HostileString(string, random);
    }
  }
  return frame.Write();
}

class VulkanProresBounds : public testing::Test {
 protected:
  void DecodeHostileFrames(int count, Image image, std::optional<kiln_rectangle> crop = {}) {
    Decoder on_gpu(context_, ProresStream(kWidth, kHeight));
    Decoder on_cpu(Context(), ProresStream(kWidth, kHeight));
    on_gpu.SetCrop(crop);
    on_cpu.SetCrop(crop);
    for (int i = 0; i < count; ++i) {
      // Of allocated memory the kernels see only as much as the frame has.
      const Buffer frame = HostileFrame(++seed_);
      void* memory = nullptr;
      Check(kiln_memory_allocate(context_.get(), frame.size(), &memory));
      const std::span exact(static_cast<uint8_t*>(memory), frame.size());
      std::ranges::copy(frame, exact.begin());
      EXPECT_EQ(on_gpu.DecodeDespiteDamage(exact, image), on_cpu.DecodeDespiteDamage(frame, image))
          << seed_;
      kiln_memory_release(context_.get(), memory);
      ASSERT_THAT(client_.reports(), testing::IsEmpty()) << Describe(image.format).name << seed_;
    }
  }

  Client client_{Client::Checks::kBufferBounds};
  Context context_ = client_.MakeContext(/*takes_all_prores=*/true);
  uint32_t seed_ = 0;
};

TEST_F(VulkanProresBounds, HostileFramesAreDecodedInsideTheBuffersAndSpoilTheSameSlicesAsOnTheCpu) {
  for (const auto& [format, reduction] : {std::pair{Planar(KILN_CHROMA_444, 12, true), 1},
                                          {Planar(KILN_CHROMA_422, 10, true), 4},
                                          {KILN_FORMAT_V210, 1},
                                          {KILN_FORMAT(KILN_LAYOUT_RGB, 8), 4}}) {
    DecodeHostileFrames(
        12, {format, (kWidth + reduction - 1) / reduction, (kHeight + reduction - 1) / reduction});
  }
}

// Depths that share the size of their samples share their kernels too.
TEST_F(VulkanProresBounds, HostileFramesStayInsideEveryLayoutAtEverySizeOfSample) {
  for (const kiln_pixel_format format : PixelFormats()) {
    const kiln_format_info info = Describe(format);
    if (info.bit_depth % 8 == 0 || info.next >> 8 != format >> 8)
      DecodeHostileFrames(1, {format, kWidth, kHeight});
  }
}

TEST_F(VulkanProresBounds, HostileFramesAreScaledInsideTheBuffers) {
  DecodeHostileFrames(4, {KILN_FORMAT_RGBA, 7, 5}, {{0, 0, kWidth, kHeight}});
  DecodeHostileFrames(4, {KILN_FORMAT_YUV420P, kWidth + 131, 3}, {{3, 0, kWidth - 3, kHeight}});
}

}  // namespace
}  // namespace kiln::test
