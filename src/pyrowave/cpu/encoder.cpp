#include "pyrowave/cpu/encoder.hpp"

#include <atomic>
#include <vector>

#include "base/search.hpp"
#include "pyrowave/cpu/block_coder.hpp"
#include "pyrowave/cpu/picture_transform.hpp"

namespace kiln::pyrowave {
namespace {

constexpr int kBlocksPerTask = 48;
// The first search looks at about this many blocks.
constexpr int kSampleBlocks = 192;

class CpuEncoder final : public EncoderBackend {
 public:
  CpuEncoder(const Layout& layout, kiln_effort effort, Cpu& cpu)
      : layout_(layout),
        cpu_(cpu),
        coder_(BlockCoder::For(cpu.simd(), effort)),
        transform_(layout, cpu),
        coefficients_(cpu.simd(), layout),
        plans_(layout.block_count()) {}

  EncodedBlocks Encode(const EncodeJob& job, StageTimer& timer) override {
    const auto awake = cpu_.StayAwake();
    transform_.Run(job.picture, Conversion(job.source, job.transform),
                   [&](const Band& band, int column, int strip_row, const Strip& strip) {
                     coefficients_.Store(band, column, strip_row, strip);
                   });
    timer.EndStage("transform");

    const size_t budget = job.blocks.size() / 4;
    int rung = LikelyRung(layout_, job.blocks.size());
    // An odd stride keeps the sample from falling into a few columns.
    const int stride = layout_.block_count() / kSampleBlocks | 1;
    if (stride > 1) rung = FindRung(job.ladder, budget, rung, stride);
    rung = FindRung(job.ladder, budget, rung, 1);
    const EncodedBlocks placed = PlaceBlocks(budget);
    timer.EndStage("rate control");

    ForEachBlock(1, [&](int index) {
      const BlockPlan& plan = plans_[index];
      if (plan.words[plan.finer] == 0) return;
      const StoredBlock block = coefficients_.Block(index);
      coder_.write(block, SettingsOf(job.ladder, rung + plan.finer, block, index), index,
                   job.sequence, job.blocks.data() + size_t{4} * plan.offset);
    });
    timer.EndStage("pack");
    return placed;
  }

 private:
  struct BlockPlan {
    std::array<uint16_t, 2> words;  // At the rung last measured, and at the next.
    uint32_t finer : 1;
    uint32_t offset : 31;
  };

  [[nodiscard]] BlockSettings SettingsOf(const Ladder& ladder, int rung, const StoredBlock& block,
                                         int index) const {
    return {ladder.scales()[rung][block.band], index < layout_.coarsest_block_count()};
  }

  template <class Visit>
  void ForEachBlock(int stride, Visit visit) {
    const int count = layout_.block_count();
    cpu_.ParallelFor(DivCeil(count, kBlocksPerTask * stride), [&](int task) {
      const int end = std::min(count, (task + 1) * kBlocksPerTask * stride);
      for (int i = task * kBlocksPerTask * stride + stride / 2; i < end; i += stride) visit(i);
    });
  }

  // Finds a rung that fits the budget while the next does not, or the last but one, judging by
  // every stride-th block. Leaves their sizes at both rungs in plans_.
  int FindRung(const Ladder& ladder, size_t budget, int guess, int stride) {
    return SearchFrom(guess, {0, ladder.last_rung()}, [&](int rung) {
      ForEachBlock(stride, [&](int index) {
        const StoredBlock block = coefficients_.Block(index);
        for (int i = 0; i < 2; ++i) {
          plans_[index].words[i] = static_cast<uint16_t>(
              coder_.measure(block, SettingsOf(ladder, rung + i, block, index)));
        }
      });
      const std::array<size_t, 2> words = TotalWords(stride);
      if (words[0] > budget) return std::weak_ordering::greater;
      return words[1] <= budget ? std::weak_ordering::less : std::weak_ordering::equivalent;
    });
  }

  [[nodiscard]] std::array<size_t, 2> TotalWords(int stride) const {
    std::array<size_t, 2> words{};
    for (size_t index = stride / 2; index < plans_.size(); index += stride) {
      words[0] += size_t{plans_[index].words[0]} * stride;
      words[1] += size_t{plans_[index].words[1]} * stride;
    }
    return words;
  }

  // Moves blocks to the finer rung, in order, up to the first that does not fit.
  EncodedBlocks PlaceBlocks(size_t budget) {
    size_t words = TotalWords(1)[0];
    bool fits = true;
    uint32_t offset = 0;
    uint32_t count = 0;
    for (BlockPlan& plan : plans_) {
      words = words - plan.words[0] + plan.words[1];
      fits = fits && words <= budget;
      plan.finer = fits ? 1 : 0;
      plan.offset = offset & 0x7FFFFFFF;
      offset += plan.words[plan.finer];
      count += plan.words[plan.finer] != 0 ? 1 : 0;
    }
    return {size_t{4} * offset, count};
  }

  const Layout& layout_;
  Cpu& cpu_;
  const BlockCoder& coder_;
  PictureTransform transform_;
  Coefficients coefficients_;
  std::vector<BlockPlan> plans_;
};

}  // namespace

std::unique_ptr<EncoderBackend> MakeCpuEncoder(const Layout& layout, kiln_effort effort, Cpu& cpu) {
  return std::make_unique<CpuEncoder>(layout, effort, cpu);
}

}  // namespace kiln::pyrowave
