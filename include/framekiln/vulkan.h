/* PyroWave and ProRes between frames in memory and pictures that stay on the GPU.
 *
 * Level 0 and layer 0 of an image are used, from its top left corner. With views, shaders read or
 * write it, which is fastest. Without, transfer commands do, which works for every format:
 *
 *                  to encode from                 to decode into
 *   with views     VK_IMAGE_USAGE_SAMPLED_BIT     VK_IMAGE_USAGE_STORAGE_BIT, and the feature
 *                                                 shaderStorageImageWriteWithoutFormat
 *   without        ..._TRANSFER_SRC_BIT           ..._TRANSFER_DST_BIT
 *
 * docs/host.md and docs/client.md are the guides for PyroWave, and docs/gpu.md for ProRes.
 */
#ifndef FRAMEKILN_VULKAN_H
#define FRAMEKILN_VULKAN_H

#include <vulkan/vulkan_core.h>

#include "framekiln/framekiln.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Devices ---- */

typedef struct kiln_vulkan_requirements {
  uint32_t struct_size;
  /* The least apiVersion of the instance. Only views and timelines need features. */
  uint32_t api_version;
  /* The best family for a queue of the codecs' own, often one without graphics. Any family with
   * compute works. */
  uint32_t queue_family;
  /* Device extensions that this GPU has and that the library can use. None is required: they serve
   * kiln_memory_register, kiln_vulkan_import and timeline semaphores. The strings are static. */
  uint32_t extension_count;
  const char* extensions[16];
} kiln_vulkan_requirements;

typedef struct kiln_vulkan_device {
  uint32_t struct_size;
  uint32_t queue_family;
  /* Default: the system loader's. */
  PFN_vkGetInstanceProcAddr get_instance_proc_addr;
  VkInstance instance;
  VkPhysicalDevice physical_device;
  VkDevice device;
  VkQueue queue;
  /* The device's enabled extensions. */
  const char* const* extensions;
  uint32_t extension_count;
  /* Called around each use of the queue. Without them, nothing else may use it during a call. */
  void (*lock_queue)(void* opaque);
  void (*unlock_queue)(void* opaque);
  void* opaque;
  /* Nonzero makes kiln_decode and kiln_encode use this device for ProRes too. Default: only the
   * functions of this header do, and ProRes in memory is coded on the CPU. */
  uint32_t takes_all_prores;
  /* More queues of the same family, on which independent frames
   * overlap. They are used under the same lock. Default: such frames take turns on `queue`. */
  uint32_t side_queue_count;
  const VkQueue* side_queues;
} kiln_vulkan_device;

/* Reads only the loader, the instance and the physical device. KILN_ERROR_NO_GPU if it is unfit. */
KILN_API kiln_status kiln_vulkan_query(const kiln_vulkan_device* device,
                                       kiln_vulkan_requirements* requirements);

/* A context on the caller's device, which must outlive it, its codecs and its imports. The options'
 * backend, gpu_id and side_queue_count are not read. options may be NULL. */
KILN_API kiln_status kiln_vulkan_context_create(const kiln_context_options* options,
                                                const kiln_vulkan_device* device,
                                                kiln_context** context);

/* The device of any context with a GPU. To use its queue, hold the lock that comes with it. */
KILN_API kiln_status kiln_vulkan_context_describe(const kiln_context* context,
                                                  kiln_vulkan_device* device);

/* ---- Pictures ---- */

typedef struct kiln_vulkan_image {
  VkImage image;
  VkFormat format;
  /* As the work starts. It may be undefined for decoding. */
  VkImageLayout layout;
  /* As it ends. Default: as it started, or VK_IMAGE_LAYOUT_GENERAL if that was undefined. */
  VkImageLayout final_layout;
  /* VK_QUEUE_FAMILY_EXTERNAL or VK_QUEUE_FAMILY_FOREIGN_EXT to take the image from there and give
   * it back; keep such an image in the general layout. Default: the context's queue family owns
   * it already, or shares it concurrently. */
  uint32_t external_family;
} kiln_vulkan_image;

typedef struct kiln_vulkan_picture {
  uint32_t struct_size;
  /* Planar or semi-planar in the stream's subsampling, RGBA, BGRA or RGB10A2. ProRes, and either
   * codec with a crop, also takes other subsamplings, a plane of alpha, grey, and RGBA in 16 bits
   * or in floats, and in a buffer every format. */
  kiln_pixel_format format;
  /* The stream's, unless there is a crop or prores.h allows less. The images may be larger. */
  uint32_t width;
  uint32_t height;
  /* Encoding reads it, and decoding sets it. PyroWave's Y'CbCr must have the stream's matrix and
   * siting. */
  kiln_color color;
  /* One for each plane (R8, R16, R8G8, R16G16), or one that holds them all. */
  kiln_vulkan_image images[3];
  /* None, or one for each plane. They have UNORM or SFLOAT formats, not sRGB or 10X6, and no
   * swizzle. */
  VkImageView views[3];

  /* The fourth plane of a YUVA format. */
  kiln_vulkan_image alpha_image;
  VkImageView alpha_view;
  /* In place of images: the planes back to back, in the bytes that kiln_picture_measure counts. The
   * buffer needs VK_BUFFER_USAGE_TRANSFER_DST_BIT to decode into, or ..._SRC_BIT to encode from. */
  VkBuffer buffer;
  VkDeviceSize buffer_offset;
  /* The bytes that may be used from that offset. */
  VkDeviceSize buffer_size;
  /* Encoding reads it, and decoding sets it. */
  kiln_field_order field_order;
  /* For encoding, as in kiln_picture. Decoders follow kiln_decoder_set_crop. */
  kiln_rectangle crop;
} kiln_vulkan_picture;

/* ---- Work ---- */

/* The frames that a decoder or an encoder can have in flight. */
#define KILN_VULKAN_FRAMES_IN_FLIGHT 4
#define KILN_VULKAN_MAX_SEMAPHORES 8

typedef struct kiln_vulkan_semaphore {
  VkSemaphore semaphore;
  /* 0 for a binary semaphore. For a timeline, 0 needs VK_KHR_timeline_semaphore among the device's
   * extensions. */
  uint64_t value;
} kiln_vulkan_semaphore;

typedef struct kiln_vulkan_work {
  uint32_t struct_size;
  /* The images are left alone until all `waits` are signalled, and are done with before any of
   * `signals` is. */
  uint32_t wait_count;
  uint32_t signal_count;
  const kiln_vulkan_semaphore* waits;
  const kiln_vulkan_semaphore* signals;
  /* If set, there are no semaphores: the work is recorded here, outside a render pass, and changes
   * the compute bindings. Submit a codec's frames in order to the context's queue. Each must have
   * run before the codec's fourth frame after it is started, and before the codec is destroyed.
   * After any error but KILN_ERROR_DAMAGED it may hold part of a frame: do not submit it. */
  VkCommandBuffer command_buffer;
  /* For decoding. Nonzero promises that the frame's bytes stay as they are until the work is done.
   * ProRes in memory from kiln_memory_allocate or kiln_memory_register is then not copied. */
  uint32_t keeps_frame;
  /* For decoding ProRes without a command buffer. Nonzero lets the frame run beside others, on a
   * side queue if the context has any. Only its semaphores and kiln_vulkan_decode_finish then order
   * it, and frames may end in any order. So each frame in flight needs images, and semaphores to
   * signal, of its own. */
  uint32_t is_independent;
} kiln_vulkan_work;

/* Without `work`, it returns when the images are written. With it, it returns at once, unless it
 * must first wait for the oldest of the frames in flight. The frame's bytes are copied, unless
 * the work says that they are kept. */
KILN_API kiln_status kiln_vulkan_decode(kiln_decoder* decoder, const void* frame, size_t size,
                                        kiln_vulkan_picture* picture, const kiln_vulkan_work* work);
/* Waits for all submitted frames. Reports a lost device, and damage that only the GPU could see. */
KILN_API kiln_status kiln_vulkan_decode_finish(kiln_decoder* decoder);

/* Starts a frame, which for PyroWave needs a budget, and returns at once. `work` may be NULL. */
KILN_API kiln_status kiln_vulkan_encode(kiln_encoder* encoder, const kiln_vulkan_picture* picture,
                                        const kiln_frame_options* options,
                                        const kiln_vulkan_work* work);
/* Waits for the oldest frame in flight, and copies it to a buffer that holds its budget and
 * max_alpha_size. A recorded frame must have run. */
KILN_API kiln_status kiln_vulkan_encode_finish(kiln_encoder* encoder, void* buffer, size_t capacity,
                                               size_t* size);

/* ---- Foreign images and fences ---- */

typedef enum kiln_handle_kind KILN_INT {
  /* Descriptors. An opaque image has a dedicated allocation and optimal tiling. */
  KILN_HANDLE_OPAQUE_FD_IMAGE = 1,
  KILN_HANDLE_DMA_BUF = 2,
  KILN_HANDLE_OPAQUE_FD_SEMAPHORE = 3,
  KILN_HANDLE_OPAQUE_FD_TIMELINE = 4,
  /* Shared NT handles. A fence of either version becomes a timeline semaphore. */
  KILN_HANDLE_D3D11_TEXTURE = 5,
  KILN_HANDLE_D3D12_RESOURCE = 6,
  KILN_HANDLE_D3D_FENCE = 7,
  /* An id<MTLTexture>, and an id<MTLSharedEvent>, which becomes a timeline semaphore. */
  KILN_HANDLE_METAL_TEXTURE = 8,
  KILN_HANDLE_METAL_EVENT = 9
} kiln_handle_kind;

typedef struct kiln_vulkan_handle {
  uint32_t struct_size;
  kiln_handle_kind kind;
  /* It stays the caller's, and may be closed once the import returns. */
  intptr_t handle;

  /* For images. Those of another Vulkan device need the usage and flags that made them. None may be
   * disjoint, sparse or protected. */
  VkFormat format;
  uint32_t width;
  uint32_t height;
  /* Default: both transfer bits. */
  VkImageUsageFlags usage;
  VkImageCreateFlags flags;

  /* For a dma-buf, all of whose planes lie in that one buffer. */
  uint32_t plane_count;
  uint64_t drm_modifier;
  uint64_t plane_offsets[4];
  uint64_t plane_strides[4];
} kiln_vulkan_handle;

/* Either an image, ready to be copied into a kiln_vulkan_picture, or a semaphore. */
typedef struct kiln_vulkan_imported {
  kiln_vulkan_image image;
  VkSemaphore semaphore;
} kiln_vulkan_imported;

/* KILN_ERROR_UNSUPPORTED if the system or the device lacks that kind of handle. */
KILN_API kiln_status kiln_vulkan_import(kiln_context* context, const kiln_vulkan_handle* handle,
                                        const kiln_vulkan_imported** imported);
/* No work may still use it. */
KILN_API void kiln_vulkan_release(const kiln_vulkan_imported* imported);

#ifdef __cplusplus
}
#endif

#endif
