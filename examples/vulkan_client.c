/* vulkan_client IN.pwv1: decodes into images on the program's own device, two frames in flight.
 * A real client would wait for the same semaphore in the submission that samples each image, and if
 * that is on another queue family, make its images with VK_SHARING_MODE_CONCURRENT. */
#include "check.h"
#include "framekiln/movie.h"
#include "framekiln/vulkan.h"

enum { IMAGE_COUNT = 2 };

static void vk_check(VkResult result) { require(result == VK_SUCCESS, "a Vulkan call failed"); }

static void open_device(kiln_vulkan_device* gpu, kiln_vulkan_requirements* needs) {
  const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                         .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                         .pApplicationInfo = &application};
  vk_check(vkCreateInstance(&instance, NULL, &gpu->instance));
  uint32_t count = 1;
  vkEnumeratePhysicalDevices(gpu->instance, &count, &gpu->physical_device);
  check(kiln_vulkan_query(gpu, needs));
  gpu->queue_family = needs->queue_family;
  gpu->extensions = needs->extensions;
  gpu->extension_count = needs->extension_count;

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue = {
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, gpu->queue_family, 1, &priority};
  const VkPhysicalDeviceTimelineSemaphoreFeatures timelines = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, NULL, VK_TRUE};
  const VkDeviceCreateInfo device = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     .pNext = &timelines,
                                     .queueCreateInfoCount = 1,
                                     .pQueueCreateInfos = &queue,
                                     .enabledExtensionCount = gpu->extension_count,
                                     .ppEnabledExtensionNames = gpu->extensions};
  vk_check(vkCreateDevice(gpu->physical_device, &device, NULL, &gpu->device));
  vkGetDeviceQueue(gpu->device, gpu->queue_family, 0, &gpu->queue);
}

static VkImage make_image(VkDevice device, const kiln_stream_info* stream, VkDeviceMemory* memory) {
  const VkImageCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = VK_FORMAT_B8G8R8A8_UNORM,
      .extent = {stream->width, stream->height, 1},
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT};
  VkImage image = VK_NULL_HANDLE;
  VkMemoryRequirements needs;
  vk_check(vkCreateImage(device, &info, NULL, &image));
  vkGetImageMemoryRequirements(device, image, &needs);
  VkMemoryAllocateInfo allocation = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                     .allocationSize = needs.size};
  while ((needs.memoryTypeBits >> allocation.memoryTypeIndex & 1) == 0)
    ++allocation.memoryTypeIndex;
  vk_check(vkAllocateMemory(device, &allocation, NULL, memory));
  vk_check(vkBindImageMemory(device, image, *memory, 0));
  return image;
}

static void wait_for(VkDevice device, VkSemaphore timeline, uint64_t value) {
  const VkSemaphoreWaitInfo info = {
      VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, NULL, 0, 1, &timeline, &value};
  vk_check(vkWaitSemaphores(device, &info, UINT64_MAX));
}

int main(int argc, char** argv) {
  require(argc == 2, "usage: vulkan_client IN.pwv1");
  kiln_vulkan_requirements needs = {.struct_size = sizeof needs};
  kiln_vulkan_device gpu = {.struct_size = sizeof gpu,
                            .get_instance_proc_addr = vkGetInstanceProcAddr};
  open_device(&gpu, &needs);
  kiln_context* context = NULL;
  kiln_decoder* decoder = NULL;
  check(kiln_vulkan_context_create(NULL, &gpu, &context));
  kiln_movie* movie = NULL;
  kiln_movie_info info = {.struct_size = sizeof info};
  check(kiln_movie_open(context, argv[1], NULL, &movie));
  check(kiln_movie_describe(movie, &info));
  check(kiln_decoder_create(context, info.stream, &decoder));

  VkImage images[IMAGE_COUNT];
  VkDeviceMemory memories[IMAGE_COUNT];
  for (int i = 0; i < IMAGE_COUNT; ++i)
    images[i] = make_image(gpu.device, info.stream, &memories[i]);
  const VkSemaphoreTypeCreateInfo timeline = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, NULL,
                                              VK_SEMAPHORE_TYPE_TIMELINE, 0};
  const VkSemaphoreCreateInfo semaphore = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline, 0};
  kiln_vulkan_semaphore decoded = {VK_NULL_HANDLE, 0};
  vk_check(vkCreateSemaphore(gpu.device, &semaphore, NULL, &decoded.semaphore));

  static uint8_t frame[16 << 20];
  for (uint64_t number = 0; number < info.frame_count; ++number) {
    size_t size = 0;
    check(kiln_movie_read(movie, number, frame, sizeof frame, &size));
    if (++decoded.value > IMAGE_COUNT)
      wait_for(gpu.device, decoded.semaphore, decoded.value - IMAGE_COUNT);
    kiln_vulkan_picture picture = {
        .struct_size = sizeof picture,
        .format = KILN_FORMAT_BGRA,
        .width = info.stream->width,
        .height = info.stream->height,
        .images = {{.image = images[decoded.value % IMAGE_COUNT],
                    .format = VK_FORMAT_B8G8R8A8_UNORM,
                    .final_layout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL}}};
    const kiln_vulkan_work work = {
        .struct_size = sizeof work, .signal_count = 1, .signals = &decoded};
    check(kiln_vulkan_decode(decoder, frame, size, &picture, &work));
  }
  check(kiln_vulkan_decode_finish(decoder));
  printf("decoded %lu frames into images\n", (unsigned long)decoded.value);

  kiln_movie_close(movie);
  kiln_decoder_destroy(decoder);
  kiln_context_destroy(context);
  for (int i = 0; i < IMAGE_COUNT; ++i) {
    vkDestroyImage(gpu.device, images[i], NULL);
    vkFreeMemory(gpu.device, memories[i], NULL);
  }
  vkDestroySemaphore(gpu.device, decoded.semaphore, NULL);
  vkDestroyDevice(gpu.device, NULL);
  vkDestroyInstance(gpu.instance, NULL);
  return 0;
}
