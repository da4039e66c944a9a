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

TEST(VulkanProresBounds, HostileFramesAreDecodedInsideTheBuffersAndSpoilTheSameSlicesAsOnTheCpu) {
  Client client(Client::Checks::kBufferBounds);
  const Context context = client.MakeContext(/*takes_all_prores=*/true);
  uint32_t seed = 0;
  // One format for each way in which kernels lay out a row.
  for (const auto& [format, reduction] : {std::pair{Planar(KILN_CHROMA_444, 12, true), 1},
                                          {Planar(KILN_CHROMA_422, 10, true), 4},
                                          {KILN_FORMAT_NV12, 1},
                                          {KILN_FORMAT_V210, 1},
                                          {KILN_FORMAT(KILN_LAYOUT_RGB, 8), 4},
                                          {KILN_FORMAT_RGBA16, 1}}) {
    Decoder on_gpu(context, ProresStream(kWidth, kHeight));
    Decoder on_cpu(Context(), ProresStream(kWidth, kHeight));
    Image image(format, (kWidth + reduction - 1) / reduction,
                (kHeight + reduction - 1) / reduction);
    for (int i = 0; i < 12; ++i) {
      // Of allocated memory the kernels see only as much as the frame has.
      const Buffer frame = HostileFrame(++seed);
      void* memory = nullptr;
      Check(kiln_memory_allocate(context.get(), frame.size(), &memory));
      const std::span exact(static_cast<uint8_t*>(memory), frame.size());
      std::ranges::copy(frame, exact.begin());
      EXPECT_EQ(on_gpu.DecodeDespiteDamage(exact, image), on_cpu.DecodeDespiteDamage(frame, image))
          << seed;
      kiln_memory_release(context.get(), memory);
      ASSERT_THAT(client.reports(), testing::IsEmpty()) << seed;
    }
  }
}

}  // namespace
}  // namespace kiln::test
