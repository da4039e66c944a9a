// What importing images and importing semaphores share.
#pragma once

#include <array>
#include <bit>

#include "base/error.hpp"
#include "vulkan/device.hpp"

// These need Vulkan's core header before them.
#include <vulkan/vulkan_metal.h>
#ifdef _WIN32
#include <windows.h>
// That one must come first.
#include <vulkan/vulkan_win32.h>
#else
#include <fcntl.h>
#include <unistd.h>
#endif

namespace kiln::vulkan {

struct HandleKind {
  const char* name;
  std::array<const char*, 2> extensions;
  // Of memory for an image, and otherwise of a semaphore. Metal's objects have none.
  uint32_t handle_type;
  bool is_image;
  bool is_timeline = false;
};

// Fails if the device lacks the extensions for it.
const HandleKind& KindOf(const Device& device, const kiln_vulkan_handle& handle);

// As Check, but a handle that the driver refuses is the caller's fault.
void CheckImport(VkResult result, const char* name);

#ifndef _WIN32
// The driver takes over the descriptor of an import that succeeds, so it gets a copy.
template <class Use>
VkResult GiveCopyOf(intptr_t descriptor, Use use) {
  const int copy = fcntl(static_cast<int>(descriptor), F_DUPFD_CLOEXEC, 0);
  RequireArgument(copy >= 0, "descriptor ", descriptor, " is not open");
  const VkResult result = use(copy);
  if (result != VK_SUCCESS) close(copy);
  return result;
}
#endif

template <class Pointer>
Pointer PointerIn(const kiln_vulkan_handle& handle) {
  return std::bit_cast<Pointer>(handle.handle);
}

}  // namespace kiln::vulkan
