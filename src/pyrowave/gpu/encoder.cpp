#include "pyrowave/gpu/encoder.hpp"

#include <cstring>
#include <map>
#include <vector>

#include "codec/rate_control.hpp"
#include "gpu/scaler.hpp"
#include "pyrowave/gpu/geometry.hpp"
#include "vulkan/device_picture.hpp"
#include "vulkan/frame_ring.hpp"

namespace kiln::pyrowave {
namespace {

using vulkan::Buffer;
using vulkan::Placement;

constexpr size_t kWordBytes = 4;
constexpr int kSampleBlocks = 400;
constexpr int kWorkgroupsAfterMiss = 160;
constexpr size_t kSubblocksPerGroup = size_t{128} * kBlocksPerGroup;

// Planes of Y'CbCr, and what takes them to the transform's samples.
struct Input {
  PixelFormat format;
  PlaneWords planes;
  Conversion conversion;
  bool is_in_views = false;
};

bool Gathers(const PictureView& picture) { return IsWordRgb(picture.format) && !picture.crop; }

// What one frame in flight needs for itself.
struct Slot {
  static constexpr uint32_t kNotRun = UINT32_MAX;

  Slot(vulkan::Device& device, const Layout& layout)
      : result(device, layout.ample_frame_bytes(), Placement::kHost), commands(device) {}

  Buffer result;
  vulkan::Commands commands;
  size_t budget_words = 0;
};

class GpuEncoder final : public EncoderBackend {
 public:
  GpuEncoder(const Layout& layout, kiln_effort effort, Cpu& cpu, vulkan::Device& device)
      : layout_(layout),
        geometry_(layout),
        effort_(effort),
        device_(device),
        low_bands_(device, geometry_.low_band_bytes(), Placement::kDevice),
        peaks_(device, ForEachGroup(kSubblocksPerGroup * sizeof(float)), Placement::kDevice),
        upper_rows_(device, 2 * peaks_.size(), Placement::kDevice),
        lower_rows_(device, 2 * peaks_.size(), Placement::kDevice),
        search_(device, kSearchHeaderWords * kWordBytes + ForEachGroup(16 * (kSlots + size_t{1})),
                Placement::kDevice),
        picture_(device, cpu, vulkan::Direction::kIntoBuffer) {
    // Subblocks outside their band are never written, and must read as zeros.
    vulkan::Commands& commands = slots_.Next(device_, layout_).commands;
    commands.Begin();
    for (const Buffer* buffer : {&peaks_, &upper_rows_, &lower_rows_, &search_})
      commands.Clear(*buffer);
    StageTimer unused;
    commands.Submit(unused);
  }

  void Start(const EncodeJob& job, StageTimer& timer) override {
    Slot& slot = slots_.Next(device_, layout_);
    StageTimer unused;
    slot.commands.Wait(unused);
    slot.result.ReserveAmply(device_, (kResultWords + job.budget_words) * kWordBytes,
                             Placement::kHost);
    slot.budget_words = job.budget_words;
    StoreLittle(slot.result.data(), Slot::kNotRun);

    plan_.Clear();
    const bool scales =
        gpu::IsScaledByKernels(job.picture, job.picture.size(), geometry_.scratch_shape().size());
    const Input input = scales ? OpenAndScale(job) : OpenPicture(job);
    if (Gathers(job.picture)) AddGather(job, input);
    for (int level = 0; level < kLevels; ++level) AddLevel(level, input);
    plan_.EndStage("transform");
    AddCoding(job);

    vulkan::Commands& commands = slot.commands;
    commands.Begin(picture_.Bindings());
    commands.Bind({picture_.buffer(), low_bands_, peaks_, upper_rows_, lower_rows_,
                   TablesFor(job.ladder), search_, slot.result});
    picture_.Upload(commands);
    timer.EndStage("copy");
    commands.Run(plan_);
    commands.Submit(timer);
    slots_.Advance();
    ++in_flight_;
  }

  EncodedBlocks Finish(uint8_t* blocks, StageTimer& timer) override {
    Slot& slot = *slots_.Back(in_flight_);
    if (--in_flight_ == 0) slots_.Retreat();
    slot.commands.Wait(timer);
    const auto words = LoadLittle<uint32_t>(slot.result.data());
    RequireArgument(words != Slot::kNotRun, "the frame's commands have not run");
    if (words > slot.budget_words)
      Fail(KILN_ERROR_DEVICE_LOST, "the GPU returned a frame that is over its budget");
    std::memcpy(blocks, slot.result.data() + kResultWords * kWordBytes, words * kWordBytes);
    timer.EndStage("read back");
    return {words * kWordBytes, LoadLittle<uint32_t>(slot.result.data() + kWordBytes)};
  }

 private:
  [[nodiscard]] size_t ForEachGroup(size_t bytes) const {
    return CheckedProduct(geometry_.group_count(), bytes);
  }

  // The ladder's scales, and then the band of each block.
  const Buffer& TablesFor(const Ladder& ladder) {
    Buffer& tables = tables_[ladder.depth()];
    if (tables.size() != 0) return tables;
    std::vector<int> bands(ForEachGroup(kBlocksPerGroup));
    for (const Band& band : layout_.bands())
      std::fill_n(&bands[band.first_block], band.columns * band.rows, band.index);
    tables =
        Buffer(device_, sizeof(Ladder::Scales) + bands.size() * kWordBytes, Placement::kUpload);
    std::memcpy(tables.data(), &ladder.scales(), sizeof(Ladder::Scales));
    std::memcpy(tables.data() + sizeof(Ladder::Scales), bands.data(), bands.size() * kWordBytes);
    return tables;
  }

  Input OpenPicture(const EncodeJob& job) {
    const PixelFormat format = job.picture.format;
    const Conversion direct(job.source, job.transform);
    if (direct.KeepsSites() && !job.picture.crop) {
      picture_.Open(job.picture, 0);
      return {format, picture_.planes(), direct, picture_.has_views()};
    }
    const SampleSpace scratch = ScratchSpace(job.transform);
    const bool gathers = Gathers(job.picture);
    if (gathers) {
      picture_.Open(job.picture, geometry_.ScratchPlanes(0).end);
    } else {
      picture_.Open(job.picture, geometry_.scratch_shape(), Conversion(job.source, scratch), 0);
    }
    return {geometry_.scratch_format(),
            geometry_.ScratchPlanes(gathers ? picture_.planes().end : 0),
            Conversion(scratch, job.transform)};
  }

  Input OpenAndScale(const EncodeJob& job) {
    const SampleSpace scratch = ScratchSpace(job.transform);
    const gpu::InputScaler scaler(job.picture, job.picture.field_count(), {job.source, scratch},
                                  geometry_.scratch_shape());
    picture_.Open(job.picture, scaler.scratch_words());
    return {geometry_.scratch_format(), scaler.AddSteps(picture_.ForKernels(), plan_).words,
            Conversion(scratch, job.transform)};
  }

  void AddGather(const EncodeJob& job, const Input& input) {
    const PixelFormat rgb = job.picture.format;
    GatherArguments arguments{
        .rgb = geometry_.Planes(rgb, picture_.planes(), 0),
        .color = gpu::MatrixOf({job.source, ScratchSpace(job.transform)}, job.transform, rgb)};
    std::copy_n(input.planes.offsets.begin(), kColorComponents, arguments.offsets);
    plan_.Add({.shader = kGatherShader, .may_use_views = true}, arguments,
              {DivCeil(layout_.width(), 4 * kWorkgroupSize), DivCeil(layout_.height(), 2)});
    plan_.Barrier();
  }

  void AddLevel(int level, const Input& input) {
    if (level > 0) plan_.Barrier();
    Analyse(kFromLowBand, false, level, geometry_.ComponentsWithLowBand(level),
            {.planes = geometry_.FineLowBand(level)});

    const Range planes = geometry_.ComponentsWithPlane(level);
    const bool is_paired = input.format.packing() == Packing::kSemiPlanar && planes.begin != 0;
    Analyse(kFromPicture | (input.format.depth() > 8 ? kFromWideSamples : 0) |
                (is_paired ? kFromChromaPairs : 0),
            input.is_in_views, level, planes,
            {.planes = geometry_.Planes(input.format, input.planes, planes.begin),
             .color = gpu::LevelsOf(input.conversion, planes)});
  }

  void Analyse(int variant, bool is_from_views, int level, Range components,
               AnalysisArguments arguments) {
    if (components.size() == 0) return;
    arguments.level = geometry_.Level(level, components.begin);
    const Tiling tiling(2 * layout_.BandWidth(level), 2 * layout_.BandHeight(level), components,
                        variant == kFromLowBand);
    plan_.Add({kAnalysisShader, variant | tiling.flag, is_from_views}, arguments, tiling.grid);
  }

  void AddCoding(const EncodeJob& job) {
    CodingArguments arguments{.block_count = layout_.block_count(),
                              .required_blocks = layout_.coarsest_block_count(),
                              .budget_words = static_cast<int>(job.budget_words),
                              .max_block_words = job.max_block_words,
                              .likely_rung = LikelyRung(layout_, kWordBytes * job.budget_words),
                              .last_rung = job.ladder.last_rung(),
                              .sequence = static_cast<int>(job.sequence),
                              .sample_stride = SampleStride(layout_.block_count(), kSampleBlocks),
                              .round = kSampleRound};
    const int variant = (effort_ == KILN_EFFORT_BEST ? kWithAllScales : 0) |
                        (job.max_block_words < kMaxBlockWords ? kWithSizeLimit : 0);
    const auto measure = [&](int groups, int rungs) {
      plan_.Barrier();
      plan_.Add({kMeasureShader, variant}, arguments, {groups, rungs});
      ++arguments.round;
    };
    measure(DivCeil(geometry_.group_count(), arguments.sample_stride), kSampledRungs);
    measure(geometry_.group_count(), kRungsPerRound);
    // Later rounds rarely have anything to do, so they start few workgroups.
    while (arguments.round < kRounds)
      measure(std::min(geometry_.group_count(), kWorkgroupsAfterMiss), kRungsPerRound);
    plan_.Barrier();
    plan_.Add({kPlaceShader, device_.WorkgroupSizeUpTo(kMostPlacers)}, arguments, {1});
    plan_.EndStage("rate control");
    plan_.Barrier();
    plan_.Add({kPackShader, variant}, arguments, {geometry_.group_count()});
    plan_.EndStage("pack");
  }

  const Layout& layout_;
  Geometry geometry_;
  kiln_effort effort_;
  vulkan::Device& device_;
  Buffer low_bands_;
  Buffer peaks_;
  Buffer upper_rows_;
  Buffer lower_rows_;
  std::map<int, Buffer> tables_;  // By depth.
  Buffer search_;
  vulkan::DevicePicture picture_;
  vulkan::FrameRing<Slot> slots_;  // After the buffers, so that its frames end first.
  gpu::Plan plan_;
  int in_flight_ = 0;
};

}  // namespace

std::unique_ptr<EncoderBackend> MakeGpuEncoder(const Layout& layout, kiln_effort effort, Cpu& cpu,
                                               vulkan::Device& device) {
  device.CheckWorkgroupCount(Geometry(layout).group_count());
  return std::make_unique<GpuEncoder>(layout, effort, cpu, device);
}

}  // namespace kiln::pyrowave
