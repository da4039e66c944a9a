#include "prores/codec.hpp"

#include "prores/cpu/decoder.hpp"
#include "prores/cpu/encoder.hpp"
#include "prores/settings.hpp"
#include "prores/syntax/headers.hpp"
#include "prores/syntax/verifier.hpp"

namespace kiln::prores {
namespace {

void CheckJob(const kiln_stream_info& stream, const vulkan::Device* gpu) {
  if (gpu != nullptr) Fail(KILN_ERROR_UNSUPPORTED, "ProRes runs on the CPU, not on Vulkan");
  RequireArgument(stream.width >= 1 && stream.height >= 1 &&
                      std::max(stream.width, stream.height) <= UINT16_MAX,
                  "cannot code ", stream.width, "x", stream.height,
                  ": ProRes pictures have 1 to 65535 pixels a side");
}

kiln_stream_info Probe(Bytes frame) { return FrameHeader::Read(frame).ToStreamInfo(); }

std::unique_ptr<FrameDecoder> MakeDecoder(const kiln_stream_info& stream, Cpu& cpu,
                                          vulkan::Device* gpu) {
  CheckJob(stream, gpu);
  return MakeCpuDecoder(stream, cpu);
}

std::unique_ptr<FrameEncoder> MakeEncoder(const kiln_stream_info& stream,
                                          const kiln_encoder_options& options, Cpu& cpu,
                                          vulkan::Device* gpu) {
  CheckJob(stream, gpu);
  return MakeCpuEncoder(stream, options, cpu);
}

}  // namespace

constinit const Codec kCodec{Probe, Verify, Fit, MakeDecoder, MakeEncoder};

}  // namespace kiln::prores
