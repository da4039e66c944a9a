#pragma once

#include "vulkan/handles.hpp"

namespace kiln::vulkan {

// A semaphore over another API's, or another process's.
Owned<VkSemaphore> ImportSemaphore(const Device& device, const kiln_vulkan_handle& handle,
                                   const HandleKind& kind);

}  // namespace kiln::vulkan
