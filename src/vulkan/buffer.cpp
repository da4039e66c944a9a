#include "vulkan/buffer.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/error.hpp"

namespace kiln::vulkan {
namespace {

constexpr auto kHostHandle = VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;
constexpr VkMemoryPropertyFlags kMappable =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

VkDeviceSize MaxSize(const Device& device, Use use) {
  if (use == Use::kCopies) return device.max_allocation_size();
  return std::min<VkDeviceSize>(device.max_allocation_size(),
                                device.limits().maxStorageBufferRange);
}

void CheckSize(const Device& device, size_t size, Use use) {
  if (size > MaxSize(device, use)) {
    Fail(KILN_ERROR_OVER_LIMIT, "a buffer of ", size, " bytes is needed, and this GPU's limit is ",
         MaxSize(device, use));
  }
}

}  // namespace

Buffer::Buffer(const Device& device, size_t size, Placement placement, Use use) : size_(size) {
  Allocate(device, Create(device, use, nullptr), placement, nullptr);
  if (placement == Placement::kDevice) return;
  void* mapped = nullptr;
  Check(device.vk().vkMapMemory(device.handle(), memory_.get(), 0, VK_WHOLE_SIZE, 0, &mapped),
        "map memory");
  data_ = static_cast<uint8_t*>(mapped);
}

Buffer::Buffer(const Device& device, MutableBytes imported)
    : size_(imported.size()), data_(imported.data()) {
  VkMemoryHostPointerPropertiesEXT pointer{
      .sType = VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
  Check(KILN_DEVICE_FUNCTION(device, vkGetMemoryHostPointerPropertiesEXT)(
            device.handle(), kHostHandle, data_, &pointer),
        "import memory");
  const VkExternalMemoryBufferCreateInfo external{
      .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, .handleTypes = kHostHandle};
  VkMemoryRequirements needs = Create(device, Use::kCopies, &external);
  if (needs.size > size_) Fail(KILN_ERROR_UNSUPPORTED, "the driver pads imported memory");
  needs.size = size_;
  needs.memoryTypeBits &= pointer.memoryTypeBits;
  const VkImportMemoryHostPointerInfoEXT source{
      .sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT,
      .handleType = kHostHandle,
      .pHostPointer = data_};
  Allocate(device, needs, Placement::kHost, &source);
}

void Buffer::Reserve(const Device& device, size_t size, Placement placement, Use use) {
  if (size <= size_) return;
  CheckSize(device, size, use);
  *this = {};
  *this = Buffer(device, size, placement, use);
}

void Buffer::ReserveAmply(const Device& device, size_t size, Placement placement) {
  if (size <= size_) return;
  const size_t ample =
      std::min<VkDeviceSize>(2 * VkDeviceSize{size}, MaxSize(device, Use::kKernels));
  Reserve(device, std::max(size, ample), placement, Use::kKernels);
}

VkMemoryRequirements Buffer::Create(const Device& device, Use use, const void* extension) {
  CheckSize(device, size_, use);
  const DeviceFunctions& vk = device.vk();
  buffer_ =
      device.Make(vk.vkCreateBuffer, vk.vkDestroyBuffer,
                  {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                   .pNext = extension,
                   .size = size_,
                   .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                            VK_BUFFER_USAGE_TRANSFER_DST_BIT},
                  "make a buffer");
  VkMemoryRequirements needs;
  vk.vkGetBufferMemoryRequirements(device.handle(), handle(), &needs);
  return needs;
}

// The preferred memory may be missing or full, as the window onto a GPU's own memory often is.
void Buffer::Allocate(const Device& device, VkMemoryRequirements needs, Placement placement,
                      const void* extension) {
  const DeviceFunctions& vk = device.vk();
  const VkMemoryPropertyFlags required = placement == Placement::kDevice ? 0 : kMappable;
  const VkMemoryPropertyFlags preferred = placement == Placement::kHost
                                              ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT
                                              : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  const uint32_t usable = needs.memoryTypeBits & device.MemoryTypesWith(required);
  const uint32_t best = usable & device.MemoryTypesWith(preferred);
  VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
  for (uint32_t types : {best, usable & ~best}) {
    for (; types != 0; types &= types - 1) {
      const auto type = static_cast<uint32_t>(std::countr_zero(types));
      if (needs.size >
          device.memory().memoryHeaps[device.memory().memoryTypes[type].heapIndex].size)
        continue;
      const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, extension, needs.size,
                                      type};
      VkDeviceMemory memory = VK_NULL_HANDLE;
      result = vk.vkAllocateMemory(device.handle(), &info, nullptr, &memory);
      if (result != VK_SUCCESS) continue;
      memory_ = {device.handle(), memory, vk.vkFreeMemory};
      Check(vk.vkBindBufferMemory(device.handle(), handle(), memory, 0), "bind memory");
      return;
    }
  }
  Check(result, "allocate memory");
}

void GrowingBuffer::Reserve(const Device& device, size_t size) {
  if (size <= buffer_.size()) return;
  Buffer larger(device, size, Placement::kDevice);
  outgrown_.reserve(outgrown_.size() + 1);
  outgrown_.push_back(std::exchange(buffer_, std::move(larger)));
}

}  // namespace kiln::vulkan
