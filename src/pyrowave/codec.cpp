#include "pyrowave/codec.hpp"

#include <vector>

#include "framekiln/pyrowave.h"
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

// What the frames of a picture signal.
kiln_color EncodedColor(const kiln_stream_info& stream, const PictureView& picture) {
  return SignallableColor(Merge(stream.color, YcbcrColorOf(picture)));
}

void Fit(kiln_stream_info& stream, const PictureView& picture) {
  const PixelFormat& format = picture.format;
  const bool fits_420 =
      format.chroma() == KILN_CHROMA_420 && stream.width % 2 == 0 && stream.height % 2 == 0;
  stream.chroma = fits_420 ? KILN_CHROMA_420 : KILN_CHROMA_444;
  // These are the depths that a PWV1 header holds.
  if (stream.bit_depth == 0)
    stream.bit_depth = format.depth() > 10 ? 16 : RoundUp(format.depth(), 2);
  stream.alpha_depth = 0;
  stream.field_order = KILN_PROGRESSIVE;
  if (format.is_rgb()) stream.color = Merge(stream.color, {.range = KILN_RANGE_FULL});
  stream.color = Merge(stream.color, SignallableColor(stream.color));
}

class Decoder final : public FrameDecoder, QueuedDecoder {
 public:
  Decoder(const kiln_stream_info& stream, Cpu& cpu, vulkan::Device* gpu)
      : stream_(stream),
        layout_(stream.width, stream.height, stream.chroma),
        index_(layout_),
        is_on_gpu_(gpu != nullptr),
        backend_(gpu != nullptr ? MakeGpuDecoder(layout_, cpu, *gpu)
                                : MakeCpuDecoder(layout_, cpu)) {}

  [[nodiscard]] kiln_decoder_info Describe(Bytes frame) const override {
    const int depth = stream_.bit_depth != 0 ? static_cast<int>(stream_.bit_depth) : 16;
    return {.format = PixelFormat::Planar(stream_.chroma, depth).id(),
            .color = FindFrameHeader(frame).ColorIn(stream_)};
  }

  DecodedFrame Decode(Bytes frame, const PictureView& picture, StageTimer& timer) override {
    index_.Open(frame);
    const OutputPlan plan(stream_, index_.header(), picture);
    backend_->Decode(index_, plan, picture, timer);
    return {.color = plan.transform.color, .damage = index_.damage()};
  }

  QueuedDecoder* on_gpu() override { return is_on_gpu_ ? this : nullptr; }

  void Finish() override {
    if (const uint32_t block = backend_->Finish(); block != FrameIndex::kAbsent) {
      Fail(KILN_ERROR_DAMAGED, "block ", block,
           " of a frame in flight ended before the last of its signs");
    }
  }

 private:
  kiln_stream_info stream_;
  Layout layout_;
  FrameIndex index_;
  bool is_on_gpu_;
  std::unique_ptr<DecoderBackend> backend_;
};

class Encoder final : public FrameEncoder, QueuedEncoder {
 public:
  Encoder(const kiln_stream_info& stream, const kiln_encoder_options& options, Cpu& cpu,
          vulkan::Device* gpu)
      : stream_(stream),
        layout_(stream.width, stream.height, stream.chroma),
        ladder_(layout_, stream.bit_depth != 0 ? static_cast<int>(stream.bit_depth) : 8),
        color_(SignallableColor(stream.color)),
        is_on_gpu_(gpu != nullptr) {
    if (options.max_block_size != 0) {
      RequireArgument(options.max_block_size >= KILN_MIN_PACKET_SIZE, "max_block_size is at least ",
                      KILN_MIN_PACKET_SIZE, ", not ", options.max_block_size);
      max_block_words_ = std::min(static_cast<int>(options.max_block_size / 4), kMaxBlockWords);
    }
    backend_ = gpu != nullptr ? MakeGpuEncoder(layout_, options.effort, cpu, *gpu)
                              : MakeCpuEncoder(layout_, options.effort, cpu);
    started_.reserve(kFramesInFlight);
  }

  [[nodiscard]] kiln_encoder_info Describe() const override {
    return {.min_frame_size =
                kHeaderBytes + size_t{4} * kEmptyBlockWords * layout_.coarsest_block_count(),
            .max_frame_size = kHeaderBytes + size_t{4} * kMaxBlockWords * layout_.block_count(),
            .usual_budget = UsualBudget(stream_),
            .chroma = stream_.chroma,
            .color = color_};
  }

  size_t Encode(const PictureView& picture, const kiln_frame_options& options, uint8_t* buffer,
                StageTimer& timer) override {
    RequireArgument(started_.empty(), "frames from images are still in flight; finish them first");
    Start(picture, options, timer);
    return Finish({buffer, options.budget}, timer);
  }

  QueuedEncoder* on_gpu() override { return is_on_gpu_ ? this : nullptr; }

  void Start(const PictureView& picture, const kiln_frame_options& options,
             StageTimer& timer) override {
    CheckRoomInFlight(started_.size());
    const kiln_color color = EncodedColor(stream_, picture);
    const SampleSpace transform = TransformSpace(stream_, color, picture);
    if (ladder_.depth() != transform.depth) ladder_ = Ladder(layout_, transform.depth);
    const uint32_t sequence =
        (options.has_sequence != 0 ? options.sequence : next_sequence_) % kSequenceCount;
    backend_->Start({.picture = picture,
                     .source = SampleSpace::Of(picture, Merge(stream_.color, color)),
                     .transform = transform,
                     .ladder = ladder_,
                     .sequence = sequence,
                     .budget_words = (options.budget - kHeaderBytes) / 4,
                     .max_block_words = max_block_words_},
                    timer);
    started_.push_back(
        {{stream_.width, stream_.height, stream_.chroma, color, sequence}, options.budget});
    next_sequence_ = sequence + 1;
  }

  size_t Finish(MutableBytes buffer, StageTimer& timer) override {
    RequireArgument(!started_.empty(), "no frame is in flight");
    auto [header, budget] = started_.front();
    CheckCapacity(buffer.size(), budget);
    started_.erase(started_.begin());
    const EncodedBlocks blocks = backend_->Finish(&buffer[kHeaderBytes], timer);
    header.block_count = blocks.count;
    header.Write(buffer.data());
    return kHeaderBytes + blocks.bytes;
  }

 private:
  struct StartedFrame {
    FrameHeader header;
    size_t budget;
  };

  kiln_stream_info stream_;
  Layout layout_;
  Ladder ladder_;
  kiln_color color_;
  bool is_on_gpu_;
  int max_block_words_ = kMaxBlockWords;
  std::unique_ptr<EncoderBackend> backend_;
  std::vector<StartedFrame> started_;
  uint32_t next_sequence_ = 0;
};

kiln_stream_info Probe(Bytes frame) { return FindFrameHeader(frame).ToStreamInfo(); }

std::unique_ptr<FrameDecoder> MakeDecoder(const kiln_stream_info& stream, Cpu& cpu, GpuChoice gpu) {
  return std::make_unique<Decoder>(stream, cpu, gpu.device);
}

std::unique_ptr<FrameEncoder> MakeEncoder(const kiln_stream_info& stream,
                                          const kiln_encoder_options& options, Cpu& cpu,
                                          GpuChoice gpu) {
  return std::make_unique<Encoder>(stream, options, cpu, gpu.device);
}

}  // namespace

constinit const Codec kCodec{Probe, Verify, Fit, MakeDecoder, MakeEncoder};

size_t UsualBudget(const kiln_stream_info& stream) {
  const uint64_t pixels = std::min<uint64_t>(uint64_t{stream.width} * stream.height, UINT32_MAX);
  const uint64_t bytes =
      pixels * (stream.chroma == KILN_CHROMA_444 ? 600'000 : 400'000) / (uint64_t{1920} * 1080);
  // Small pictures have denser detail.
  return std::max<size_t>(bytes, 16'000);
}

std::array<double, kColorComponents> WeightedError(const kiln_stream_info& stream,
                                                   const PictureView& source, Bytes frame,
                                                   const Simd& simd) {
  const Layout layout(stream.width, stream.height, stream.chroma);
  FrameIndex index(layout);
  index.Build(frame);
  const kiln_color color = index.header().ColorIn(stream);
  const Conversion conversion(SampleSpace::Of(source, color),
                              TransformSpace(stream, color, source));
  const auto errors = MeasureWeightedError(layout, source, conversion, index, simd);
  if (!index.damage().empty()) Fail(KILN_ERROR_CORRUPT, index.damage());
  return errors;
}

}  // namespace kiln::pyrowave
