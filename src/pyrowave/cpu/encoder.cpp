#include "pyrowave/cpu/encoder.hpp"

#include <vector>

#include "base/rate_control.hpp"
#include "pyrowave/cpu/block_coder.hpp"
#include "pyrowave/cpu/picture_transform.hpp"

namespace kiln::pyrowave {
namespace {

constexpr int kBlocksPerTask = 48;
constexpr int kSampleBlocks = 160;

class CpuEncoder final : public EncoderBackend {
 public:
  CpuEncoder(const Layout& layout, kiln_effort effort, Cpu& cpu)
      : layout_(layout),
        cpu_(cpu),
        coder_(BlockCoder::For(cpu.simd(), effort)),
        transform_(layout, cpu),
        coefficients_(cpu.simd(), layout),
        rate_control_(cpu, layout.block_count(), kBlocksPerTask, kSampleBlocks),
        offsets_(layout.block_count()) {}

  EncodedBlocks Encode(const EncodeJob& job, StageTimer& timer) override {
    const auto awake = cpu_.StayAwake();
    transform_.Run(job.picture, Conversion(job.source, job.transform),
                   [&](const Band& band, int column, int strip_row, const Strip& strip) {
                     coefficients_.Store(band, column, strip_row, strip);
                   });
    timer.EndStage("transform");

    rate_control_.Fit({.units = layout_.block_count(),
                       .budget = job.blocks.size() / 4,
                       .last_rung = job.ladder.last_rung(),
                       .likely_rung = LikelyRung(layout_, job.blocks.size()),
                       .measure = [&](int index, int rung) -> size_t {
                         const StoredBlock block = coefficients_.Block(index);
                         return coder_.measure(block, SettingsOf(job.ladder, rung, block, index));
                       }});
    const EncodedBlocks placed = PlaceBlocks();
    timer.EndStage("rate control");

    rate_control_.ForEachUnit(layout_.block_count(), [&](int index) {
      if (rate_control_.SizeOf(index) == 0) return;
      const StoredBlock block = coefficients_.Block(index);
      coder_.write(block, SettingsOf(job.ladder, rate_control_.RungOf(index), block, index), index,
                   job.sequence, &job.blocks[offsets_[index]]);
    });
    timer.EndStage("pack");
    return placed;
  }

 private:
  [[nodiscard]] BlockSettings SettingsOf(const Ladder& ladder, int rung, const StoredBlock& block,
                                         int index) const {
    return {ladder.scales()[rung][block.band], index < layout_.coarsest_block_count()};
  }

  EncodedBlocks PlaceBlocks() {
    EncodedBlocks placed{};
    for (int index = 0; index < layout_.block_count(); ++index) {
      const size_t words = rate_control_.SizeOf(index);
      offsets_[index] = static_cast<uint32_t>(placed.bytes);
      placed.bytes += 4 * words;
      placed.count += words != 0 ? 1 : 0;
    }
    return placed;
  }

  const Layout& layout_;
  Cpu& cpu_;
  const BlockCoder& coder_;
  PictureTransform transform_;
  Coefficients coefficients_;
  RateControl rate_control_;
  std::vector<uint32_t> offsets_;
};

}  // namespace

std::unique_ptr<EncoderBackend> MakeCpuEncoder(const Layout& layout, kiln_effort effort, Cpu& cpu) {
  return std::make_unique<CpuEncoder>(layout, effort, cpu);
}

}  // namespace kiln::pyrowave
