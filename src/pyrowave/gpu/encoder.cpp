#include "pyrowave/gpu/encoder.hpp"

#include <cstring>
#include <utility>
#include <vector>

#include "pyrowave/gpu/geometry.hpp"

namespace kiln::pyrowave {
namespace {

using vulkan::Buffer;
using vulkan::Placement;

constexpr size_t kWordBytes = 4;
constexpr size_t kSubblocksPerGroup = size_t{128} * kBlocksPerGroup;

// Planes of Y'CbCr in the picture's buffer, and what takes them to the transform's samples.
struct Input {
  PixelFormat format;
  vulkan::PlaneWords planes;
  Conversion conversion;
};

class GpuEncoder final : public EncoderBackend {
 public:
  GpuEncoder(const Layout& layout, kiln_effort effort, Cpu& cpu, vulkan::Device& device)
      : layout_(layout),
        geometry_(layout),
        tries_all_scales_(effort == KILN_EFFORT_BEST ? 1 : 0),
        device_(device),
        low_bands_(device, geometry_.low_band_bytes(), Placement::kDevice),
        peaks_(device, ForEachGroup(kSubblocksPerGroup * sizeof(float)), Placement::kDevice),
        upper_rows_(device, 2 * peaks_.size(), Placement::kDevice),
        lower_rows_(device, 2 * peaks_.size(), Placement::kDevice),
        tables_(device, sizeof(Ladder::Scales) + ForEachGroup(kBlocksPerGroup * kWordBytes),
                Placement::kUpload),
        search_(device, kSearchHeaderWords * kWordBytes + ForEachGroup(16 * (kSlots + size_t{1})),
                Placement::kDevice),
        result_(device, geometry_.ample_frame_bytes(), Placement::kHost),
        picture_(device, cpu),
        commands_(device) {
    vulkan::CheckBindable(device, {&low_bands_, &upper_rows_});
    WriteBandOfEachBlock();
  }

  EncodedBlocks Encode(const EncodeJob& job, StageTimer& timer) override {
    if (std::exchange(ladder_depth_, job.ladder.depth()) != job.ladder.depth()) {
      std::memcpy(tables_.data(), &job.ladder.scales(), sizeof(Ladder::Scales));
    }
    result_.ReserveAmply(device_, kResultWords * kWordBytes + job.blocks.size(), Placement::kHost);
    const Input input = OpenPicture(job);

    commands_.Begin({&picture_.buffer(), &low_bands_, &peaks_, &upper_rows_, &lower_rows_, &tables_,
                     &search_, &result_});
    commands_.Clear(search_, kSearchHeaderWords * kWordBytes);
    if (!padding_is_clear_) {
      for (const Buffer* buffer : {&peaks_, &upper_rows_, &lower_rows_}) {
        commands_.Clear(*buffer, buffer->size());
      }
    }
    picture_.Upload(commands_);
    timer.EndStage("copy");
    commands_.EndStage("upload");
    if (IsWordRgb(job.picture.format)) RecordGather(job, input);
    for (int level = 0; level < kLevels; ++level) RecordLevel(level, input);
    commands_.EndStage("transform");
    RecordCoding(job);
    commands_.SubmitAndWait(timer);
    padding_is_clear_ = true;

    const EncodedBlocks blocks{kWordBytes * LoadLittle<uint32_t>(result_.data()),
                               LoadLittle<uint32_t>(result_.data() + kWordBytes)};
    if (blocks.bytes > job.blocks.size()) {
      Fail(KILN_ERROR_DEVICE_LOST, "the GPU returned a frame that is over its budget");
    }
    std::memcpy(job.blocks.data(), result_.data() + kResultWords * kWordBytes, blocks.bytes);
    timer.EndStage("read back");
    return blocks;
  }

 private:
  [[nodiscard]] size_t ForEachGroup(size_t bytes) const {
    return CheckedProduct(geometry_.group_count(), bytes);
  }

  void WriteBandOfEachBlock() {
    std::vector<int> bands(ForEachGroup(kBlocksPerGroup));
    for (const Band& band : layout_.bands()) {
      std::fill_n(&bands[band.first_block], band.columns * band.rows, band.index);
    }
    std::memcpy(tables_.data() + sizeof(Ladder::Scales), bands.data(), bands.size() * kWordBytes);
  }

  Input OpenPicture(const EncodeJob& job) {
    const PixelFormat format = job.picture.format;
    const Conversion direct(job.source, job.transform);
    if (direct.KeepsSites()) {
      picture_.Open(job.picture, format, std::nullopt, 0);
      return {format, picture_.planes(), direct};
    }
    const SampleSpace scratch = ScratchSpace(job.transform);
    const bool gathers = IsWordRgb(format);
    if (gathers) {
      picture_.Open(job.picture, format, std::nullopt, geometry_.ScratchPlanes(0).end);
    } else {
      picture_.Open(job.picture, geometry_.scratch_format(), Conversion(job.source, scratch), 0);
    }
    return {geometry_.scratch_format(),
            geometry_.ScratchPlanes(gathers ? picture_.planes().end : 0),
            Conversion(scratch, job.transform)};
  }

  void RecordGather(const EncodeJob& job, const Input& input) {
    const PixelFormat rgb = job.picture.format;
    GatherArguments arguments{
        .rgb = geometry_.Planes(rgb, picture_.planes(), 0),
        .color = MatrixOf({job.source, ScratchSpace(job.transform)}, job.transform, rgb)};
    std::copy_n(input.planes.offsets.begin(), kColorComponents, arguments.offsets);
    commands_.Barrier();
    commands_.Dispatch(
        {kGatherKernel}, arguments,
        {DivCeil(layout_.width(), 4 * kWorkgroupSize), DivCeil(layout_.height(), 2)});
  }

  void RecordLevel(int level, const Input& input) {
    commands_.Barrier();
    Analyse(kFromLowBand, level, geometry_.ComponentsWithLowBand(level),
            {.planes = geometry_.FineLowBand(level)});

    const Range planes = geometry_.ComponentsWithPlane(level);
    const bool is_paired = input.format.packing() == Packing::kSemiPlanar && planes.begin != 0;
    Analyse(kFromPicture | (input.format.depth() > 8 ? kFromWideSamples : 0) |
                (is_paired ? kFromChromaPairs : 0),
            level, planes,
            {.planes = geometry_.Planes(input.format, input.planes, planes.begin),
             .color = LevelsOf(input.conversion, planes)});
  }

  void Analyse(int variant, int level, Range components, AnalysisArguments arguments) {
    if (components.size() == 0) return;
    arguments.level = geometry_.Level(level, components.begin);
    commands_.Dispatch({kAnalysisKernel, variant}, arguments,
                       {DivCeil(2 * layout_.BandWidth(level), kTileWidth),
                        DivCeil(2 * layout_.BandHeight(level), kTileHeight), components.size()});
  }

  void RecordCoding(const EncodeJob& job) {
    CodingArguments arguments{.block_count = layout_.block_count(),
                              .required_blocks = layout_.coarsest_block_count(),
                              .budget_words = static_cast<int>(job.blocks.size() / kWordBytes),
                              .likely_rung = LikelyRung(layout_, job.blocks.size()),
                              .last_rung = job.ladder.last_rung(),
                              .sequence = static_cast<int>(job.sequence)};
    for (; arguments.round < kRounds; ++arguments.round) {
      commands_.Barrier();
      commands_.Dispatch({kMeasureKernel, tries_all_scales_}, arguments,
                         {geometry_.group_count(), kRungsPerRound});
    }
    commands_.Barrier();
    commands_.Dispatch({kPlaceKernel}, arguments, {1});
    commands_.EndStage("rate control");
    commands_.Barrier();
    commands_.Dispatch({kPackKernel, tries_all_scales_}, arguments, {geometry_.group_count()});
    commands_.EndStage("pack");
  }

  const Layout& layout_;
  Geometry geometry_;
  int tries_all_scales_;
  vulkan::Device& device_;
  Buffer low_bands_;
  Buffer peaks_;
  Buffer upper_rows_;
  Buffer lower_rows_;
  Buffer tables_;
  Buffer search_;
  Buffer result_;
  vulkan::DevicePicture picture_;
  vulkan::Commands commands_;
  int ladder_depth_ = 0;
  // Subblocks outside their band are never written, and must read as zeros.
  bool padding_is_clear_ = false;
};

}  // namespace

std::unique_ptr<EncoderBackend> MakeGpuEncoder(const Layout& layout, kiln_effort effort, Cpu& cpu,
                                               vulkan::Device& device) {
  return std::make_unique<GpuEncoder>(layout, effort, cpu, device);
}

}  // namespace kiln::pyrowave
