#include "pyrowave/gpu/decoder.hpp"

#include <cstring>
#include <utility>

#include "pyrowave/gpu/geometry.hpp"
#include "vulkan/frame_ring.hpp"

namespace kiln::pyrowave {
namespace {

using vulkan::Buffer;
using vulkan::Placement;

// Kernels count the frame's bits in 32-bit numbers.
constexpr size_t kMaxUploadBytes = size_t{1} << 29;
constexpr size_t kIndexBytesPerBlock = size_t{16} * 16;

// What the kernels write for a picture. The CPU converts that if it is not the picture's format.
struct Output {
  int variant;  // For luma.
  PixelFormat format;
  SampleSpace space;
};

Output OutputFor(const OutputPlan& plan, PixelFormat format) {
  const kiln_chroma chroma = plan.transform.chroma;
  if (IsWordRgb(format)) return {kToRgb, format, plan.picture};
  if (format.is_rgb() || format.chroma() != chroma) {
    return {kToPlanes, PixelFormat::Planar(chroma, 16), ScratchSpace(plan.transform)};
  }
  if (format.packing() == Packing::kSemiPlanar) return {kToSemiPlanar, format, plan.picture};
  return {kToPlanes, PixelFormat::Planar(chroma, format.depth()), plan.picture};
}

// What one frame in flight needs for itself.
struct Slot {
  Slot(vulkan::Device& device, const Layout& layout)
      : frame(device, layout.ample_frame_bytes(), Placement::kUpload),
        damage(device, sizeof(uint32_t), Placement::kHost),
        commands(device) {
    StoreLittle(damage.data(), FrameIndex::kAbsent);
  }

  // Waits, and returns the first block that is shorter than its contents, or kAbsent.
  uint32_t Finish(StageTimer& timer) {
    commands.Wait(timer);
    const auto block = LoadLittle<uint32_t>(damage.data());
    StoreLittle(damage.data(), FrameIndex::kAbsent);
    return block;
  }

  void Upload(const vulkan::Device& device, FrameIndex& index) {
    const size_t table_bytes = index.offsets().size_bytes();
    const size_t size = table_bytes + index.frame().size() + FrameIndex::kPadding;
    if (size > kMaxUploadBytes) {
      Fail(KILN_ERROR_OVER_LIMIT, "a frame of ", index.frame().size(),
           " bytes is over the GPU decoder's limit of 512 MiB");
    }
    frame.ReserveAmply(device, size, Placement::kUpload);
    index.Locate(frame.data() + table_bytes);
    std::memcpy(frame.data(), index.offsets().data(), table_bytes);
    std::memset(frame.data() + size - FrameIndex::kPadding, 0, FrameIndex::kPadding);
  }

  Buffer frame;
  Buffer damage;
  vulkan::Commands commands;
};

class GpuDecoder final : public DecoderBackend {
 public:
  GpuDecoder(const Layout& layout, Cpu& cpu, vulkan::Device& device)
      : layout_(layout),
        geometry_(layout),
        device_(device),
        index_(device, kIndexBytesPerBlock * layout.block_count(), Placement::kDevice),
        low_bands_(device, geometry_.low_band_bytes(), Placement::kDevice),
        picture_(device, cpu, vulkan::Direction::kOutOfBuffer) {
    vulkan::CheckBindable(device, {&index_, &low_bands_, &slots_.Next(device_, layout_).frame});
  }

  void Decode(FrameIndex& frame, const OutputPlan& plan, const PictureView& picture,
              StageTimer& timer) override {
    Slot& slot = slots_.Next(device_, layout_);
    Retire(slot);
    slot.Upload(device_, frame);
    timer.EndStage("upload");

    const Output output = OutputFor(plan, picture.format);
    const vulkan::PlaneWords scratch = geometry_.ScratchPlanes(0);
    std::optional<Conversion> on_cpu;
    if (output.format != picture.format) on_cpu.emplace(output.space, plan.picture);
    picture_.Open(picture, output.format, on_cpu,
                  output.variant == kToPlanes ? 0 : scratch.end - scratch.offsets[1]);

    commands_ = &slot.commands;
    commands_->Begin({&picture_.buffer(), &index_, &low_bands_, &slot.frame, &slot.damage},
                     picture_.Bindings());
    commands_->Dispatch({kIndexKernel}, IndexArguments{layout_.block_count()},
                        {geometry_.group_count()});
    commands_->EndStage("index");
    for (int level = kCoarsestLevel; level >= 0; --level) RecordLevel(level, plan, output);
    commands_->EndStage("transform");
    picture_.RecordDownload(*commands_);
    commands_->Submit(timer);
    if (picture_.is_queued()) {
      frame.CheckBlocks();
      timer.EndStage("check");
      slots_.Advance();
      return;
    }

    const auto awake = picture_.PrepareToCopy();
    if (const uint32_t block = slot.Finish(timer); block != FrameIndex::kAbsent) {
      frame.CheckBlocks();
      frame.NoteShortSigns(block);
    }
    picture_.FinishDownload();
    timer.EndStage("copy");
  }

  uint32_t Finish() override {
    for (int age = KILN_VULKAN_FRAMES_IN_FLIGHT; age > 0; --age) {
      if (Slot* slot = slots_.Back(age)) Retire(*slot);
    }
    return std::exchange(unreported_block_, FrameIndex::kAbsent);
  }

 private:
  void Retire(Slot& slot) {
    StageTimer unused;
    unreported_block_ = std::min(unreported_block_, slot.Finish(unused));
  }

  void RecordLevel(int level, const OutputPlan& plan, const Output& output) {
    if (level == kCoarsestLevel) {
      commands_->AcquireImages();
    } else {
      commands_->Barrier();
    }
    Synthesise(output, kToLowBand, level, geometry_.ComponentsWithLowBand(level),
               {.planes = geometry_.FineLowBand(level)});

    const Range planes = geometry_.ComponentsWithPlane(level);
    if (planes.size() == 0) return;
    const Conversion conversion(plan.rounded(), output.space);
    const auto arguments_for = [&](Range components) {
      return SynthesisArguments{
          .planes = geometry_.Planes(output.format, picture_.planes(), components.begin),
          .color = LevelsOf(conversion, components),
          .chroma_offset = static_cast<int>(picture_.planes().end),
          .source_max_code = plan.rounds_to_codes ? plan.to_codes.scale : 0};
    };
    if (output.variant == kToPlanes) {
      Synthesise(output, kToPlanes, level, planes, arguments_for(planes));
      return;
    }

    constexpr Range kChroma{1, kColorComponents};
    if (planes.Contains(kChroma.begin)) {
      SynthesisArguments chroma = arguments_for(kChroma);
      chroma.planes = geometry_.Planes(geometry_.scratch_format(), geometry_.ScratchPlanes(0), 1);
      chroma.planes.offset = chroma.chroma_offset;
      if (output.variant == kToRgb) {
        chroma.color = LevelsOf({plan.transform, ScratchSpace(plan.transform)}, kChroma);
      }
      Synthesise(output, kToPlanes, level, kChroma, chroma);
    }
    if (!planes.Contains(0)) return;
    if (planes.Contains(kChroma.begin)) commands_->Barrier();
    SynthesisArguments luma = arguments_for({0, 1});
    luma.color.chroma_shift = ShiftX(layout_.chroma());
    if (output.variant == kToRgb) luma.color = MatrixOf(conversion, plan.transform, output.format);
    Synthesise(output, output.variant, level, {0, 1}, luma);
  }

  void Synthesise(const Output& output, int variant, int level, Range components,
                  SynthesisArguments arguments) {
    if (components.size() == 0) return;
    arguments.level = geometry_.Level(level, components.begin);
    const PlaneArguments& size = arguments.planes;
    // Without scratch planes no level names the buffer for writing, which validation would mind.
    const bool is_to_views =
        picture_.has_views() && (output.variant == kToPlanes || output.variant == variant);
    const Tiling tiling(size.width + kReach, size.height, components, variant == kToLowBand);
    commands_->Dispatch({kSynthesisKernel.For(is_to_views), variant | tiling.flag}, arguments,
                        tiling.grid);
  }

  const Layout& layout_;
  Geometry geometry_;
  vulkan::Device& device_;
  Buffer index_;
  Buffer low_bands_;
  vulkan::DevicePicture picture_;
  vulkan::FrameRing<Slot> slots_;         // After the buffers, so that its frames end first.
  vulkan::Commands* commands_ = nullptr;  // Of the frame in hand.
  uint32_t unreported_block_ = FrameIndex::kAbsent;
};

}  // namespace

std::unique_ptr<DecoderBackend> MakeGpuDecoder(const Layout& layout, Cpu& cpu,
                                               vulkan::Device& device) {
  return std::make_unique<GpuDecoder>(layout, cpu, device);
}

}  // namespace kiln::pyrowave
