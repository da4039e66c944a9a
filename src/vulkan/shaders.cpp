#include "vulkan/shaders.hpp"

#include "base/error.hpp"

namespace kiln::vulkan {
namespace {

// cmake/Shaders.cmake writes this, which defines kShaders.
#include "shaders.inc"

}  // namespace

std::span<const Shader> Shaders() { return kShaders; }

const Shader& ShaderNamed(std::string_view name, bool uses_views) {
  for (const Shader& shader : kShaders) {
    if (shader.uses_views == uses_views && shader.name == name) return shader;
  }
  Fail(KILN_ERROR_INTERNAL, "the library lacks the shader ", name);
}

}  // namespace kiln::vulkan
