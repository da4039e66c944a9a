// This machine's driver with some functions replaced, to stand in for other GPUs and for failures.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "vulkan/client.hpp"

namespace kiln::test {

// The library reaches it through the loader that a client passes in. Only one may exist at a time.
class Driver {
 public:
  explicit Driver(const Client& client) : handles_(client.handles()) {
    handles_.get_instance_proc_addr = Find<vkGetInstanceProcAddr>;
    Replace<PFN_vkGetDeviceProcAddr>("vkGetDeviceProcAddr", Find<vkGetDeviceProcAddr, VkDevice>);
  }
  ~Driver() { Replacements().clear(); }
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;

  // For contexts that are made afterwards.
  template <class Pointer, class Function>
  void Replace(const char* name, Function function) {
    static std::optional<Function> held;
    held.emplace(function);
    const Pointer call = [](auto... arguments) { return (*held)(arguments...); };
    Replacements()[name] = reinterpret_cast<PFN_vkVoidFunction>(call);
  }

  template <class Change>
  void ChangeProperties(Change change) {
    Replace<PFN_vkGetPhysicalDeviceProperties>(
        "vkGetPhysicalDeviceProperties",
        [change](VkPhysicalDevice gpu, VkPhysicalDeviceProperties* properties) {
          vkGetPhysicalDeviceProperties(gpu, properties);
          change(*properties);
        });
  }

  [[nodiscard]] kiln_vulkan_device& handles() { return handles_; }

  [[nodiscard]] Context MakeContext() const {
    kiln_context* context = nullptr;
    Check(kiln_vulkan_context_create(nullptr, &handles_, &context));
    return Context::Adopt(context);
  }

 private:
  static std::map<std::string, PFN_vkVoidFunction>& Replacements() {
    static std::map<std::string, PFN_vkVoidFunction> replacements;
    return replacements;
  }

  template <auto kFindReal, class Owner = VkInstance>
  static PFN_vkVoidFunction Find(Owner owner, const char* name) {
    return Replacements().contains(name) ? Replacements()[name] : kFindReal(owner, name);
  }

  kiln_vulkan_device handles_;
};

#define KILN_REPLACE(driver, name, ...) (driver).Replace<PFN_##name>(#name, __VA_ARGS__)

}  // namespace kiln::test
