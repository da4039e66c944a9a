#include "vulkan/client.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "model/require.hpp"

#define EXTENSION(name) reinterpret_cast<PFN_##name>(vkGetDeviceProcAddr(device(), #name))
#define INSTANCE_EXTENSION(name) \
  reinterpret_cast<PFN_##name>(vkGetInstanceProcAddr(handles_.instance, #name))

namespace kiln::test {
namespace {

constexpr uint32_t kMargin = 6;

void Must(VkResult result) {
  if (result != VK_SUCCESS)
    throw std::runtime_error("the client's Vulkan call gave " + std::to_string(result));
}

VkBool32 KeepReport(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                    const VkDebugUtilsMessengerCallbackDataEXT* report, void* reports) {
  static_cast<std::vector<std::string>*>(reports)->emplace_back(report->pMessage);
  return VK_FALSE;
}

VkPhysicalDevice FastestGpu(VkInstance instance) {
  std::array<VkPhysicalDevice, 16> gpus{};
  uint32_t count = gpus.size();
  vkEnumeratePhysicalDevices(instance, &count, gpus.data());
  model::Require(count > 0, "the tests need a Vulkan device");
  return std::ranges::min(std::span(gpus).first(count), {}, [](VkPhysicalDevice gpu) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(gpu, &properties);
    return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  });
}

void MakeGeneral(VkCommandBuffer commands, kiln_vulkan_image& image, uint32_t from_family,
                 uint32_t to_family) {
  const bool changes_hands = image.external_family != 0;
  const VkImageMemoryBarrier barrier{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                     nullptr,
                                     VK_ACCESS_MEMORY_WRITE_BIT,
                                     VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                     image.layout,
                                     VK_IMAGE_LAYOUT_GENERAL,
                                     changes_hands ? from_family : VK_QUEUE_FAMILY_IGNORED,
                                     changes_hands ? to_family : VK_QUEUE_FAMILY_IGNORED,
                                     image.image,
                                     {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
  const VkMemoryBarrier for_host{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                 VK_ACCESS_TRANSFER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                       &for_host, 0, nullptr, 1, &barrier);
  image.layout = VK_IMAGE_LAYOUT_GENERAL;
}

kiln_vulkan_image& ImageOf(kiln_vulkan_picture& picture, size_t plane) {
  return plane < std::size(picture.images) ? picture.images[plane] : picture.alpha_image;
}

VkImageView& ViewOf(kiln_vulkan_picture& picture, size_t plane) {
  return plane < std::size(picture.views) ? picture.views[plane] : picture.alpha_view;
}

VkExtent3D ExtentOf(const Image& image, int plane) {
  const model::Plane samples = image.Get(plane);
  return {static_cast<uint32_t>(samples.width), static_cast<uint32_t>(samples.height), 1};
}

}  // namespace

void Client::OpenInstance(Checks checks) {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_1};
  VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                            .pApplicationInfo = &application};
  if (checks == Checks::kUsual) return Must(vkCreateInstance(&info, nullptr, &handles_.instance));

  const char* const layer = "VK_LAYER_KHRONOS_validation";
  const char* const extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                    VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
  const auto on_gpu = VK_VALIDATION_FEATURE_ENABLE_GPU_ASSISTED_EXT;
  const VkValidationFeaturesEXT features{VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, nullptr, 1,
                                         &on_gpu};
  info.pNext = &features;
  info.enabledLayerCount = 1;
  info.ppEnabledLayerNames = &layer;
  info.enabledExtensionCount = std::size(extensions);
  info.ppEnabledExtensionNames = extensions;
  Must(vkCreateInstance(&info, nullptr, &handles_.instance));
  const VkDebugUtilsMessengerCreateInfoEXT messenger{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = KeepReport,
      .pUserData = &reports_};
  Must(INSTANCE_EXTENSION(vkCreateDebugUtilsMessengerEXT)(handles_.instance, &messenger, nullptr,
                                                          &messenger_));
}

Client::Client(Checks checks) {
  OpenInstance(checks);
  handles_.get_instance_proc_addr = vkGetInstanceProcAddr;
  handles_.physical_device = FastestGpu(handles_.instance);
  Check(kiln_vulkan_query(&handles_, &requirements_));
  handles_.queue_family = requirements_.queue_family;
  handles_.extensions = requirements_.extensions;
  handles_.extension_count = requirements_.extension_count;

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, handles_.queue_family, 1, &priority};
  const VkPhysicalDeviceTimelineSemaphoreFeatures timelines{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, nullptr, VK_TRUE};
  const VkPhysicalDeviceFeatures features{.shaderStorageImageWriteWithoutFormat = VK_TRUE};
  const VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                &timelines,
                                0,
                                1,
                                &queue,
                                0,
                                nullptr,
                                handles_.extension_count,
                                handles_.extensions,
                                &features};
  Must(vkCreateDevice(handles_.physical_device, &info, nullptr, &handles_.device));
  vkGetDeviceQueue(device(), handles_.queue_family, 0, &handles_.queue);
  handles_.opaque = this;
  handles_.lock_queue = [](void* client) {
    static_cast<Client*>(client)->queue_mutex_.lock();
    ++static_cast<Client*>(client)->library_locks_;
  };
  handles_.unlock_queue = [](void* client) { static_cast<Client*>(client)->queue_mutex_.unlock(); };
  const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0,
                                     handles_.queue_family};
  Must(vkCreateCommandPool(device(), &pool, nullptr, &pool_));
}

Client::~Client() {
  vkDeviceWaitIdle(device());
  for (const auto& cleanup : cleanups_) cleanup();
  vkDestroyCommandPool(device(), pool_, nullptr);
  vkDestroyDevice(device(), nullptr);
  if (messenger_ != VK_NULL_HANDLE)
    INSTANCE_EXTENSION(vkDestroyDebugUtilsMessengerEXT)(handles_.instance, messenger_, nullptr);
  vkDestroyInstance(handles_.instance, nullptr);
}

bool Client::SharesTimelines() const {
  const VkSemaphoreTypeCreateInfo timeline{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                           VK_SEMAPHORE_TYPE_TIMELINE};
  const VkPhysicalDeviceExternalSemaphoreInfo query{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_SEMAPHORE_INFO, &timeline,
      VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
  VkExternalSemaphoreProperties found{VK_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_PROPERTIES};
  vkGetPhysicalDeviceExternalSemaphoreProperties(handles_.physical_device, &query, &found);
  return (found.externalSemaphoreFeatures & VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT) != 0;
}

bool Client::Supports(VkFormat format, VkFormatFeatureFlags features) const {
  VkFormatProperties properties;
  vkGetPhysicalDeviceFormatProperties(handles_.physical_device, format, &properties);
  return (properties.optimalTilingFeatures & features) != 0;
}

Context Client::MakeContext(bool takes_all_prores) {
  kiln_vulkan_device device = handles_;
  device.takes_all_prores = takes_all_prores ? 1 : 0;
  kiln_context* context = nullptr;
  Check(kiln_vulkan_context_create(nullptr, &device, &context));
  return Context::Adopt(context);
}

uint32_t Client::MemoryType(uint32_t types, VkMemoryPropertyFlags flags) const {
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(handles_.physical_device, &memory);
  uint32_t type = 0;
  while ((types >> type & 1) == 0 || (memory.memoryTypes[type].propertyFlags & flags) != flags)
    ++type;
  return type;
}

VkDeviceMemory Client::Allocate(VkMemoryRequirements needs, VkMemoryPropertyFlags flags,
                                const void* extension) {
  const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, extension, needs.size,
                                  MemoryType(needs.memoryTypeBits, flags)};
  VkDeviceMemory memory = VK_NULL_HANDLE;
  Must(vkAllocateMemory(device(), &info, nullptr, &memory));
  cleanups_.emplace_back([this, memory] { vkFreeMemory(device(), memory, nullptr); });
  return memory;
}

VkImage Client::CreateImage(VkFormat format, uint32_t width, uint32_t height, int* descriptor,
                            VkImageUsageFlags more_usage) {
  constexpr auto kOpaque = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
  const VkExternalMemoryImageCreateInfo external{
      VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO, nullptr, kOpaque};
  const VkImageCreateInfo info{VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               descriptor != nullptr ? &external : nullptr,
                               0,
                               VK_IMAGE_TYPE_2D,
                               format,
                               {width, height, 1},
                               1,
                               1,
                               VK_SAMPLE_COUNT_1_BIT,
                               VK_IMAGE_TILING_OPTIMAL,
                               VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                   VK_IMAGE_USAGE_SAMPLED_BIT | more_usage};
  VkImage image = VK_NULL_HANDLE;
  Must(vkCreateImage(device(), &info, nullptr, &image));
  cleanups_.emplace_back([this, image] { vkDestroyImage(device(), image, nullptr); });
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device(), image, &needs);
  const VkMemoryDedicatedAllocateInfo dedicated{VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
                                                nullptr, image};
  const VkExportMemoryAllocateInfo exported{VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
                                            &dedicated, kOpaque};
  VkDeviceMemory memory = Allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
                                   descriptor != nullptr ? &exported : nullptr);
  Must(vkBindImageMemory(device(), image, memory, 0));
  const VkMemoryGetFdInfoKHR get{VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, nullptr, memory,
                                 kOpaque};
  if (descriptor != nullptr) Must(EXTENSION(vkGetMemoryFdKHR)(device(), &get, descriptor));
  return image;
}

kiln_vulkan_image Client::MakeImage(VkFormat format, uint32_t width, uint32_t height) {
  return {CreateImage(format, width + kMargin, height + kMargin, nullptr), format};
}

kiln_vulkan_image Client::ExportImage(VkFormat format, uint32_t width, uint32_t height,
                                      int& descriptor) {
  return {.image = CreateImage(format, width, height, &descriptor),
          .format = format,
          .external_family = VK_QUEUE_FAMILY_EXTERNAL};
}

kiln_vulkan_picture Client::MakePicture(const kiln_picture& shape,
                                        const std::vector<VkFormat>& formats) {
  auto picture = Sized<kiln_vulkan_picture>(
      {.format = shape.format, .width = shape.width, .height = shape.height, .color = shape.color});
  for (size_t i = 0; i < formats.size(); ++i)
    ImageOf(picture, i) = MakeImage(formats[i], shape.width, shape.height);
  return picture;
}

kiln_vulkan_picture Client::MakeViewedPicture(const kiln_picture& shape,
                                              const std::vector<VkFormat>& formats) {
  kiln_vulkan_picture picture = MakePicture(shape, {});
  for (size_t i = 0; i < formats.size(); ++i) {
    ImageOf(picture, i) = {
        CreateImage(formats[i], shape.width, shape.height, nullptr, VK_IMAGE_USAGE_STORAGE_BIT),
        formats[i]};
    const VkImageViewCreateInfo info{VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     nullptr,
                                     0,
                                     ImageOf(picture, i).image,
                                     VK_IMAGE_VIEW_TYPE_2D,
                                     formats[i],
                                     {},
                                     {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    Must(vkCreateImageView(device(), &info, nullptr, &ViewOf(picture, i)));
    cleanups_.emplace_back(
        [this, view = ViewOf(picture, i)] { vkDestroyImageView(device(), view, nullptr); });
  }
  return picture;
}

VkSemaphore Client::MakeSemaphore(VkSemaphoreType type, int* descriptor) {
  constexpr auto kOpaque = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;
  const VkExportSemaphoreCreateInfo exported{VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO,
                                             nullptr, kOpaque};
  const VkSemaphoreTypeCreateInfo kind{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                       descriptor != nullptr ? &exported : nullptr, type};
  const VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &kind};
  VkSemaphore semaphore = VK_NULL_HANDLE;
  Must(vkCreateSemaphore(device(), &info, nullptr, &semaphore));
  cleanups_.emplace_back([this, semaphore] { vkDestroySemaphore(device(), semaphore, nullptr); });
  const VkSemaphoreGetFdInfoKHR get{VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, nullptr, semaphore,
                                    kOpaque};
  if (descriptor != nullptr) Must(EXTENSION(vkGetSemaphoreFdKHR)(device(), &get, descriptor));
  return semaphore;
}

void Client::Signal(VkSemaphore timeline, uint64_t value) const {
  const VkSemaphoreSignalInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, timeline,
                                   value};
  Must(EXTENSION(vkSignalSemaphoreKHR)(device(), &info));
}

bool Client::Reaches(VkSemaphore timeline, uint64_t value, uint64_t milliseconds) const {
  const VkSemaphoreWaitInfo info{
      VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &timeline, &value};
  return EXTENSION(vkWaitSemaphoresKHR)(device(), &info, milliseconds * 1'000'000) == VK_SUCCESS;
}

void Client::Run(const std::function<void(VkCommandBuffer)>& record, VkSemaphore binary_wait) {
  const VkCommandBufferAllocateInfo allocate{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                             nullptr, pool_, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  Must(vkAllocateCommandBuffers(device(), &allocate, &commands));
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  Must(vkBeginCommandBuffer(commands, &begin));
  record(commands);
  Must(vkEndCommandBuffer(commands));
  const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  const VkSubmitInfo submit{VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            nullptr,
                            binary_wait != VK_NULL_HANDLE ? 1U : 0U,
                            &binary_wait,
                            &stage,
                            1,
                            &commands};
  const std::lock_guard lock(queue_mutex_);
  Must(vkQueueSubmit(handles_.queue, 1, &submit, VK_NULL_HANDLE));
  Must(vkQueueWaitIdle(handles_.queue));
  vkFreeCommandBuffers(device(), pool_, 1, &commands);
}

std::span<uint8_t> Client::MakeBuffer(size_t size, VkBuffer& buffer) {
  const VkBufferCreateInfo info{
      VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, size,
      VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  Must(vkCreateBuffer(device(), &info, nullptr, &buffer));
  cleanups_.emplace_back([this, buffer] { vkDestroyBuffer(device(), buffer, nullptr); });
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device(), buffer, &needs);
  VkDeviceMemory memory = Allocate(
      needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, nullptr);
  Must(vkBindBufferMemory(device(), buffer, memory, 0));
  void* mapped = nullptr;
  Must(vkMapMemory(device(), memory, 0, VK_WHOLE_SIZE, 0, &mapped));
  return {static_cast<uint8_t*>(mapped), size};
}

void Client::Transfer(kiln_vulkan_picture& picture, Image& image, bool reads,
                      VkSemaphore binary_wait) {
  const bool shares_image =
      picture.images[1].image == VK_NULL_HANDLE && image.planes[1].data != nullptr;
  for (int plane = 0; plane < 4 && image.planes[plane].data != nullptr; ++plane) {
    const kiln_plane& bytes = image.planes[plane];
    VkBuffer buffer = VK_NULL_HANDLE;
    uint8_t* mapped = MakeBuffer(bytes.size, buffer).data();

    if (!reads) std::memcpy(mapped, bytes.data, bytes.size);
    kiln_vulkan_image& target = ImageOf(picture, shares_image ? 0 : plane);
    const VkImageAspectFlags aspect =
        shares_image ? VK_IMAGE_ASPECT_PLANE_0_BIT << plane : int{VK_IMAGE_ASPECT_COLOR_BIT};
    const VkBufferImageCopy region{.imageSubresource = {aspect, 0, 0, 1},
                                   .imageExtent = ExtentOf(image, plane)};
    Run(
        [&](VkCommandBuffer commands) {
          MakeGeneral(commands, target, target.external_family, handles_.queue_family);
          if (reads)
            vkCmdCopyImageToBuffer(commands, target.image, target.layout, buffer, 1, &region);
          if (!reads)
            vkCmdCopyBufferToImage(commands, buffer, target.image, target.layout, 1, &region);
          MakeGeneral(commands, target, handles_.queue_family, target.external_family);
        },
        std::exchange(binary_wait, VK_NULL_HANDLE));
    if (reads) std::memcpy(bytes.data, mapped, bytes.size);
  }
}

void Client::Write(const Image& from, kiln_vulkan_picture& to) {
  Image copy(from.format, static_cast<int>(from.width), static_cast<int>(from.height));
  std::ranges::copy(from.bytes(), copy.bytes().begin());
  Transfer(to, copy, false, VK_NULL_HANDLE);
}

Image Client::Read(kiln_vulkan_picture& from, VkSemaphore binary_wait) {
  for (size_t plane = 0; plane < 4; ++plane) {
    kiln_vulkan_image& image = ImageOf(from, plane);
    if (image.final_layout != VK_IMAGE_LAYOUT_UNDEFINED) image.layout = image.final_layout;
    if (image.layout == VK_IMAGE_LAYOUT_UNDEFINED) image.layout = VK_IMAGE_LAYOUT_GENERAL;
  }
  Image image(from.format, static_cast<int>(from.width), static_cast<int>(from.height));
  Transfer(from, image, true, binary_wait);
  return image;
}

}  // namespace kiln::test
