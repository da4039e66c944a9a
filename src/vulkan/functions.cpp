#include "vulkan/functions.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include "base/error.hpp"

namespace kiln::vulkan {
namespace {

// The library stays loaded: drivers leave threads and exit handlers behind.
PFN_vkGetInstanceProcAddr OpenLoader() {
#ifdef _WIN32
  const HMODULE library = LoadLibraryExA("vulkan-1.dll", nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  const auto find = [&](const char* name) {
    return reinterpret_cast<void*>(GetProcAddress(library, name));
  };
#else
#ifdef __APPLE__
  void* library = dlopen("libvulkan.1.dylib", RTLD_NOW | RTLD_LOCAL);
#else
  void* library = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
#endif
  const auto find = [&](const char* name) { return dlsym(library, name); };
#endif
  if (library == nullptr) return nullptr;
  return reinterpret_cast<PFN_vkGetInstanceProcAddr>(find("vkGetInstanceProcAddr"));
}

}  // namespace

#define KILN_LOAD_FUNCTION(name) name = reinterpret_cast<PFN_##name>(lookup(owner, #name));

void InstanceFunctions::Load(PFN_vkGetInstanceProcAddr lookup, VkInstance owner) {
  KILN_INSTANCE_FUNCTIONS(KILN_LOAD_FUNCTION);
}

void DeviceFunctions::Load(PFN_vkGetDeviceProcAddr lookup, VkDevice owner) {
  KILN_DEVICE_FUNCTIONS(KILN_LOAD_FUNCTION);
}

PFN_vkGetInstanceProcAddr SystemLoader() {
  static const PFN_vkGetInstanceProcAddr kLoader = OpenLoader();
  if (kLoader == nullptr) Fail(KILN_ERROR_NO_GPU, "the Vulkan loader is not installed");
  return kLoader;
}

void Check(VkResult result, const char* action) {
  switch (result) {
    case VK_SUCCESS:
      return;
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_MEMORY_MAP_FAILED:
    case VK_ERROR_TOO_MANY_OBJECTS:
      Fail(KILN_ERROR_OUT_OF_MEMORY, "Vulkan could not ", action, ": out of memory");
    case VK_ERROR_DEVICE_LOST:
      Fail(KILN_ERROR_DEVICE_LOST, "Vulkan could not ", action, ": the GPU was lost");
    case VK_ERROR_INCOMPATIBLE_DRIVER:
      Fail(KILN_ERROR_NO_GPU, "no Vulkan 1.1 driver is installed");
    default:
      Fail(KILN_ERROR_NO_GPU, "Vulkan could not ", action, ": error ", int{result});
  }
}

}  // namespace kiln::vulkan
