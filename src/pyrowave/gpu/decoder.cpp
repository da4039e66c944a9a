#include "pyrowave/gpu/decoder.hpp"

#include <utility>

#include "pyrowave/gpu/decode_plan.hpp"
#include "vulkan/device_picture.hpp"
#include "vulkan/frame_ring.hpp"

namespace kiln::pyrowave {
namespace {

using vulkan::Buffer;
using vulkan::Placement;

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
        index_(device, geometry_.index_bytes(), Placement::kDevice),
        low_bands_(device, geometry_.low_band_bytes(), Placement::kDevice),
        picture_(device, cpu, vulkan::Direction::kOutOfBuffer) {
    slots_.Next(device_, layout_);  // So that a stream that is too large fails here.
  }

  void Decode(FrameIndex& frame, const OutputPlan& output, const PictureView& picture,
              StageTimer& timer) override {
    Slot& slot = slots_.Next(device_, layout_);
    Retire(slot);
    slot.frame.ReserveAmply(device_, UploadSize(frame), Placement::kUpload);
    WriteUpload(frame, slot.frame.data());
    timer.EndStage("upload");

    const DecodePlan plan(geometry_, output, picture);
    picture_.Open(picture, plan.shape(), plan.ConversionOnCpu(), plan.scratch_words());
    Record(plan, slot);
    slot.commands.Submit(timer);
    if (picture_.is_queued()) {
      slots_.Advance();
      frame.CheckBlocks();
      timer.EndStage("check");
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

  void Record(const DecodePlan& plan, Slot& slot) {
    steps_.Clear();
    plan.AddSteps(picture_.ForKernels(), steps_);
    vulkan::Commands& commands = slot.commands;
    commands.Begin(picture_.Bindings());
    commands.Bind({picture_.buffer(), index_, low_bands_, slot.frame, slot.damage});
    commands.Run(steps_);
    picture_.RecordDownload(commands);
  }

  const Layout& layout_;
  Geometry geometry_;
  vulkan::Device& device_;
  gpu::Plan steps_;
  Buffer index_;
  Buffer low_bands_;
  vulkan::DevicePicture picture_;
  vulkan::FrameRing<Slot> slots_;  // After the buffers, so that its frames end first.
  uint32_t unreported_block_ = FrameIndex::kAbsent;
};

}  // namespace

std::unique_ptr<DecoderBackend> MakeGpuDecoder(const Layout& layout, Cpu& cpu,
                                               vulkan::Device& device) {
  device.CheckWorkgroupCount(Geometry(layout).group_count());
  return std::make_unique<GpuDecoder>(layout, cpu, device);
}

}  // namespace kiln::pyrowave
