#include "prores/codec.hpp"

#include "prores/cpu/decoder.hpp"
#include "prores/cpu/encoder.hpp"
#include "prores/gpu/decoder.hpp"
#include "prores/gpu/encoder.hpp"
#include "prores/settings.hpp"
#include "prores/syntax/headers.hpp"
#include "prores/syntax/verifier.hpp"

namespace kiln::prores {
namespace {

void CheckSize(const kiln_stream_info& stream) {
  RequireArgument(stream.width >= 1 && stream.height >= 1 &&
                      std::max(stream.width, stream.height) <= UINT16_MAX,
                  "cannot code ", stream.width, "x", stream.height,
                  ": ProRes pictures have 1 to 65535 pixels a side");
}

// A codec's back ends. The CPU and a GPU differ in their last bits, and copies cost a GPU most of
// its lead, so pictures in memory stay on the CPU unless the caller has demanded the GPU.
template <class Backend>
struct Backends {
  [[nodiscard]] Backend& For(const PictureView& picture) const {
    return picture.images != nullptr || !on_cpu ? *on_gpu : *on_cpu;
  }

  std::unique_ptr<Backend> on_cpu;
  std::unique_ptr<Backend> on_gpu;  // It takes nothing of the GPU before its first frame.
};

class Decoder final : public FrameDecoder, QueuedDecoder {
 public:
  Decoder(const kiln_stream_info& stream, Cpu& cpu, GpuChoice gpu)
      : jobs_(stream),
        backends_{gpu.is_demanded ? nullptr : MakeCpuDecoder(stream, cpu),
                  gpu.device != nullptr ? MakeGpuDecoder(cpu, *gpu.device) : nullptr} {}

  QueuedDecoder* on_gpu() override { return backends_.on_gpu ? this : nullptr; }
  [[nodiscard]] bool keeps_memory_on_cpu() const override { return backends_.on_cpu != nullptr; }
  [[nodiscard]] bool can_reduce() const override { return true; }

  [[nodiscard]] kiln_decoder_info Describe(Bytes frame) const override {
    return jobs_.Describe(frame);
  }

  DecodedFrame Decode(Bytes frame, const PictureView& picture, StageTimer& timer) override {
    const DecodeJob job = jobs_.Open(frame, picture);
    timer.EndStage("parse");
    backends_.For(picture).Decode(job, picture, timer);
    return jobs_.Outcome();
  }

  void Finish() override {
    if (const std::string damage = backends_.on_gpu->Finish(); !damage.empty())
      Fail(KILN_ERROR_DAMAGED, damage);
  }

 private:
  JobMaker jobs_;
  Backends<DecoderBackend> backends_;
};

class Encoder final : public FrameEncoder {
 public:
  Encoder(const Settings& settings, kiln_effort effort, Cpu& cpu, GpuChoice gpu)
      : sizes_(settings.Describe()),
        backends_{gpu.is_demanded ? nullptr : MakeCpuEncoder(settings, effort, cpu),
                  gpu.device != nullptr ? MakeGpuEncoder(settings, cpu, *gpu.device) : nullptr} {}

  QueuedEncoder* on_gpu() override {
    return backends_.on_gpu ? backends_.on_gpu->on_gpu() : nullptr;
  }
  [[nodiscard]] bool keeps_memory_on_cpu() const override { return backends_.on_cpu != nullptr; }
  [[nodiscard]] kiln_encoder_info Describe() const override { return sizes_; }

  size_t Encode(const PictureView& picture, const kiln_frame_options& options, uint8_t* buffer,
                StageTimer& timer) override {
    return backends_.For(picture).Encode(picture, options, buffer, timer);
  }

 private:
  kiln_encoder_info sizes_;
  Backends<FrameEncoder> backends_;
};

kiln_stream_info Probe(Bytes frame) { return FrameHeader::Read(frame).ToStreamInfo(); }

std::unique_ptr<FrameDecoder> MakeDecoder(const kiln_stream_info& stream, Cpu& cpu, GpuChoice gpu) {
  CheckSize(stream);
  return std::make_unique<Decoder>(stream, cpu, gpu);
}

std::unique_ptr<FrameEncoder> MakeEncoder(const kiln_stream_info& stream,
                                          const kiln_encoder_options& options, Cpu& cpu,
                                          GpuChoice gpu) {
  CheckSize(stream);
  if (gpu.device != nullptr && options.effort == KILN_EFFORT_BEST)
    Fail(KILN_ERROR_UNSUPPORTED, "ProRes's best effort runs on the CPU, not on Vulkan");
  return std::make_unique<Encoder>(Settings(stream, options), options.effort, cpu, gpu);
}

}  // namespace

constinit const Codec kCodec{Probe, Verify, Fit, MakeDecoder, MakeEncoder};

}  // namespace kiln::prores
