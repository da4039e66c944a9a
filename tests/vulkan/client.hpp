// A program with a Vulkan device of its own, as a streaming host or client has.
#pragma once

#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "framekiln/vulkan.h"
#include "support/image.hpp"

namespace kiln::test {

class Client {
 public:
  // With kBufferBounds, the validation layer checks each access of a kernel to a buffer, and all
  // that it finds goes to reports() instead of the output.
  enum class Checks : uint8_t { kUsual, kBufferBounds };

  explicit Client(Checks checks = Checks::kUsual);
  ~Client();
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  [[nodiscard]] const kiln_vulkan_device& handles() const { return handles_; }
  [[nodiscard]] VkDevice device() const { return handles_.device; }
  [[nodiscard]] bool SharesTimelines() const;
  [[nodiscard]] bool Supports(VkFormat format, VkFormatFeatureFlags features) const;
  [[nodiscard]] int library_locks() const { return library_locks_; }
  [[nodiscard]] const std::vector<std::string>& reports() const { return reports_; }
  // The first of `types` that has the flags.
  [[nodiscard]] uint32_t MemoryType(uint32_t types, VkMemoryPropertyFlags flags) const;
  Context MakeContext(bool takes_all_prores = false);

  // Images are a little larger than asked for. All live as long as the client.
  kiln_vulkan_image MakeImage(VkFormat format, uint32_t width, uint32_t height);
  // The same, in memory that `descriptor` then stands for.
  kiln_vulkan_image ExportImage(VkFormat format, uint32_t width, uint32_t height, int& descriptor);
  // One image for each of `formats`: a plane's, or that of all planes.
  kiln_vulkan_picture MakePicture(const kiln_picture& shape, const std::vector<VkFormat>& formats);
  // The same with views, for formats that shaders can write.
  kiln_vulkan_picture MakeViewedPicture(const kiln_picture& shape,
                                        const std::vector<VkFormat>& formats);
  // For copies both ways. Returns its memory.
  std::span<uint8_t> MakeBuffer(size_t size, VkBuffer& buffer);
  VkSemaphore MakeSemaphore(VkSemaphoreType type, int* descriptor = nullptr);

  void Signal(VkSemaphore timeline, uint64_t value) const;
  bool Reaches(VkSemaphore timeline, uint64_t value, uint64_t milliseconds) const;

  // Records, submits and waits.
  void Run(const std::function<void(VkCommandBuffer)>& record,
           VkSemaphore binary_wait = VK_NULL_HANDLE);
  // Both leave the images general, and say so in the picture. Their planes lie back to back.
  void Write(const Image& from, kiln_vulkan_picture& to);
  Image Read(kiln_vulkan_picture& from, VkSemaphore binary_wait = VK_NULL_HANDLE);

 private:
  void OpenInstance(Checks checks);
  VkImage CreateImage(VkFormat format, uint32_t width, uint32_t height, int* descriptor,
                      VkImageUsageFlags more_usage = 0);
  VkDeviceMemory Allocate(VkMemoryRequirements needs, VkMemoryPropertyFlags flags,
                          const void* extension);
  void Transfer(kiln_vulkan_picture& picture, Image& image, bool reads, VkSemaphore binary_wait);

  kiln_vulkan_requirements requirements_ = Sized<kiln_vulkan_requirements>();
  kiln_vulkan_device handles_ = Sized<kiln_vulkan_device>();
  VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
  std::vector<std::string> reports_;
  std::mutex queue_mutex_;
  int library_locks_ = 0;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  std::vector<std::function<void()>> cleanups_;
};

}  // namespace kiln::test
