#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace kiln::vulkan {

// A shader that touches a picture is compiled twice, since writing to views needs a feature.
struct Shader {
  std::string_view name;
  bool uses_views;
  std::span<const uint32_t> spirv;
};

// All that the build compiled.
std::span<const Shader> Shaders();
const Shader& ShaderNamed(std::string_view name, bool uses_views);

}  // namespace kiln::vulkan
