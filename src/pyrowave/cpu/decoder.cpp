#include "pyrowave/cpu/decoder.hpp"

#include <utility>
#include <vector>

#include "picture/picture_rows.hpp"
#include "pyrowave/cpu/synthesis.hpp"

namespace kiln::pyrowave {
namespace {

// Threads take horizontal bands of the picture. Each repeats some rows of its neighbours' work, so
// they are at least this tall.
constexpr int kMinRowsPerThread = 128;

// One thread's view of the decoded picture.
class DecodedRows final : public RowSource {
 public:
  DecodedRows(const Simd& simd, const Layout& layout)
      : layout_(layout), filters_(RowFilters::For(simd)) {
    for (int c = 0; c < kColorComponents; ++c) {
      const int level = layout.FinestLevel(c);
      components_.push_back({{simd, layout, c, level}, {2 * layout.BandWidth(level), 2}});
    }
  }

  void Open(const FrameIndex& frame, const OutputPlan& plan, Region region) {
    plan_ = &plan;
    opened_ = region.components.Within(kColorComponents);
    for (int c = opened_.begin; c < opened_.end; ++c) {
      // Enlarging 4:2:0 chroma looks one row up.
      const int shift = layout_.FinestLevel(c);
      components_[c].synthesis.Open(frame, std::max(0, (region.rows.begin >> shift) - shift));
      components_[c].newest_row = -1;
    }
  }

  float* Row(int component, int y) override {
    if (component == kAlpha) return nullptr;
    Component& source = components_[component];
    float* row = source.rows[y % 2];
    if (y > source.newest_row) {
      source.newest_row = y;
      source.synthesis.ProduceRow(y, 0.5F, row);
      if (plan_->rounds_to_codes) {
        filters_.round(row, plan_->to_codes, layout_.width() >> layout_.FinestLevel(component));
      }
    }
    return row;
  }

  [[nodiscard]] uint32_t short_block() const {
    uint32_t block = FrameIndex::kAbsent;
    for (int c = opened_.begin; c < opened_.end; ++c) {
      block = std::min(block, components_[c].synthesis.short_block());
    }
    return block;
  }

 private:
  struct Component {
    Synthesis synthesis;
    RowBuffer rows;
    int newest_row = -1;
  };

  const Layout& layout_;
  const RowFilters& filters_;
  std::vector<Component> components_;
  const OutputPlan* plan_ = nullptr;
  Range opened_;
};

class CpuDecoder final : public DecoderBackend {
 public:
  CpuDecoder(const Layout& layout, Cpu& cpu)
      : layout_(layout),
        cpu_(cpu),
        parts_(std::clamp(layout.height() / kMinRowsPerThread, 1, cpu.threads())) {
    workers_.reserve(parts_);
    for (int i = 0; i < parts_; ++i) {
      workers_.push_back({{cpu.simd(), layout}, {cpu.simd(), layout.width()}});
    }
  }

  void Decode(FrameIndex& frame, const OutputPlan& plan, const PictureView& picture,
              StageTimer& timer) override {
    const auto awake = cpu_.StayAwake(parts_);
    frame.Locate();
    frame.CheckBlocks();
    timer.EndStage("parse");
    const PixelFormat& format = picture.format;
    const ComponentGroups groups(format, plan.conversion,
                                 format.has_alpha() ? kMaxComponents : kColorComponents);
    cpu_.ParallelFor(groups.count * parts_, parts_, [&](int task, int index) {
      Worker& worker = workers_[index];
      const int part = task / groups.count;
      const Region region{{FirstRow(part), FirstRow(part + 1)}, groups.groups[task % groups.count]};
      worker.rows.Open(frame, plan, region);
      worker.writer.Write(worker.rows, plan.conversion, region, picture);
      worker.short_block = std::min(worker.short_block, worker.rows.short_block());
    });

    uint32_t short_block = FrameIndex::kAbsent;
    for (Worker& worker : workers_) {
      short_block = std::min(short_block, std::exchange(worker.short_block, FrameIndex::kAbsent));
    }
    if (short_block != FrameIndex::kAbsent) frame.NoteShortSigns(short_block);
    timer.EndStage("decode");
  }

 private:
  struct Worker {
    DecodedRows rows;
    PictureWriter writer;
    uint32_t short_block = FrameIndex::kAbsent;
  };

  // Four rows into a row of the finest blocks, so that the filter's reach starts on that row.
  [[nodiscard]] int FirstRow(int part) const {
    if (part == 0) return 0;
    if (part == parts_) return layout_.height();
    constexpr int kBlockRows = kBlockSide;
    return (layout_.height() * part / parts_ + kBlockRows / 2) / kBlockRows * kBlockRows + 4;
  }

  const Layout& layout_;
  Cpu& cpu_;
  int parts_;
  std::vector<Worker> workers_;
};

}  // namespace

std::unique_ptr<DecoderBackend> MakeCpuDecoder(const Layout& layout, Cpu& cpu) {
  return std::make_unique<CpuDecoder>(layout, cpu);
}

}  // namespace kiln::pyrowave
