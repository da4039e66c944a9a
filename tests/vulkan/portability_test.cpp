// What Vulkan allows a driver, but the ones that run these tests do not do.

#include <set>
#include <utility>

#include "support/backends.hpp"
#include "support/coding.hpp"
#include "vulkan/driver.hpp"

namespace kiln::test {
namespace {

class VulkanPortability : public testing::Test {
 protected:
  // Where the GPU refuses a stream, the codec is made on the CPU.
  static bool IsOnGpu(const Decoder& decoder) {
    return kiln_vulkan_decode_finish(decoder.get()) != KILN_ERROR_NO_GPU;
  }
  static bool IsOnGpu(const Encoder& encoder) {
    size_t size = 0;
    return kiln_vulkan_encode_finish(encoder.get(), nullptr, 0, &size) != KILN_ERROR_NO_GPU;
  }

  Client client_;
  Driver driver_{client_};
  Image source_ = MakeImage(KILN_FORMAT_YUV420P, 192, 128);
  kiln_stream_info stream_ = PyrowaveStreamOf(source_);
};

TEST_F(VulkanPortability, TheSmallestWorkgroupsGiveTheSameFrame) {
  const Buffer expected = Encode(client_.MakeContext(), stream_, source_, 5000);
  driver_.ChangeProperties([](auto& gpu) { gpu.limits.maxComputeWorkGroupInvocations = 128; });
  EXPECT_EQ(Encode(driver_.MakeContext(), stream_, source_, 5000), expected);
}

TEST_F(VulkanPortability, TooManyWorkgroupsAreRefusedWhenTheCodecIsMade) {
  driver_.ChangeProperties([](auto& gpu) { gpu.limits.maxComputeWorkGroupCount[0] = 20; });
  const Context context = driver_.MakeContext();
  EXPECT_TRUE(IsOnGpu(Decoder(context, stream_)));
  const Decoder large(context, PyrowaveStream(512, 512));
  EXPECT_FALSE(IsOnGpu(large));
  EXPECT_EQ(large.Describe().backend, KILN_BACKEND_CPU);
  EXPECT_EQ(Decoder(context, stream_).Describe().backend, KILN_BACKEND_VULKAN);
  EXPECT_TRUE(IsOnGpu(Encoder(context, stream_)));
  EXPECT_FALSE(IsOnGpu(Encoder(context, PyrowaveStream(512, 512))));
}

TEST_F(VulkanPortability, AFrameOrPictureOverTheBufferLimitSpoilsNoLaterOne) {
  constexpr size_t kRange = 100'000;
  const Buffer frame = Encode(Context(), stream_, source_, 5000);
  const Image expected = Decode(client_.MakeContext(), stream_, frame);
  driver_.ChangeProperties([](auto& gpu) { gpu.limits.maxStorageBufferRange = kRange; });
  Decoder decoder(driver_.MakeContext(), stream_);
  ASSERT_TRUE(IsOnGpu(decoder));

  Buffer repeated;
  while (repeated.size() < kRange) repeated.insert(repeated.end(), frame.begin(), frame.end());
  Image rgba(KILN_FORMAT_RGBA, 192, 128);
  Image decoded(source_.format, 192, 128);
  EXPECT_THAT([&] { decoder.Decode(repeated, decoded); },
              FailsWith(KILN_ERROR_OVER_LIMIT, "limit"));
  EXPECT_THAT([&] { decoder.Decode(frame, rgba); }, FailsWith(KILN_ERROR_OVER_LIMIT, "limit"));
  decoder.Decode(frame, decoded);
  EXPECT_EQ(decoded.bytes(), expected.bytes());
}

TEST_F(VulkanPortability, TheCallersMemoryKeepsToTheLimitsOnAllocations) {
  constexpr size_t kLargest = 1 << 20;
  driver_.ChangeProperties([](auto& gpu) { gpu.limits.maxMemoryAllocationCount = 8; });
  KILN_REPLACE(driver_, vkGetPhysicalDeviceProperties2, [](auto gpu, auto* properties) {
    vkGetPhysicalDeviceProperties2(gpu, properties);
    for (auto* next = static_cast<VkBaseOutStructure*>(properties->pNext); next != nullptr;
         next = next->pNext) {
      if (next->sType != VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES) continue;
      reinterpret_cast<VkPhysicalDeviceMaintenance3Properties*>(next)->maxMemoryAllocationSize =
          kLargest;
    }
  });
  const Context context = driver_.MakeContext();
  void* data = nullptr;
  EXPECT_EQ(kiln_memory_allocate(context.get(), kLargest + 1, &data), KILN_ERROR_OVER_LIMIT);
  for (int i = 0; i < 4; ++i) Check(kiln_memory_allocate(context.get(), kLargest, &data));
  void* extra = nullptr;
  EXPECT_EQ(kiln_memory_allocate(context.get(), 1, &extra), KILN_ERROR_OVER_LIMIT);
  kiln_memory_release(context.get(), data);
  EXPECT_EQ(kiln_memory_allocate(context.get(), 1, &extra), KILN_OK);
}

TEST_F(VulkanPortability, AFullGpuFallsBackToOrdinaryHostMemory) {
  enum Type : uint8_t { kFull, kNeedsFeature, kHost, kTypeCount };
  constexpr VkMemoryPropertyFlags kMappable =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  KILN_REPLACE(driver_, vkGetPhysicalDeviceMemoryProperties, [](auto gpu, auto* memory) {
    vkGetPhysicalDeviceMemoryProperties(gpu, memory);
    memory->memoryTypeCount = kTypeCount;
    memory->memoryTypes[kFull] = {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
    memory->memoryTypes[kNeedsFeature] = {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | kMappable |
                                          VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD};
    memory->memoryTypes[kHost] = {kMappable};
  });
  uint32_t real_types = 0;
  KILN_REPLACE(driver_, vkGetBufferMemoryRequirements, [&](auto device, auto buffer, auto* needs) {
    vkGetBufferMemoryRequirements(device, buffer, needs);
    real_types = std::exchange(needs->memoryTypeBits, (1 << kTypeCount) - 1);
  });
  KILN_REPLACE(driver_, vkAllocateMemory, [&](auto device, auto* info, auto... rest) {
    EXPECT_NE(info->memoryTypeIndex, kNeedsFeature);
    if (info->memoryTypeIndex == kFull) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    VkMemoryAllocateInfo real = *info;
    real.memoryTypeIndex = client_.MemoryType(real_types, kMappable);
    return vkAllocateMemory(device, &real, rest...);
  });
  const Buffer frame = Encode(Context(), stream_, source_, 5000);
  EXPECT_EQ(Decode(driver_.MakeContext(), stream_, frame).bytes(),
            Decode(client_.MakeContext(), stream_, frame).bytes());
}

TEST_F(VulkanPortability, ViewsAreRefusedWhereKernelsCannotWriteThem) {
  KILN_REPLACE(driver_, vkGetPhysicalDeviceFeatures, [](auto, auto* features) { *features = {}; });
  const Decoder decoder(driver_.MakeContext(), stream_);
  const Buffer frame = Encode(Context(), stream_, source_, 5000);
  kiln_vulkan_picture picture =
      client_.MakeViewedPicture(Image(KILN_FORMAT_RGBA, 192, 128), {VK_FORMAT_R8G8B8A8_UNORM});
  const auto decoding = [&] {
    Check(kiln_vulkan_decode(decoder.get(), frame.data(), frame.size(), &picture, nullptr));
  };
  EXPECT_THAT(decoding, FailsWith(KILN_ERROR_UNSUPPORTED, "shaderStorageImageWriteWithoutFormat"));
  picture.views[0] = VK_NULL_HANDLE;
  EXPECT_NO_THROW(decoding());
}

TEST_F(VulkanPortability, AMutableDmaBufNamesTheFormatsOfItsViews) {
  const char* const extensions[] = {VK_EXT_EXTERNAL_MEMORY_DMA_BUF_EXTENSION_NAME,
                                    VK_EXT_IMAGE_DRM_FORMAT_MODIFIER_EXTENSION_NAME};
  driver_.handles().extensions = extensions;
  driver_.handles().extension_count = std::size(extensions);
  std::vector<VkFormat> named;
  KILN_REPLACE(driver_, vkGetPhysicalDeviceImageFormatProperties2, [&](auto, auto* query, auto*) {
    for (auto* next = static_cast<const VkBaseInStructure*>(query->pNext); next != nullptr;
         next = next->pNext) {
      if (next->sType != VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO) continue;
      const auto* list = reinterpret_cast<const VkImageFormatListCreateInfo*>(next);
      named.assign(list->pViewFormats, list->pViewFormats + list->viewFormatCount);
    }
    return VK_ERROR_FORMAT_NOT_SUPPORTED;
  });
  const Context context = driver_.MakeContext();
  auto handle = Sized<kiln_vulkan_handle>({.kind = KILN_HANDLE_DMA_BUF,
                                           .width = 64,
                                           .height = 64,
                                           .flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT,
                                           .plane_count = 1});
  const auto importing = [&] {
    const kiln_vulkan_imported* imported = nullptr;
    Check(kiln_vulkan_import(context.get(), &handle, &imported));
  };
  for (const std::vector<VkFormat>& formats :
       {std::vector{VK_FORMAT_R8_UNORM, VK_FORMAT_R8G8_UNORM, VK_FORMAT_G8_B8R8_2PLANE_420_UNORM},
        {VK_FORMAT_R16G16_UNORM, VK_FORMAT_R10X6G10X6_UNORM_2PACK16},
        {VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_B8G8R8A8_SRGB}}) {
    handle.format = formats.back();
    EXPECT_THAT(importing, FailsWith(KILN_ERROR_UNSUPPORTED, "usage and tiling"));
    EXPECT_EQ(named, formats);
  }
  handle.flags = VK_IMAGE_CREATE_DISJOINT_BIT;
  EXPECT_THAT(importing, FailsWith(KILN_ERROR_UNSUPPORTED, "disjoint"));
}

struct Sums {
  int precise = 0;
  int loose = 0;  // A driver may fuse or reorder these.
};

Sums CountSums(std::span<const uint32_t> spirv) {
  enum Op : uint8_t { kExtInst = 12, kDecorate = 71, kFAdd = 129, kFSub = 131 };
  constexpr size_t kHeaderWords = 5;
  constexpr uint32_t kNoContraction = 42;
  constexpr uint32_t kFma = 50;
  std::set<uint32_t> precise_results;
  Sums sums;
  for (auto rest = spirv.subspan(kHeaderWords); !rest.empty(); rest = rest.subspan(rest[0] >> 16)) {
    const uint32_t op = rest[0] & 0xFFFF;
    if (op == kDecorate && rest[2] == kNoContraction) precise_results.insert(rest[1]);
    if (op == kFAdd || op == kFSub || (op == kExtInst && rest[4] == kFma))
      ++(precise_results.contains(rest[2]) ? sums.precise : sums.loose);
  }
  return sums;
}

// A frame is corrupt if the kernels that measure and pack it choose differently by one bit.
TEST_F(VulkanPortability, TheQuantiserLeavesDriversNoFreedomInRounding) {
  Sums packing;  // That kernel runs last, and all its arithmetic is the quantiser's.
  KILN_REPLACE(driver_, vkCreateShaderModule, [&](auto device, auto* info, auto... rest) {
    packing = CountSums({info->pCode, info->codeSize / 4});
    return vkCreateShaderModule(device, info, rest...);
  });
  Encode(driver_.MakeContext(), stream_, source_, 5000);
  EXPECT_GT(packing.precise, 0);
  EXPECT_EQ(packing.loose, 0);
}

}  // namespace
}  // namespace kiln::test
