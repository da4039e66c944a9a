#include "prores/gpu/decoder.hpp"

#include <cstring>
#include <utility>

#include "prores/gpu/decode_plan.hpp"
#include "vulkan/device_frame.hpp"
#include "vulkan/device_picture.hpp"
#include "vulkan/frame_ring.hpp"

namespace kiln::prores {
namespace {

using vulkan::Buffer;
using vulkan::Placement;

// All that one frame needs, so that frames in flight can overlap.
struct Slot {
  Slot(vulkan::Device& device, Cpu& cpu)
      : frame(device, cpu),
        picture(device, cpu, vulkan::Direction::kOutOfBuffer),
        commands(device) {}

  void Reserve(const vulkan::Device& device, const DecodePlan& plan) {
    tables.Reserve(device, plan.table_bytes(), Placement::kUpload, vulkan::Use::kKernels);
    edges.Reserve(device, plan.edge_bytes(), Placement::kDevice, vulkan::Use::kKernels);
    faults.Reserve(device, plan.fault_bytes(), Placement::kDevice, vulkan::Use::kKernels);
    if (plan.report_bytes() <= report.size()) return;
    report.Reserve(device, plan.report_bytes(), Placement::kHost, vulkan::Use::kKernels);
    std::memset(report.data(), 0, report.size());
  }

  void Finish(StageTimer& timer, FunctionRef<void(int slice, const char* fault)> note) {
    commands.Wait(timer);
    TakeFaults({report.data(), report.size()}, note);
  }

  vulkan::DeviceFrame frame;
  vulkan::DevicePicture picture;
  Buffer tables;
  Buffer edges;
  Buffer faults;
  Buffer report;
  vulkan::Commands commands;
};

class GpuDecoder final : public DecoderBackend {
 public:
  GpuDecoder(Cpu& cpu, vulkan::Device& device) : cpu_(cpu), device_(device) {}

  void Decode(const DecodeJob& job, const PictureView& picture, StageTimer& timer) override {
    const DecodePlan plan(job, picture);
    Slot& slot = slots_.Next(device_, cpu_);
    Retire(slot);
    slot.Reserve(device_, plan);
    slot.picture.Open(picture, plan.scratch_words());
    slot.frame.Open(job.frame.frame(), slot.picture.keeps_frame());
    plan.WriteTables(slot.frame.lead(), slot.tables.data());
    timer.EndStage("upload");

    Record(plan, slot);
    slot.commands.Submit(timer, /*shares_buffers=*/false);
    if (slot.picture.is_queued()) return slots_.Advance();
    const auto awake = slot.picture.PrepareToCopy();
    slot.Finish(timer, [&](int slice, const char* fault) {
      if (slice < std::ssize(job.faults)) job.faults[slice] = fault;
    });
    slot.picture.FinishDownload();
    timer.EndStage("copy");
  }

  std::string Finish() override {
    for (int age = KILN_VULKAN_FRAMES_IN_FLIGHT; age > 0; --age) {
      if (Slot* slot = slots_.Back(age)) Retire(*slot);
    }
    return std::exchange(unreported_damage_, {});
  }

 private:
  void Retire(Slot& slot) {
    StageTimer unused;
    slot.Finish(unused, [&](int slice, const char* fault) {
      if (unreported_damage_.empty())
        unreported_damage_ = Text("slice ", slice, " of a frame in flight is spoiled: ", fault);
    });
  }

  void Record(const DecodePlan& plan, Slot& slot) {
    steps_.Clear();
    plan.AddSteps(slot.picture.ForKernels(), steps_);
    vulkan::Commands& commands = slot.commands;
    commands.Begin(slot.picture.Bindings());
    commands.Bind({slot.picture.buffer(), slot.frame.range(), slot.tables, slot.edges, slot.faults,
                   slot.report});
    commands.Run(steps_);
    slot.picture.RecordDownload(commands);
  }

  Cpu& cpu_;
  vulkan::Device& device_;
  gpu::Plan steps_;
  vulkan::FrameRing<Slot> slots_;
  std::string unreported_damage_;
};

}  // namespace

std::unique_ptr<DecoderBackend> MakeGpuDecoder(Cpu& cpu, vulkan::Device& device) {
  return std::make_unique<GpuDecoder>(cpu, device);
}

}  // namespace kiln::prores
