// A driver that fails on demand.

#include "support/backends.hpp"
#include "support/coding.hpp"
#include "vulkan/driver.hpp"

namespace kiln::test {
namespace {

class VulkanFailure : public testing::Test {
 protected:
  Context MakeContext() {
    KILN_REPLACE(driver_, vkAllocateMemory, [this](auto... arguments) {
      return --allocations_left_ < 0 ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                                     : vkAllocateMemory(arguments...);
    });
    KILN_REPLACE(driver_, vkWaitForFences, [this](auto... arguments) {
      const VkResult result = vkWaitForFences(arguments...);
      return is_lost_ ? VK_ERROR_DEVICE_LOST : result;
    });
    return driver_.MakeContext();
  }

  int allocations_left_ = INT32_MAX;
  bool is_lost_ = false;
  Client client_;
  Driver driver_{client_};
  Context context_ = MakeContext();
  Image source_ = MakeImage(KILN_FORMAT_RGBA, 64, 64);
  kiln_stream_info stream_ = PyrowaveStream(64, 64);
  Buffer frame_ = Encode(context_, stream_, source_, 2000);
};

TEST_F(VulkanFailure, EachAllocationThatFailsIsAnErrorThatCanBeRetried) {
  const Buffer pixels = Decode(context_, stream_, frame_, source_.format).bytes();
  for (int allowed = 0;; ++allowed) {
    std::optional<Encoder> encoder;
    std::optional<Decoder> decoder;
    Image decoded(source_.format, 64, 64);
    Buffer buffer(2000);
    const auto round_trip = [&] {
      if (!encoder) encoder.emplace(context_, stream_);
      if (!decoder) decoder.emplace(context_, stream_);
      decoder->Decode(encoder->Encode(source_, buffer), decoded);
    };
    allocations_left_ = allowed;
    try {
      round_trip();
      EXPECT_GT(allowed, 10);
      break;
    } catch (const Error& error) {
      EXPECT_EQ(error.status(), KILN_ERROR_OUT_OF_MEMORY);
    }
    allocations_left_ = INT32_MAX;
    round_trip();
    EXPECT_EQ(decoded.bytes(), pixels);
  }
}

TEST_F(VulkanFailure, ALostDeviceIsAnErrorAndNeverAStalePicture) {
  Encoder encoder(context_, stream_);
  Decoder decoder(context_, stream_);
  Decoder queued(context_, stream_);
  Encode(encoder, source_, 2000);
  decoder.Decode(frame_, source_);
  kiln_vulkan_picture picture = client_.MakePicture(source_, {VK_FORMAT_R8G8B8A8_UNORM});
  const auto work = Sized<kiln_vulkan_work>();
  Check(kiln_vulkan_decode(queued.get(), frame_.data(), frame_.size(), &picture, &work));

  is_lost_ = true;
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_THAT([&] { Encode(encoder, source_, 2000); }, FailsWith(KILN_ERROR_DEVICE_LOST, "lost"));
    EXPECT_THAT([&] { decoder.Decode(frame_, source_); },
                FailsWith(KILN_ERROR_DEVICE_LOST, "lost"));
    EXPECT_EQ(kiln_vulkan_decode_finish(queued.get()), KILN_ERROR_DEVICE_LOST);
  }
}

TEST_F(VulkanFailure, ALossThatTheDriverReportsOnlyOnceIsRemembered) {
  // Only the fences of real GPUs are polled.
  driver_.ChangeProperties([](auto& gpu) { gpu.deviceType = VK_PHYSICAL_DEVICE_TYPE_OTHER; });
  int polls = 0;
  KILN_REPLACE(driver_, vkGetFenceStatus, [&](auto... arguments) {
    return polls++ == 0 ? VK_ERROR_DEVICE_LOST : vkGetFenceStatus(arguments...);
  });
  const Context context = driver_.MakeContext();
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_THAT([&] { Decode(context, stream_, frame_); },
                FailsWith(KILN_ERROR_DEVICE_LOST, "lost"));
  }
}

TEST_F(VulkanFailure, ExtensionsThatCannotBeListedCountAsMissing) {
  KILN_REPLACE(driver_, vkEnumerateDeviceExtensionProperties, [](auto... arguments) {
    vkEnumerateDeviceExtensionProperties(arguments...);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  });
  auto requirements = Sized<kiln_vulkan_requirements>();
  Check(kiln_vulkan_query(&driver_.handles(), &requirements));
  EXPECT_EQ(requirements.extension_count, 0);
}

}  // namespace
}  // namespace kiln::test
