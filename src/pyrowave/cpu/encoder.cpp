#include "pyrowave/cpu/encoder.hpp"

#include <vector>

#include "codec/rate_control.hpp"
#include "pyrowave/cpu/block_coder.hpp"
#include "pyrowave/cpu/picture_transform.hpp"

namespace kiln::pyrowave {
namespace {

constexpr int kBlocksPerTask = 48;
constexpr int kSampleBlocks = 160;

std::vector<int> BlocksTopDown(const Layout& layout) {
  std::vector<int> blocks;
  for (int row = 0; std::ssize(blocks) < layout.block_count(); ++row) {
    for (const Band& band : layout.bands()) {
      if (row % (1 << band.level) != 0 || row >> band.level >= band.rows) continue;
      for (int column = 0; column < band.columns; ++column)
        blocks.push_back(band.first_block + (row >> band.level) * band.columns + column);
    }
  }
  return blocks;
}

class CpuEncoder final : public EncoderBackend {
 public:
  CpuEncoder(const Layout& layout, kiln_effort effort, Cpu& cpu)
      : layout_(layout),
        cpu_(cpu),
        coder_(BlockCoder::For(cpu.simd(), effort)),
        transform_(layout, cpu),
        coefficients_(cpu.simd(), layout),
        rate_control_(cpu, layout.block_count(), kBlocksPerTask, kSampleBlocks),
        top_down_(BlocksTopDown(layout)),
        offsets_(layout.block_count()) {}

  void Start(const EncodeJob& job, StageTimer& timer) override {
    const auto awake = cpu_.StayAwake();
    ladder_ = &job.ladder;
    sequence_ = job.sequence;
    max_block_words_ = job.max_block_words;
    transform_.Run(job.picture, Conversion(job.source, job.transform),
                   [&](const Band& band, int column, int strip_row, const Strip& strip) {
                     coefficients_.Store(band, column, strip_row, strip);
                   });
    timer.EndStage("transform");

    rate_control_.Fit({.units = layout_.block_count(),
                       .budget = job.budget_words,
                       .last_rung = job.ladder.last_rung(),
                       .likely_rung = LikelyRung(layout_, 4 * job.budget_words),
                       .measure = [&](int index, int rung) -> size_t {
                         const StoredBlock block = coefficients_.Block(index);
                         return coder_.measure(block, SettingsOf(rung, block, index));
                       },
                       .top_down = top_down_});
    timer.EndStage("rate control");
  }

  EncodedBlocks Finish(uint8_t* blocks, StageTimer& timer) override {
    const auto awake = cpu_.StayAwake();
    const EncodedBlocks placed = PlaceBlocks();
    rate_control_.ForEachUnit([&](int index) {
      if (rate_control_.SizeOf(index) == 0) return;
      const StoredBlock block = coefficients_.Block(index);
      coder_.write(block, SettingsOf(rate_control_.RungOf(index), block, index), index, sequence_,
                   blocks + offsets_[index]);
    });
    timer.EndStage("pack");
    return placed;
  }

 private:
  [[nodiscard]] BlockSettings SettingsOf(int rung, const StoredBlock& block, int index) const {
    return {ladder_->scales()[rung][block.band], index < layout_.coarsest_block_count(),
            max_block_words_};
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
  std::vector<int> top_down_;
  std::vector<uint32_t> offsets_;
  // Of the frame in hand.
  const Ladder* ladder_ = nullptr;
  uint32_t sequence_ = 0;
  int max_block_words_ = 0;
};

}  // namespace

std::unique_ptr<EncoderBackend> MakeCpuEncoder(const Layout& layout, kiln_effort effort, Cpu& cpu) {
  return std::make_unique<CpuEncoder>(layout, effort, cpu);
}

}  // namespace kiln::pyrowave
