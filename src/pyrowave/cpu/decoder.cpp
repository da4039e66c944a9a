#include "pyrowave/cpu/decoder.hpp"

#include <utility>
#include <vector>

#include "picture/picture_rows.hpp"
#include "picture/scaler.hpp"
#include "pyrowave/cpu/synthesis.hpp"

namespace kiln::pyrowave {
namespace {

// Threads take horizontal bands of the picture. Each repeats some rows of its neighbours' work, so
// they are at least this tall.
constexpr int kMinRowsPerThread = 128;

// One thread's view of the decoded picture.
class DecodedRows final : public RowSource, public RowFiller {
 public:
  DecodedRows(const Simd& simd, const Layout& layout)
      : layout_(layout), filters_(RowFilters::For(simd)) {
    for (int c = 0; c < kColorComponents; ++c) {
      const int level = layout.FinestLevel(c);
      components_.push_back({{simd, layout, c, level}, {2 * layout.BandWidth(level), 2}});
    }
  }

  void Open(const FrameIndex& frame, const OutputPlan& plan) {
    frame_ = &frame;
    plan_ = &plan;
    for (Component& component : components_) component.newest_row = kUnopened;
  }

  float* Row(int component, int y) override {
    if (component == kAlpha) return nullptr;
    float* row = components_[component].rows[y % 2];
    if (y > components_[component].newest_row) Produce(component, y, row);
    return row;
  }

  [[nodiscard]] Range GroupOf(int component) const override { return {component, component + 1}; }
  void Fill(Range group, int y, const RowSet& to) override {
    Produce(group.begin, y, to[group.begin]);
  }

  [[nodiscard]] uint32_t short_block() const {
    uint32_t block = FrameIndex::kAbsent;
    for (const Component& component : components_) {
      if (component.newest_row != kUnopened)
        block = std::min(block, component.synthesis.short_block());
    }
    return block;
  }

 private:
  static constexpr int kUnopened = -1;

  struct Component {
    Synthesis synthesis;
    RowBuffer rows;
    int newest_row = kUnopened;
  };

  void Produce(int component, int y, float* row) {
    Component& source = components_[component];
    if (source.newest_row == kUnopened) source.synthesis.Open(*frame_, y);
    source.newest_row = y;
    source.synthesis.ProduceRow(y, 0.5F, row);
    if (plan_->rounds_to_codes)
      filters_.round(row, plan_->to_codes, layout_.width() >> layout_.FinestLevel(component));
  }

  const Layout& layout_;
  const RowFilters& filters_;
  std::vector<Component> components_;
  const FrameIndex* frame_ = nullptr;
  const OutputPlan* plan_ = nullptr;
};

class CpuDecoder final : public DecoderBackend {
 public:
  CpuDecoder(const Layout& layout, Cpu& cpu)
      : layout_(layout),
        cpu_(cpu),
        parts_(std::clamp(layout.height() / kMinRowsPerThread, 1, cpu.threads())) {
    workers_.reserve(parts_);
    for (int i = 0; i < parts_; ++i) {
      workers_.push_back({{cpu.simd(), layout}, Scaler(cpu.simd()), {cpu.simd(), layout.width()}});
    }
  }

  void Decode(FrameIndex& frame, const OutputPlan& plan, const PictureView& picture,
              StageTimer& timer) override {
    const auto awake = cpu_.StayAwake(parts_);
    frame.Locate();
    frame.CheckBlocks();
    timer.EndStage("parse");
    if (picture.crop) PrepareToScale(plan, picture);
    const Conversion& conversion = picture.crop ? taps_.scaling().conversion() : plan.conversion;
    const PixelFormat& format = picture.format;
    const auto groups = ComponentGroups::Of(format, conversion,
                                            format.has_alpha() ? kMaxComponents : kColorComponents);
    cpu_.ParallelFor(groups.count * parts_, parts_, [&](int task, int index) {
      Worker& worker = workers_[index];
      const int part = task / groups.count;
      const Region region{{FirstRow(part, picture), FirstRow(part + 1, picture)},
                          groups.groups[task % groups.count]};
      worker.rows.Open(frame, plan);
      worker.writer.Write(worker.Rows(picture), conversion, region, picture);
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
    Scaler scaler;
    PictureWriter writer;
    uint32_t short_block = FrameIndex::kAbsent;

    RowSource& Rows(const PictureView& picture) {
      if (!picture.crop) return rows;
      scaler.Forget();
      scaler.Open(rows);
      return scaler;
    }
  };

  void PrepareToScale(const OutputPlan& plan, const PictureView& picture) {
    taps_.Build(plan.ScalingFrom(plan.rounded(), {layout_.width(), layout_.height()}, picture));
    for (Worker& worker : workers_) {
      worker.scaler.Prepare(taps_, worker.rows, 2 * layout_.BandWidth(0), 0);
      worker.writer.Reserve(picture.width);
    }
  }

  // Four rows into a row of the finest blocks, so that the filter's reach starts on that row.
  [[nodiscard]] int FirstRow(int part, const PictureView& picture) const {
    if (part == 0) return 0;
    if (part == parts_) return picture.height;
    if (picture.crop) return picture.height * part / parts_ / 2 * 2;
    constexpr int kBlockRows = kBlockSide;
    return (layout_.height() * part / parts_ + kBlockRows / 2) / kBlockRows * kBlockRows + 4;
  }

  const Layout& layout_;
  Cpu& cpu_;
  int parts_;
  ScaleTaps taps_;
  std::vector<Worker> workers_;
};

}  // namespace

std::unique_ptr<DecoderBackend> MakeCpuDecoder(const Layout& layout, Cpu& cpu) {
  return std::make_unique<CpuDecoder>(layout, cpu);
}

}  // namespace kiln::pyrowave
