// A driver that fails on demand, reached through the loader that the client passes in.

#include <string_view>

#include "support/backends.hpp"
#include "support/coding.hpp"
#include "vulkan/client.hpp"

namespace kiln::test {
namespace {

int allocations_left = INT32_MAX;
bool is_lost = false;

VkResult Allocate(VkDevice device, const VkMemoryAllocateInfo* info,
                  const VkAllocationCallbacks* callbacks, VkDeviceMemory* memory) {
  return --allocations_left < 0 ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                                : vkAllocateMemory(device, info, callbacks, memory);
}

VkResult Wait(VkDevice device, uint32_t count, const VkFence* fences, VkBool32 all,
              uint64_t timeout) {
  const VkResult result =
      vkWaitForFences(device, count, fences, all, is_lost ? UINT64_MAX : timeout);
  return is_lost ? VK_ERROR_DEVICE_LOST : result;
}

PFN_vkVoidFunction DeviceFunction(VkDevice device, const char* name) {
  if (name == std::string_view("vkAllocateMemory"))
    return reinterpret_cast<PFN_vkVoidFunction>(Allocate);
  if (name == std::string_view("vkWaitForFences"))
    return reinterpret_cast<PFN_vkVoidFunction>(Wait);
  return vkGetDeviceProcAddr(device, name);
}

PFN_vkVoidFunction InstanceFunction(VkInstance instance, const char* name) {
  if (name == std::string_view("vkGetDeviceProcAddr"))
    return reinterpret_cast<PFN_vkVoidFunction>(DeviceFunction);
  return vkGetInstanceProcAddr(instance, name);
}

class VulkanFailure : public testing::Test {
 protected:
  Context MakeContext() {
    allocations_left = INT32_MAX;
    is_lost = false;
    kiln_vulkan_device handles = client_.handles();
    handles.get_instance_proc_addr = InstanceFunction;
    kiln_context* context = nullptr;
    Check(kiln_vulkan_context_create(nullptr, &handles, &context));
    return Context::Adopt(context);
  }

  Client client_;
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
    allocations_left = allowed;
    try {
      round_trip();
      EXPECT_GT(allowed, 10);
      break;
    } catch (const Error& error) {
      EXPECT_EQ(error.status(), KILN_ERROR_OUT_OF_MEMORY);
    }
    allocations_left = INT32_MAX;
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

  is_lost = true;
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_THAT([&] { Encode(encoder, source_, 2000); }, FailsWith(KILN_ERROR_DEVICE_LOST, "lost"));
    EXPECT_THAT([&] { decoder.Decode(frame_, source_); },
                FailsWith(KILN_ERROR_DEVICE_LOST, "lost"));
    EXPECT_EQ(kiln_vulkan_decode_finish(queued.get()), KILN_ERROR_DEVICE_LOST);
  }
}

}  // namespace
}  // namespace kiln::test
