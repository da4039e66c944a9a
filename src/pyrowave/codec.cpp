#include "pyrowave/codec.hpp"

#include "pyrowave/backend.hpp"
#include "pyrowave/cpu/decoder.hpp"
#include "pyrowave/cpu/encoder.hpp"
#include "pyrowave/cpu/weighted_error.hpp"
#include "pyrowave/gpu/decoder.hpp"
#include "pyrowave/gpu/encoder.hpp"
#include "pyrowave/syntax/block.hpp"
#include "pyrowave/syntax/verifier.hpp"

namespace kiln::pyrowave {
namespace {

int SourceDepth(const kiln_stream_info& stream, const PictureView& picture) {
  return stream.bit_depth != 0 ? static_cast<int>(stream.bit_depth) : picture.format.depth();
}

// What the frames of a picture signal.
kiln_color EncodedColor(const kiln_stream_info& stream, const PictureView& picture) {
  const kiln_color from_rgb{.range =
                                picture.format.is_rgb() ? KILN_RANGE_FULL : KILN_RANGE_UNKNOWN};
  return SignallableColor(Merge(stream.color, Merge(YcbcrColorOf(picture), from_rgb)));
}

class Decoder final : public FrameDecoder {
 public:
  Decoder(const kiln_stream_info& stream, Cpu& cpu, vulkan::Device* gpu)
      : stream_(stream),
        layout_(stream.width, stream.height, stream.chroma),
        index_(layout_),
        backend_(gpu != nullptr ? MakeGpuDecoder(layout_, cpu, *gpu)
                                : MakeCpuDecoder(layout_, cpu)) {}

  DecodedFrame Decode(Bytes frame, const PictureView& picture, StageTimer& timer) override {
    index_.Build(frame);
    timer.EndStage("parse");
    const kiln_color color = Merge(stream_.color, index_.header().color);
    const OutputPlan plan(TransformSpace(stream_.chroma, color, SourceDepth(stream_, picture)),
                          picture);
    backend_->Decode(index_, plan, picture, timer);
    return {.color = color, .damage = index_.damage()};
  }

 private:
  kiln_stream_info stream_;
  Layout layout_;
  FrameIndex index_;
  std::unique_ptr<DecoderBackend> backend_;
};

class Encoder final : public FrameEncoder {
 public:
  Encoder(const kiln_stream_info& stream, kiln_effort effort, Cpu& cpu, vulkan::Device* gpu)
      : stream_(stream),
        layout_(stream.width, stream.height, stream.chroma),
        ladder_(layout_, stream.bit_depth != 0 ? static_cast<int>(stream.bit_depth) : 8) {
    SignallableColor(stream.color);  // Refuses now what every frame would.
    backend_ = gpu != nullptr ? MakeGpuEncoder(layout_, effort, cpu, *gpu)
                              : MakeCpuEncoder(layout_, effort, cpu);
  }

  [[nodiscard]] kiln_encoder_info Describe() const override {
    return {.min_frame_size =
                kHeaderBytes + size_t{4} * kEmptyBlockWords * layout_.coarsest_block_count(),
            .max_frame_size = kHeaderBytes + size_t{4} * kMaxBlockWords * layout_.block_count()};
  }

  size_t Encode(const PictureView& picture, size_t budget, uint8_t* buffer,
                StageTimer& timer) override {
    const int depth = SourceDepth(stream_, picture);
    if (ladder_.depth() != depth) ladder_ = Ladder(layout_, depth);
    const kiln_color color = EncodedColor(stream_, picture);

    const EncodedBlocks blocks =
        backend_->Encode({.picture = picture,
                          .source = SampleSpace::Of(picture, Merge(stream_.color, color)),
                          .transform = TransformSpace(stream_.chroma, color, depth),
                          .ladder = ladder_,
                          .sequence = sequence_,
                          .blocks = {buffer + kHeaderBytes, budget - kHeaderBytes}},
                         timer);
    FrameHeader{stream_.width, stream_.height, stream_.chroma, color, sequence_, blocks.count}
        .Write(buffer);
    sequence_ = (sequence_ + 1) % kSequenceCount;
    return kHeaderBytes + blocks.bytes;
  }

 private:
  kiln_stream_info stream_;
  Layout layout_;
  Ladder ladder_;
  std::unique_ptr<EncoderBackend> backend_;
  uint32_t sequence_ = 0;
};

SampleSpace OutputSpace(const SampleSpace& transform, const PictureView& picture) {
  SampleSpace space = SampleSpace::Of(picture, {});
  space.color = transform.color;
  return space;
}

kiln_stream_info Probe(Bytes frame) { return FindFrameHeader(frame).ToStreamInfo(); }

std::unique_ptr<FrameDecoder> MakeDecoder(const kiln_stream_info& stream, Cpu& cpu,
                                          vulkan::Device* gpu) {
  return std::make_unique<Decoder>(stream, cpu, gpu);
}

std::unique_ptr<FrameEncoder> MakeEncoder(const kiln_stream_info& stream,
                                          const kiln_encoder_options& options, Cpu& cpu,
                                          vulkan::Device* gpu) {
  return std::make_unique<Encoder>(stream, options.effort, cpu, gpu);
}

}  // namespace

constinit const Codec kCodec{Probe, Verify, MakeDecoder, MakeEncoder};

OutputPlan::OutputPlan(const SampleSpace& transform_space, const PictureView& view)
    : transform(transform_space),
      picture(OutputSpace(transform, view)),
      to_codes{static_cast<float>(transform.codes_per_unit),
               static_cast<float>(transform.code_at_zero)},
      rounds_to_codes(!picture.is_rgb && picture.depth > transform.depth),
      conversion(rounded(), picture) {}

SampleSpace OutputPlan::rounded() const {
  if (!rounds_to_codes) return transform;
  return {.chroma = transform.chroma, .color = transform.color, .depth = transform.depth};
}

std::array<double, kColorComponents> WeightedError(const kiln_stream_info& stream,
                                                   const PictureView& source, Bytes frame,
                                                   const Simd& simd) {
  const Layout layout(stream.width, stream.height, stream.chroma);
  FrameIndex index(layout);
  index.Build(frame);
  const kiln_color color = Merge(stream.color, index.header().color);
  const Conversion conversion(SampleSpace::Of(source, color),
                              TransformSpace(stream.chroma, color, SourceDepth(stream, source)));
  const auto errors = MeasureWeightedError(layout, source, conversion, index, simd);
  if (!index.damage().empty()) Fail(KILN_ERROR_CORRUPT, index.damage());
  return errors;
}

}  // namespace kiln::pyrowave
