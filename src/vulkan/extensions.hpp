#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "vulkan/functions.hpp"

namespace kiln::vulkan {

// Those of some device extensions that the library has a use for.
class Extensions {
 public:
  explicit Extensions(std::span<const char* const> names);
  explicit Extensions(std::span<const VkExtensionProperties> available);

  [[nodiscard]] bool Has(std::string_view name) const;
  // Static strings.
  [[nodiscard]] std::span<const char* const> names() const { return names_; }

 private:
  void AddIfUseful(std::string_view name);

  std::vector<const char*> names_;
};

}  // namespace kiln::vulkan
