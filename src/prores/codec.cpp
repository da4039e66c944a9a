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

class Decoder final : public FrameDecoder {
 public:
  Decoder(const kiln_stream_info& stream, Cpu& cpu)
      : jobs_(stream), backend_(MakeCpuDecoder(stream, cpu)) {}

  [[nodiscard]] bool can_reduce() const override { return true; }

  [[nodiscard]] kiln_decoder_info Describe(Bytes frame) const override {
    return jobs_.Describe(frame);
  }

  DecodedFrame Decode(Bytes frame, const PictureView& picture, StageTimer& timer) override {
    const DecodeJob job = jobs_.Open(frame, picture);
    timer.EndStage("parse");
    backend_->Decode(job, picture, timer);
    return jobs_.Outcome();
  }

 private:
  JobMaker jobs_;
  std::unique_ptr<DecoderBackend> backend_;
};

kiln_stream_info Probe(Bytes frame) { return FrameHeader::Read(frame).ToStreamInfo(); }

std::unique_ptr<FrameDecoder> MakeDecoder(const kiln_stream_info& stream, Cpu& cpu,
                                          vulkan::Device* gpu) {
  CheckJob(stream, gpu);
  return std::make_unique<Decoder>(stream, cpu);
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
