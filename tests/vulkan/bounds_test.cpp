// Hostile frames on a device without robust buffer access, with every access checked by the
// validation layer.

#include <random>

#include "pyrowave/random_frame.hpp"
#include "support/backends.hpp"
#include "vulkan/driver.hpp"

namespace kiln::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

// The most that the driver says a kernel can see. The largest frame fills that to the last byte.
constexpr uint32_t kRange = 128 << 10;
constexpr size_t kPaddingBytes = 256;
constexpr size_t kHeaderWords = 2;
constexpr size_t kTableWords = 12;
constexpr size_t kSignWords = 32;

void Resize(Buffer& block, size_t words) {
  block.resize(4 * words);
  block[2] = words & 0xFF;
  block[3] = (block[3] & 0xF0) | words >> 8;
}

void Append(Buffer& to, const Buffer& bytes) { to.insert(to.end(), bytes.begin(), bytes.end()); }

// With the most planes that the format has, and a sign for every value.
model::Block32 FullestBlock(int index) {
  model::Block8 part{.base_planes = 15, .scale_code = 15};
  part.extra_planes.fill(3);
  part.values.fill(1 - (1 << 18));
  model::Block32 block{index};
  block.parts.fill(part);
  return block;
}

// A header, blocks that a decoder skips, and then `blocks`.
Buffer FrameOfSize(model::Shape shape, size_t size, const Buffer& blocks) {
  const model::WaveletFrame empty{shape};
  Buffer frame = empty.Write();
  Buffer skipped = empty.WriteBlock({.index = 0xFFFFFF});
  while (const size_t words = (size - frame.size() - blocks.size()) / 4) {
    Resize(skipped, words < 4000 ? words : 2000);
    Append(frame, skipped);
  }
  Append(frame, blocks);
  return frame;
}

// The fullest block, cut where kernels are most likely to read on.
Buffer LastBlock(model::Shape shape, int index, std::mt19937& random) {
  Buffer block = model::WaveletFrame{shape}.WriteBlock(FullestBlock(index));
  const size_t words = block.size() / 4;
  const size_t cuts[] = {kHeaderWords,
                         kHeaderWords + kTableWords,
                         words - kSignWords - 1,
                         words - kSignWords,
                         words,
                         kHeaderWords + random() % (words - kHeaderWords)};
  Resize(block, cuts[random() % std::size(cuts)]);
  return block;
}

// Damage that leaves the chain of sizes whole, so that the blocks reach the kernels.
Buffer Damaged(Buffer block, std::mt19937& random) {
  if (random() % 4 == 0) Resize(block, kHeaderWords + random() % (block.size() / 4 - 1));
  for (uint32_t changes = random() % 6; changes > 0; --changes) {
    const size_t reach = random() % 2 == 0 ? 4 * (kHeaderWords + kTableWords) : block.size();
    const size_t at = random() % std::min(reach, block.size());
    if (at != 2 && at != 3) block[at] = random() % 2 == 0 ? 0xFF : random() & 0xFF;
  }
  return block;
}

class VulkanBounds : public testing::Test {
 protected:
  VulkanBounds() {
    driver_.ChangeProperties([](auto& gpu) { gpu.limits.maxStorageBufferRange = kRange; });
  }

  static size_t LargestFrameSize(Decoder& decoder, model::Shape shape, Image& image) {
    for (size_t size = kRange;; size -= 4) {
      const Buffer frame = FrameOfSize(shape, size, {});
      if (kiln_decode(decoder.get(), frame.data(), size, &image) != KILN_ERROR_OVER_LIMIT)
        return size;
    }
  }

  void DecodeHostileFrames(const Context& context, model::Shape shape, kiln_pixel_format format) {
    Decoder decoder(context, StreamOf(shape, 8));
    Image image(format, shape.width, shape.height);
    const size_t size = LargestFrameSize(decoder, shape, image);
    const model::WaveletFrame sound = RandomFrame(shape, 0);
    std::vector<Buffer> sound_blocks;
    sound_blocks.reserve(sound.blocks.size());
    for (const model::Block32& block : sound.blocks)
      sound_blocks.push_back(sound.WriteBlock(block));

    for (int i = 0; i < 80; ++i) {
      const auto last = static_cast<int>(random_() % model::BlockCount(shape));
      Buffer blocks;
      for (size_t b = 0; b < sound_blocks.size(); ++b) {
        if (sound.blocks[b].index != last) Append(blocks, Damaged(sound_blocks[b], random_));
      }
      const Buffer last_block = LastBlock(shape, last, random_);
      Append(blocks, i % 4 == 3 ? Damaged(last_block, random_) : last_block);
      const Buffer frame = FrameOfSize(shape, size, blocks);
      EXPECT_EQ(kiln_decode(decoder.get(), frame.data(), size, &image), KILN_ERROR_DAMAGED);
      ASSERT_THAT(client_.reports(), IsEmpty()) << "frame " << i << " of format " << format;
    }
  }

  Client client_{Client::Checks::kBufferBounds};
  Driver driver_{client_};
  std::mt19937 random_{1};
};

// Formats that are not planar read the frame alike, and take the layer a minute to compile.
TEST_F(VulkanBounds, HostileFramesThatFillTheBufferAreDecodedInsideIt) {
  const Context context = driver_.MakeContext();
  DecodeHostileFrames(context, {128, 96, false}, KILN_FORMAT_YUV420P);
  DecodeHostileFrames(context, {130, 74, false}, Planar(KILN_CHROMA_420, 10));
  DecodeHostileFrames(context, {2, 2, false}, KILN_FORMAT_YUV420P);
  DecodeHostileFrames(context, {131, 73, true}, KILN_FORMAT_YUV444P);
}

// Shows that the test above can fail: hiding the frame's padding from the kernels is noticed.
TEST_F(VulkanBounds, AReadPastTheBufferWouldBeReported) {
  KILN_REPLACE(driver_, vkCreateBuffer, [](auto device, auto* info, auto... rest) {
    VkBufferCreateInfo shorter = *info;
    if (info->size == kRange) shorter.size -= kPaddingBytes;
    return vkCreateBuffer(device, &shorter, rest...);
  });
  KILN_REPLACE(driver_, vkGetBufferMemoryRequirements, [](auto device, auto buffer, auto* needs) {
    vkGetBufferMemoryRequirements(device, buffer, needs);
    needs->size += kPaddingBytes;  // The CPU still writes it.
  });
  const model::Shape shape{128, 128, false};
  Decoder decoder(driver_.MakeContext(), StreamOf(shape, 8));
  Image image(KILN_FORMAT_YUV420P, shape.width, shape.height);
  const size_t size = LargestFrameSize(decoder, shape, image);
  ASSERT_THAT(client_.reports(), IsEmpty());

  Buffer block = model::WaveletFrame{shape}.WriteBlock(FullestBlock(model::BlockCount(shape) - 1));
  Resize(block, block.size() / 4 - kSignWords);
  EXPECT_TRUE(decoder.DecodeDespiteDamage(FrameOfSize(shape, size, block), image).has_value());
  EXPECT_THAT(client_.reports(), Contains(HasSubstr("out of bounds")));
}

}  // namespace
}  // namespace kiln::test
