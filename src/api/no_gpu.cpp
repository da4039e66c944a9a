// Stands in for gpu.cpp and the codecs' GPU back ends. No device opens, so only the first two are
// reached.

#include "api/gpu.hpp"
#include "base/error.hpp"
#include "prores/gpu/decoder.hpp"
#include "prores/gpu/encoder.hpp"
#include "pyrowave/gpu/decoder.hpp"
#include "pyrowave/gpu/encoder.hpp"

namespace kiln {
namespace {

[[noreturn]] void Refuse() { Fail(KILN_ERROR_NO_GPU, "the library was built without Vulkan"); }

}  // namespace

std::shared_ptr<vulkan::Device> OpenGpu(const kiln_context_options& /*options*/) { Refuse(); }
kiln_gpu_info DescribeGpu(uint32_t /*index*/) { Refuse(); }
const char* NameOf(const vulkan::Device& /*gpu*/) { Refuse(); }
uint8_t* AllocateFor(vulkan::Device& /*gpu*/, size_t /*size*/) { Refuse(); }
void RegisterWith(vulkan::Device& /*gpu*/, MutableBytes /*memory*/) { Refuse(); }
void ReleaseFrom(vulkan::Device& /*gpu*/, const uint8_t* /*data*/) { Refuse(); }
void ForgetRegisteredWith(vulkan::Device& /*gpu*/) { Refuse(); }

namespace prores {

std::unique_ptr<DecoderBackend> MakeGpuDecoder(Cpu& /*cpu*/, vulkan::Device& /*device*/) {
  Refuse();
}
std::unique_ptr<FrameEncoder> MakeGpuEncoder(const Settings& /*settings*/, Cpu& /*cpu*/,
                                             vulkan::Device& /*device*/) {
  Refuse();
}

}  // namespace prores

namespace pyrowave {

std::unique_ptr<DecoderBackend> MakeGpuDecoder(const Layout& /*layout*/, Cpu& /*cpu*/,
                                               vulkan::Device& /*device*/) {
  Refuse();
}
std::unique_ptr<EncoderBackend> MakeGpuEncoder(const Layout& /*layout*/, kiln_effort /*effort*/,
                                               Cpu& /*cpu*/, vulkan::Device& /*device*/) {
  Refuse();
}

}  // namespace pyrowave
}  // namespace kiln
