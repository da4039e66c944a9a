// Pictures that stay on a client's own device.

#include <unistd.h>

#include "support/backends.hpp"
#include "support/coding.hpp"
#include "vulkan/client.hpp"

namespace kiln::test {
namespace {

constexpr size_t kBudget = 6000;
constexpr uint64_t kLongWait = 60'000;
const auto kOptions = Sized<kiln_frame_options>({.budget = kBudget, .has_sequence = 1});

Buffer Finish(Encoder& encoder) {
  Buffer frame(kBudget);
  size_t size = 0;
  Check(kiln_vulkan_encode_finish(encoder.get(), frame.data(), frame.size(), &size));
  frame.resize(size);
  return frame;
}

kiln_vulkan_work Between(const kiln_vulkan_semaphore* wait, const kiln_vulkan_semaphore* signal) {
  return Sized<kiln_vulkan_work>({.wait_count = wait != nullptr ? 1U : 0U,
                                  .signal_count = signal != nullptr ? 1U : 0U,
                                  .waits = wait,
                                  .signals = signal});
}

class VulkanImages : public testing::Test {
 protected:
  static Image Scene(uint32_t seed) {
    return MakeImage(KILN_FORMAT_RGBA, 130, 74, Content::kScene, seed);
  }
  Buffer FrameOf(uint32_t seed) { return Encode(context_, stream_, Scene(seed), kBudget); }
  Buffer PixelsOf(const Buffer& frame) {
    return Decode(context_, stream_, frame, KILN_FORMAT_RGBA).bytes();
  }
  kiln_vulkan_picture Blank() { return client_.MakePicture(Scene(0), {VK_FORMAT_R8G8B8A8_UNORM}); }

  kiln_vulkan_picture Filled(uint32_t seed) {
    kiln_vulkan_picture picture = Blank();
    client_.Write(Scene(seed), picture);
    return picture;
  }

  void DecodeInto(kiln_vulkan_picture& picture, const Buffer& frame,
                  const kiln_vulkan_work* work = nullptr) {
    Check(kiln_vulkan_decode(decoder_.get(), frame.data(), frame.size(), &picture, work));
  }

  void ExpectAsMemory(const Image& source, kiln_vulkan_picture picture) {
    const kiln_stream_info stream =
        PyrowaveStream(130, 74, source.coding().is_rgb ? KILN_CHROMA_420 : source.coding().chroma,
                       source.coding().depth);
    client_.Write(source, picture);
    for (kiln_vulkan_image& image : picture.images)
      image.final_layout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;

    Encoder encoder(context_, stream);
    Check(kiln_vulkan_encode(encoder.get(), &picture, &kOptions, nullptr));
    const Buffer frame = Finish(encoder);
    EXPECT_EQ(frame, Encode(context_, stream, source, kBudget));

    for (kiln_vulkan_image& image : picture.images) image.layout = image.final_layout;
    Check(kiln_vulkan_decode(Decoder(context_, stream).get(), frame.data(), frame.size(), &picture,
                             nullptr));
    EXPECT_EQ(client_.Read(picture).bytes(),
              Decode(context_, stream, frame, source.format).bytes());
  }

  Client client_;
  Context context_ = client_.MakeContext();
  kiln_stream_info stream_ = PyrowaveStream(130, 74);
  Decoder decoder_{context_, stream_};
  Encoder encoder_{context_, stream_};
};

TEST_F(VulkanImages, GiveTheSameBytesAndSamplesAsMemory) {
  struct Case {
    kiln_pixel_format format;
    std::vector<VkFormat> images;
  };
  for (const auto& [format, images] :
       {Case{KILN_FORMAT_YUV420P, std::vector(3, VK_FORMAT_R8_UNORM)},
        {Planar(KILN_CHROMA_444, 16), std::vector(3, VK_FORMAT_R16_UNORM)},
        {KILN_FORMAT_NV12, {VK_FORMAT_R8_UNORM, VK_FORMAT_R8G8_UNORM}},
        {KILN_FORMAT_P010, {VK_FORMAT_R16_UNORM, VK_FORMAT_R16G16_UNORM}},
        {KILN_FORMAT_NV12, {VK_FORMAT_G8_B8R8_2PLANE_420_UNORM}},
        {KILN_FORMAT_P010, {VK_FORMAT_G10X6_B10X6R10X6_2PLANE_420_UNORM_3PACK16}},
        {KILN_FORMAT_RGBA, {VK_FORMAT_R8G8B8A8_UNORM}},
        {KILN_FORMAT_BGRA, {VK_FORMAT_B8G8R8A8_UNORM}},
        {KILN_FORMAT_RGB10A2, {VK_FORMAT_A2B10G10R10_UNORM_PACK32}}}) {
    SCOPED_TRACE(images[0]);
    const Image source = MakeImage(format, 130, 74);
    // Older lavapipes have no images of several planes.
    const bool has_planes = images[0] >= VK_FORMAT_G8B8G8R8_422_UNORM;
    if (!has_planes || client_.Supports(images[0], VK_FORMAT_FEATURE_TRANSFER_DST_BIT))
      ExpectAsMemory(source, client_.MakePicture(source, images));
    if (client_.Supports(images[0], VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT) && !has_planes)
      ExpectAsMemory(source, client_.MakeViewedPicture(source, images));
  }
  EXPECT_GT(client_.library_locks(), 0);
}

TEST_F(VulkanImages, ASemaphoreHoldsDecodesBackWhileSeveralAreInFlight) {
  std::vector<Buffer> frames;
  std::vector<kiln_vulkan_picture> pictures;
  for (uint32_t i = 0; i < KILN_VULKAN_FRAMES_IN_FLIGHT; ++i) {
    frames.push_back(FrameOf(i));
    pictures.push_back(Blank());
  }
  const kiln_vulkan_semaphore gate{client_.MakeSemaphore(VK_SEMAPHORE_TYPE_TIMELINE), 1};
  kiln_vulkan_semaphore done{client_.MakeSemaphore(VK_SEMAPHORE_TYPE_TIMELINE)};
  const kiln_vulkan_work work = Between(&gate, &done);
  for (size_t i = 0; i < frames.size(); ++i) {
    ++done.value;
    Buffer borrowed = frames[i];
    DecodeInto(pictures[i], borrowed, &work);
    std::ranges::fill(borrowed, 0);
  }
  EXPECT_FALSE(client_.Reaches(done.semaphore, 1, 300));
  client_.Signal(gate.semaphore, 1);
  EXPECT_TRUE(client_.Reaches(done.semaphore, done.value, kLongWait));
  Check(kiln_vulkan_decode_finish(decoder_.get()));
  for (size_t i = 0; i < frames.size(); ++i)
    EXPECT_EQ(client_.Read(pictures[i]).bytes(), PixelsOf(frames[i]));
}

TEST_F(VulkanImages, ASemaphoreHoldsEncodesBackWhileSeveralAreInFlight) {
  const std::array pictures{Filled(0), Filled(1), Filled(2), Filled(3)};
  const kiln_vulkan_semaphore gate{client_.MakeSemaphore(VK_SEMAPHORE_TYPE_TIMELINE), 7};
  kiln_vulkan_semaphore done{client_.MakeSemaphore(VK_SEMAPHORE_TYPE_TIMELINE)};
  const kiln_vulkan_work work = Between(&gate, &done);
  for (const kiln_vulkan_picture& picture : pictures) {
    ++done.value;
    Check(kiln_vulkan_encode(encoder_.get(), &picture, &kOptions, &work));
  }
  EXPECT_EQ(kiln_vulkan_encode(encoder_.get(), pictures.data(), &kOptions, nullptr),
            KILN_ERROR_OVER_LIMIT);
  EXPECT_FALSE(client_.Reaches(done.semaphore, 1, 300));
  client_.Signal(gate.semaphore, 7);
  std::vector<Buffer> frames(pictures.size());
  for (Buffer& frame : frames) frame = Finish(encoder_);
  for (uint32_t i = 0; i < frames.size(); ++i) EXPECT_EQ(frames[i], FrameOf(i));
  EXPECT_THAT([&] { Finish(encoder_); },
              FailsWith(KILN_ERROR_INVALID_ARGUMENT, "no frame is in flight"));
}

TEST_F(VulkanImages, AWaitForZeroOnATimelineHoldsNothingBack) {
  const kiln_vulkan_semaphore start{client_.MakeSemaphore(VK_SEMAPHORE_TYPE_TIMELINE), 0};
  const kiln_vulkan_work work = Between(&start, nullptr);
  const kiln_vulkan_picture picture = Filled(1);
  Check(kiln_vulkan_encode(encoder_.get(), &picture, &kOptions, &work));
  EXPECT_EQ(Finish(encoder_), FrameOf(1));
}

TEST_F(VulkanImages, BinarySemaphoresOrderALongRunOfFrames) {
  const kiln_vulkan_semaphore decoded{client_.MakeSemaphore(VK_SEMAPHORE_TYPE_BINARY)};
  const kiln_vulkan_semaphore encoded{client_.MakeSemaphore(VK_SEMAPHORE_TYPE_BINARY)};
  const kiln_vulkan_work first = Between(nullptr, &decoded);
  const kiln_vulkan_work second = Between(&decoded, &encoded);
  kiln_vulkan_picture picture = Filled(0);
  for (uint32_t i = 0; i < 3 * KILN_VULKAN_FRAMES_IN_FLIGHT; ++i) {
    const Buffer frame = FrameOf(i);
    DecodeInto(picture, frame, &first);
    Check(kiln_vulkan_encode(encoder_.get(), &picture, &kOptions, &second));
    const Image pixels = client_.Read(picture, encoded.semaphore);
    EXPECT_EQ(pixels.bytes(), PixelsOf(frame));
    EXPECT_EQ(Finish(encoder_), Encode(context_, stream_, pixels, kBudget));
  }
}

TEST_F(VulkanImages, WorkIsRecordedIntoTheClientsCommandBuffer) {
  const std::array frames{FrameOf(1), FrameOf(2)};
  std::array pictures{Filled(3), Filled(4)};
  const int locks = client_.library_locks();
  client_.Run([&](VkCommandBuffer commands) {
    const auto work = Sized<kiln_vulkan_work>({.command_buffer = commands});
    for (size_t i = 0; i < frames.size(); ++i) {
      Check(kiln_vulkan_encode(encoder_.get(), &pictures[i], &kOptions, &work));
      DecodeInto(pictures[i], frames[i], &work);
    }
  });
  EXPECT_EQ(client_.library_locks(), locks);
  for (uint32_t i = 0; i < frames.size(); ++i) {
    EXPECT_EQ(Finish(encoder_), FrameOf(3 + i));
    EXPECT_EQ(client_.Read(pictures[i]).bytes(), PixelsOf(frames[i]));
  }
}

TEST_F(VulkanImages, ARecordedFrameThatHasNotRunIsNeverGivenOut) {
  const kiln_vulkan_picture picture = Filled(1);
  Encode(encoder_, Scene(2), kBudget);
  client_.Run([&](VkCommandBuffer commands) {
    const auto work = Sized<kiln_vulkan_work>({.command_buffer = commands});
    Check(kiln_vulkan_encode(encoder_.get(), &picture, &kOptions, &work));
    EXPECT_THAT([&] { Finish(encoder_); }, FailsWith(KILN_ERROR_INVALID_ARGUMENT, "have not run"));
  });
}

TEST_F(VulkanImages, WhatCannotWorkIsRefused) {
  const Buffer frame = FrameOf(1);
  kiln_vulkan_picture picture = Blank();
  const auto encoding = [&] {
    Check(kiln_vulkan_encode(encoder_.get(), &picture, &kOptions, nullptr));
  };
  const auto decoding = [&] { DecodeInto(picture, frame); };
  EXPECT_THAT(encoding, FailsWith(KILN_ERROR_INVALID_ARGUMENT, "undefined layout"));
  Decoder on_cpu(Context(), stream_);
  EXPECT_EQ(kiln_vulkan_decode(on_cpu.get(), frame.data(), frame.size(), &picture, nullptr),
            KILN_ERROR_NO_GPU);
  picture.format = KILN_FORMAT_BGRA;
  EXPECT_THAT(decoding, FailsWith(KILN_ERROR_INVALID_ARGUMENT, "does not fit the pixel format"));
  picture =
      client_.MakePicture(Image(KILN_FORMAT_YUV444P, 130, 74), std::vector(3, VK_FORMAT_R8_UNORM));
  EXPECT_THAT(decoding, FailsWith(KILN_ERROR_UNSUPPORTED, "subsampling"));
  picture.images[2].image = VK_NULL_HANDLE;
  EXPECT_THAT(decoding, FailsWith(KILN_ERROR_INVALID_ARGUMENT, "image 2"));
}

class VulkanImport : public VulkanImages {
 protected:
  using Imported =
      std::unique_ptr<const kiln_vulkan_imported, void (*)(const kiln_vulkan_imported*)>;

  // Into a context on a second device, the library's own.
  Imported Import(kiln_vulkan_handle handle) {
    handle = Sized(handle);
    const kiln_vulkan_imported* imported = nullptr;
    Check(kiln_vulkan_import(second_.get(), &handle, &imported));
    EXPECT_EQ(close(static_cast<int>(handle.handle)), 0);
    return {imported, kiln_vulkan_release};
  }

  Imported ShareImage(kiln_vulkan_picture& clients) {
    int descriptor = -1;
    clients.images[0] = client_.ExportImage(VK_FORMAT_R8G8B8A8_UNORM, 130, 74, descriptor);
    return Import({.kind = KILN_HANDLE_OPAQUE_FD_IMAGE,
                   .handle = descriptor,
                   .format = VK_FORMAT_R8G8B8A8_UNORM,
                   .width = 130,
                   .height = 74,
                   .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                            VK_IMAGE_USAGE_SAMPLED_BIT});
  }

  Context second_ = ContextFor(kVulkan);
};

TEST_F(VulkanImport, AnotherDevicesImageIsEncodedAndDecodedInto) {
  kiln_vulkan_picture clients = Blank();
  const Imported shared = ShareImage(clients);
  kiln_vulkan_picture ours = clients;
  ours.images[0] = shared->image;

  client_.Write(Scene(1), clients);
  Encoder encoder(second_, stream_);
  Check(kiln_vulkan_encode(encoder.get(), &ours, &kOptions, nullptr));
  EXPECT_EQ(Finish(encoder), FrameOf(1));
  const Buffer frame = FrameOf(2);
  Check(kiln_vulkan_decode(Decoder(second_, stream_).get(), frame.data(), frame.size(), &ours,
                           nullptr));
  EXPECT_EQ(client_.Read(clients).bytes(), PixelsOf(frame));
}

TEST_F(VulkanImport, AnotherDevicesTimelineHoldsWorkBack) {
  if (!client_.SharesTimelines()) GTEST_SKIP() << "this driver shares no semaphores";
  kiln_vulkan_picture clients = Blank();
  const Imported image = ShareImage(clients);
  kiln_vulkan_picture ours = clients;
  ours.images[0] = image->image;
  int descriptor = -1;
  VkSemaphore timeline = client_.MakeSemaphore(VK_SEMAPHORE_TYPE_TIMELINE, &descriptor);
  const Imported fence = Import({.kind = KILN_HANDLE_OPAQUE_FD_TIMELINE, .handle = descriptor});

  client_.Write(Scene(1), clients);
  Encoder encoder(second_, stream_);
  const kiln_vulkan_semaphore drawn{fence->semaphore, 1};
  const kiln_vulkan_semaphore released{fence->semaphore, 2};
  const kiln_vulkan_work work = Between(&drawn, &released);
  Check(kiln_vulkan_encode(encoder.get(), &ours, &kOptions, &work));
  EXPECT_FALSE(client_.Reaches(timeline, 2, 300));
  client_.Write(Scene(2), clients);
  client_.Signal(timeline, 1);
  EXPECT_TRUE(client_.Reaches(timeline, 2, kLongWait));
  EXPECT_EQ(Finish(encoder), FrameOf(2));
}

TEST_F(VulkanImport, HandlesThatCannotBeImportedNameTheCause) {
  EXPECT_THAT([&] { Import({.kind = KILN_HANDLE_D3D11_TEXTURE}); },
              FailsWith(KILN_ERROR_UNSUPPORTED, "VK_KHR_external_memory_win32"));
  EXPECT_THAT([&] { Import({.kind = KILN_HANDLE_METAL_EVENT}); },
              FailsWith(KILN_ERROR_UNSUPPORTED, "VK_EXT_metal_objects"));
  EXPECT_THAT([&] { Import({}); }, FailsWith(KILN_ERROR_INVALID_ARGUMENT, "unknown kind"));
  const kiln_vulkan_handle closed{.kind = KILN_HANDLE_OPAQUE_FD_IMAGE,
                                  .handle = 9999,
                                  .format = VK_FORMAT_R8_UNORM,
                                  .width = 8,
                                  .height = 8};
  EXPECT_THAT([&] { Import(closed); }, FailsWith(KILN_ERROR_INVALID_ARGUMENT, "not open"));
}

}  // namespace
}  // namespace kiln::test
