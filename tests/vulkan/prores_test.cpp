// ProRes with pictures that stay on a client's own device.

#include "prores/random_frame.hpp"
#include "support/backends.hpp"
#include "vulkan/driver.hpp"

namespace kiln::test {
namespace {

using testing::Each;
using testing::HasSubstr;

constexpr int kWidth = 147;
constexpr int kHeight = 38;
constexpr kiln_pixel_format kYuva444p12 = Planar(KILN_CHROMA_444, 12, true);

model::ProresFrame ModelOf(uint32_t seed, bool is_444 = false) {
  return WithRandomSlices({kWidth, kHeight, is_444, static_cast<int>(seed % 3), is_444 ? 16 : 0}, 8,
                          seed);
}

Buffer FrameOf(uint32_t seed, bool is_444 = false) { return ModelOf(seed, is_444).Write(); }

class VulkanProres : public testing::Test {
 protected:
  void DecodeInto(kiln_vulkan_picture& picture, std::span<const uint8_t> frame,
                  const kiln_vulkan_work* work = nullptr) {
    Check(kiln_vulkan_decode(decoder_.get(), frame.data(), frame.size(), &picture, work));
  }

  Image InMemory(const Buffer& frame, kiln_pixel_format format, int reduction = 1) {
    Image image(format, (kWidth + reduction - 1) / reduction,
                (kHeight + reduction - 1) / reduction);
    Decoder(demanded_, stream_).Decode(frame, image);
    return image;
  }

  static Buffer Finish(Encoder& encoder) {
    Buffer frame(encoder.Describe().max_frame_size);
    size_t size = 0;
    Check(kiln_vulkan_encode_finish(encoder.get(), frame.data(), frame.size(), &size));
    frame.resize(size);
    return frame;
  }

  Buffer EncodeFrom(const kiln_vulkan_picture& picture, const kiln_stream_info& stream) {
    Encoder encoder(context_, stream);
    Check(kiln_vulkan_encode(encoder.get(), &picture, nullptr, nullptr));
    return Finish(encoder);
  }

  // `read` gives the picture's bytes.
  template <class Read>
  void ExpectAsMemory(kiln_vulkan_picture& picture, uint32_t seed, bool is_444, Read read) {
    const Buffer frame = FrameOf(seed, is_444);
    const Image expected = InMemory(frame, picture.format);
    DecodeInto(picture, frame);
    EXPECT_EQ(read(), expected.bytes());
    EXPECT_EQ(picture.field_order, expected.field_order);
    const kiln_stream_info stream =
        ProresStream(kWidth, kHeight, KILN_PROFILE_UNKNOWN, is_444 ? 16 : 0);
    EXPECT_EQ(EncodeFrom(picture, stream), Encode(demanded_, stream, expected));
  }

  Client client_;
  Context context_ = client_.MakeContext();
  Context demanded_ = client_.MakeContext(/*takes_all_prores=*/true);
  kiln_stream_info stream_ = ProresStream(kWidth, kHeight);
  Decoder decoder_{context_, stream_};
};

TEST_F(VulkanProres, ImagesGiveTheSameSamplesAndBytesAsMemory) {
  struct Case {
    kiln_pixel_format format;
    bool is_444;
    std::vector<VkFormat> images;
  };
  uint32_t seed = 0;
  for (const auto& [format, is_444, images] :
       {Case{KILN_FORMAT_YUV422P10, false, std::vector(3, VK_FORMAT_R16_UNORM)},
        {kYuva444p12, true, std::vector(4, VK_FORMAT_R16_UNORM)},
        {KILN_FORMAT_P210, false, {VK_FORMAT_R16_UNORM, VK_FORMAT_R16G16_UNORM}},
        {KILN_FORMAT_NV12, false, {VK_FORMAT_R8_UNORM, VK_FORMAT_R8G8_UNORM}},
        {KILN_FORMAT_RGBA, false, {VK_FORMAT_R8G8B8A8_UNORM}},
        {KILN_FORMAT_RGB10A2, true, {VK_FORMAT_A2B10G10R10_UNORM_PACK32}},
        {KILN_FORMAT_GRAY, false, {VK_FORMAT_R8_UNORM}},
        {KILN_FORMAT_RGBA_FLOAT, true, {VK_FORMAT_R32G32B32A32_SFLOAT}},
        {KILN_FORMAT_RGBA16, true, {VK_FORMAT_R16G16B16A16_UNORM}}}) {
    SCOPED_TRACE(Describe(format).name);
    const Image shape(format, kWidth, kHeight);
    std::vector pictures{client_.MakePicture(shape, images)};
    if (client_.Supports(images[0], VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT))
      pictures.push_back(client_.MakeViewedPicture(shape, images));
    for (kiln_vulkan_picture& picture : pictures)
      ExpectAsMemory(picture, ++seed, is_444, [&] { return client_.Read(picture).bytes(); });
  }
}

TEST_F(VulkanProres, BothCodecsScaleImagesAsTheyDoMemory) {
  constexpr kiln_rectangle kCrop{3, 2, kWidth - 9, kHeight - 4};
  Image source = MakeImage(KILN_FORMAT_RGBA, kWidth, kHeight);
  source.crop = kCrop;
  const Image shape(KILN_FORMAT_RGBA, 50, 22);
  const std::vector formats{VK_FORMAT_R8G8B8A8_UNORM};
  for (const kiln_stream_info& stream :
       {ProresStream(40, 24, KILN_PROFILE_4444, 8), PyrowaveStream(40, 24)}) {
    const Buffer frame = Encode(demanded_, stream, source, 4000);
    for (kiln_vulkan_picture picture :
         {client_.MakePicture(source, formats), client_.MakeViewedPicture(source, formats)}) {
      client_.Write(source, picture);
      picture.crop = kCrop;
      Encoder encoder(context_, stream);
      const auto options = Sized<kiln_frame_options>({.budget = 4000});
      Check(kiln_vulkan_encode(encoder.get(), &picture, &options, nullptr));
      EXPECT_EQ(Finish(encoder), frame);
    }

    Decoder decoder(demanded_, stream);
    decoder.SetCrop({{1, 1, 30, 20}});
    Image expected(shape.format, 50, 22);
    decoder.Decode(frame, expected);
    for (kiln_vulkan_picture picture :
         {client_.MakePicture(shape, formats), client_.MakeViewedPicture(shape, formats)}) {
      Check(kiln_vulkan_decode(decoder.get(), frame.data(), frame.size(), &picture, nullptr));
      EXPECT_EQ(client_.Read(picture).bytes(), expected.bytes());
    }
  }
}

TEST_F(VulkanProres, ABufferGivesTheSameSamplesAndBytesAsMemory) {
  constexpr size_t kOffset = 7;
  for (const kiln_pixel_format format : {KILN_FORMAT_YUV422P10, KILN_FORMAT(KILN_LAYOUT_RGB, 8)}) {
    const size_t size = Image(format, kWidth, kHeight).bytes().size();
    auto picture = Sized<kiln_vulkan_picture>({.format = format,
                                               .width = kWidth,
                                               .height = kHeight,
                                               .buffer_offset = kOffset,
                                               .buffer_size = size});
    const std::span<uint8_t> bytes = client_.MakeBuffer(kOffset + size, picture.buffer);
    ExpectAsMemory(picture, 1, false, [&] { return Buffer(bytes.begin() + kOffset, bytes.end()); });
    --picture.buffer_size;
    EXPECT_THAT([&] { DecodeInto(picture, FrameOf(1)); },
                FailsWith(KILN_ERROR_BUFFER_TOO_SMALL, std::to_string(size)));
  }
}

TEST_F(VulkanProres, HalfFloatsRunFromZeroToOne) {
  const Buffer frame = FrameOf(1, true);
  const Image codes = InMemory(frame, KILN_FORMAT_RGBA16);
  const Image shape(KILN_FORMAT_RGBA_HALF, kWidth, kHeight);
  const std::vector formats{VK_FORMAT_R16G16B16A16_SFLOAT};
  for (kiln_vulkan_picture picture :
       {client_.MakePicture(shape, formats), client_.MakeViewedPicture(shape, formats)}) {
    DecodeInto(picture, frame);
    const Image halves = client_.Read(picture);
    const kiln_stream_info stream = ProresStream(kWidth, kHeight, KILN_PROFILE_4444, 16);
    const model::Plane coded_alpha =
        Decode(Context(), stream, EncodeFrom(picture, stream), Planar(KILN_CHROMA_444, 16, true))
            .Get(3);
    for (int c = 0; c < 4; ++c) {
      const model::Plane expected = codes.Get(c);
      const model::Plane actual = halves.Get(c);
      for (size_t i = 0; i < expected.values.size(); ++i) {
        const double code = 65535 * ValueOfHalf(actual.values[i]);
        // A half has 11 significant bits, and some GPUs round it down.
        ASSERT_NEAR(code, expected.values[i], expected.values[i] / 1024 + 0.01);
        ASSERT_TRUE(c != 3 || std::abs(coded_alpha.values[i] - code) < 0.51);
      }
    }
  }
}

TEST_F(VulkanProres, ImagesTakeReducedSizesAndSpoiledSlices) {
  model::ProresFrame spoiled = ModelOf(1, true);
  spoiled.pictures[1].slices[0].strings[2] += model::Bits(9000, '1');
  spoiled.pictures[0].slices[3].quant_index = 0;
  const Buffer frame = spoiled.Write();
  for (const int reduction : {1, 2}) {
    Image expected = InMemory(FrameOf(1), kYuva444p12, reduction);
    const auto damage = Decoder(Context(), stream_).DecodeDespiteDamage(frame, expected);
    kiln_vulkan_picture picture =
        client_.MakeViewedPicture(expected, std::vector(4, VK_FORMAT_R16_UNORM));
    EXPECT_THAT([&] { DecodeInto(picture, frame); }, FailsWith(KILN_ERROR_DAMAGED, damage.value()));
    EXPECT_LE(LargestDifference16(client_.Read(picture).bytes().data(), expected.bytes().data(),
                                  expected.bytes().size()),
              1);
  }
}

TEST_F(VulkanProres, FramesInFlightAreCopiedUnlessTheyAreKept) {
  constexpr size_t kRoom = 100'000;
  void* memory = nullptr;
  Check(kiln_memory_allocate(context_.get(), KILN_VULKAN_FRAMES_IN_FLIGHT * kRoom, &memory));
  const kiln_vulkan_semaphore gate{client_.MakeSemaphore(VK_SEMAPHORE_TYPE_TIMELINE), 1};
  std::vector<kiln_vulkan_picture> pictures;
  for (uint32_t i = 0; i < KILN_VULKAN_FRAMES_IN_FLIGHT; ++i) {
    const Buffer frame = FrameOf(i);
    const std::span borrowed(static_cast<uint8_t*>(memory) + i * (kRoom - 1), frame.size());
    std::ranges::copy(frame, borrowed.begin());
    pictures.push_back(client_.MakeViewedPicture(Image(KILN_FORMAT_YUV422P10, kWidth, kHeight),
                                                 std::vector(3, VK_FORMAT_R16_UNORM)));
    const auto work = Sized<kiln_vulkan_work>(
        {.wait_count = 1, .waits = &gate, .keeps_frame = i % 2, .is_independent = 1});
    DecodeInto(pictures.back(), borrowed, &work);
    if (work.keeps_frame == 0) std::ranges::fill(borrowed, 0);
  }
  client_.Signal(gate.semaphore, 1);
  Check(kiln_vulkan_decode_finish(decoder_.get()));
  for (uint32_t i = 0; i < pictures.size(); ++i)
    EXPECT_EQ(client_.Read(pictures[i]).bytes(),
              InMemory(FrameOf(i), KILN_FORMAT_YUV422P10).bytes());
}

// Lavapipe has one queue, so here it stands in for the others too.
TEST_F(VulkanProres, OnlyIndependentFramesTakeTurnsAtTheSideQueues) {
  Driver driver(client_);
  std::array<char, 2> names{};
  const std::array sides{reinterpret_cast<VkQueue>(names.data()),
                         reinterpret_cast<VkQueue>(&names[1])};
  driver.handles().side_queue_count = sides.size();
  driver.handles().side_queues = sides.data();
  std::vector<VkQueue> used;
  VkQueue main = client_.handles().queue;
  KILN_REPLACE(driver, vkQueueSubmit, [&](VkQueue queue, auto... rest) {
    used.push_back(queue);
    return vkQueueSubmit(main, rest...);
  });
  Decoder decoder(driver.MakeContext(), stream_);
  const Buffer frame = FrameOf(0);
  for (const uint32_t is_independent : {1, 0, 1, 1}) {
    kiln_vulkan_picture picture =
        client_.MakePicture(Image(KILN_FORMAT_RGBA, kWidth, kHeight), {VK_FORMAT_R8G8B8A8_UNORM});
    const auto work = Sized<kiln_vulkan_work>({.is_independent = is_independent});
    Check(kiln_vulkan_decode(decoder.get(), frame.data(), frame.size(), &picture, &work));
  }
  Check(kiln_vulkan_decode_finish(decoder.get()));
  EXPECT_THAT(used, testing::ElementsAre(sides[0], main, sides[1], sides[0]));
}

TEST_F(VulkanProres, DamageInFlightIsReportedOnceAtTheFinish) {
  model::ProresFrame spoiled = ModelOf(0);
  spoiled.pictures[0].slices[3].strings[0].resize(8);
  kiln_vulkan_picture picture =
      client_.MakePicture(Image(KILN_FORMAT_RGBA, kWidth, kHeight), {VK_FORMAT_R8G8B8A8_UNORM});
  const auto work = Sized<kiln_vulkan_work>();
  DecodeInto(picture, spoiled.Write(), &work);
  for (int i = 0; i < KILN_VULKAN_FRAMES_IN_FLIGHT; ++i) DecodeInto(picture, FrameOf(i), &work);
  EXPECT_EQ(kiln_vulkan_decode_finish(decoder_.get()), KILN_ERROR_DAMAGED);
  EXPECT_THAT(kiln_last_error(), HasSubstr("slice 3 of a frame in flight"));
  EXPECT_EQ(kiln_vulkan_decode_finish(decoder_.get()), KILN_OK);
}

TEST_F(VulkanProres, SeveralEncodesAreInFlight) {
  Encoder encoder(context_, stream_);
  std::vector<Image> sources;
  kiln_vulkan_picture picture{};
  for (uint32_t i = 0; i < KILN_VULKAN_FRAMES_IN_FLIGHT; ++i) {
    sources.push_back(InMemory(FrameOf(i), KILN_FORMAT_YUV422P10));
    picture = client_.MakePicture(sources.back(), std::vector(3, VK_FORMAT_R16_UNORM));
    picture.field_order = sources.back().field_order;
    client_.Write(sources.back(), picture);
    Check(kiln_vulkan_encode(encoder.get(), &picture, nullptr, nullptr));
  }
  EXPECT_EQ(kiln_vulkan_encode(encoder.get(), &picture, nullptr, nullptr), KILN_ERROR_OVER_LIMIT);
  for (const Image& source : sources)
    EXPECT_EQ(Finish(encoder), Encode(demanded_, stream_, source));
  EXPECT_THAT([&] { Finish(encoder); },
              FailsWith(KILN_ERROR_INVALID_ARGUMENT, "no frame is in flight"));
}

TEST_F(VulkanProres, A4kFrameInFlightTakesUnder100MiB) {
  const kiln_stream_info stream = ProresStream(3840, 2160, KILN_PROFILE_4444_XQ, 16);
  const Image grey(KILN_FORMAT_NV12, 3840, 2160);
  Encoder encoder(Context(), stream);
  Buffer frame = Encode(encoder, grey);
  frame.resize(encoder.Describe().default_budget);

  Driver driver(client_);
  uint64_t allocated = 0;
  KILN_REPLACE(driver, vkAllocateMemory, [&](auto device, auto* info, auto... rest) {
    allocated += info->allocationSize;
    return vkAllocateMemory(device, info, rest...);
  });
  // The work is only counted.
  KILN_REPLACE(driver, vkCmdDispatch, [](auto... /*arguments*/) {});
  kiln_vulkan_picture picture =
      client_.MakeViewedPicture({.format = KILN_FORMAT_RGBA16, .width = 3840, .height = 2160},
                                {VK_FORMAT_R16G16B16A16_UNORM});
  Check(kiln_vulkan_decode(Decoder(driver.MakeContext(), stream).get(), frame.data(), frame.size(),
                           &picture, nullptr));
  EXPECT_THAT(allocated >> 20, testing::AllOf(testing::Gt(0), testing::Lt(100)));
  RecordProperty("MiB", static_cast<int>(allocated >> 20));
}

TEST_F(VulkanProres, MemoryStaysOnTheCpuUnlessTheGpuIsDemanded) {
  const Buffer frame = FrameOf(0);
  const Image on_cpu = Decode(Context(), stream_, frame, KILN_FORMAT_RGBA16);
  EXPECT_EQ(Decode(context_, stream_, frame, KILN_FORMAT_RGBA16).bytes(), on_cpu.bytes());
  EXPECT_EQ(Encode(context_, stream_, on_cpu), Encode(Context(), stream_, on_cpu));
  EXPECT_EQ(client_.library_locks(), 0);
  const auto backends = [&](const Context& context) {
    return std::array{Decoder(context, stream_).Describe().backend,
                      Encoder(context, stream_).Describe().backend};
  };
  EXPECT_THAT(backends(context_), Each(KILN_BACKEND_CPU));
  EXPECT_THAT(backends(demanded_), Each(KILN_BACKEND_VULKAN));
  EXPECT_THAT(backends(ContextFor(kVulkan)), Each(KILN_BACKEND_VULKAN));
  EXPECT_EQ(Encoder(context_, stream_, {.effort = KILN_EFFORT_BEST}).Describe().backend,
            KILN_BACKEND_CPU);
}

}  // namespace
}  // namespace kiln::test
