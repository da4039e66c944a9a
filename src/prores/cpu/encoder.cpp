#include "prores/cpu/encoder.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "codec/rate_control.hpp"
#include "prores/cpu/level_writer.hpp"
#include "prores/cpu/row_transformer.hpp"
#include "prores/cpu/trellis.hpp"
#include "prores/settings.hpp"
#include "prores/syntax/alpha.hpp"

namespace kiln::prores {
namespace {

constexpr int kMacroblocksPerTask = 64;
constexpr int kSampleMacroblocks = 400;
// Three strings at 32 bits a coefficient, which is more than they can take.
constexpr size_t kMaxColorBytes = size_t{4} * kColorComponents * kMaxCoefficients;

// Rows and slices are numbered through both pictures of a frame.
class CpuEncoder final : public FrameEncoder {
 public:
  CpuEncoder(const Settings& settings, kiln_effort effort, Cpu& cpu)
      : settings_(settings),
        sizes_(settings.Describe()),
        cpu_(cpu),
        writer_(LevelWriter::For(cpu.simd())),
        trellis_(effort == KILN_EFFORT_BEST ? &Trellis::For(cpu.simd()) : nullptr),
        grid_(settings.GridOf(1)),
        coefficients_per_macroblock_(64 *
                                     (4 + 2 * BlocksPerMacroblock(settings.header().chroma, 1))),
        slices_(CheckedProduct(grid_.slices_per_row(), settings.max_macroblock_rows())),
        coefficients_(CheckedProduct(grid_.columns() * coefficients_per_macroblock_,
                                     settings.max_macroblock_rows()) +
                      kListPadding),
        trellis_coefficients_(
            trellis_ != nullptr ? coefficients_.size() + kListPadding * slices_.size() : 0),
        alpha_row_bytes_(sizes_.max_alpha_size / settings.max_macroblock_rows() + kStringPadding),
        alpha_(std::make_unique_for_overwrite<uint8_t[]>(alpha_row_bytes_ *
                                                         settings.max_macroblock_rows())),
        rate_control_(cpu, static_cast<int>(slices_.size()),
                      kMacroblocksPerTask / settings.slice_width(),
                      kSampleMacroblocks / settings.slice_width()) {
    top_down_.reserve(slices_.size());
    const int tasks = DivCeil(grid_.columns() * grid_.rows(), kMacroblocksPerTask);
    for (int i = 0; i < std::min({cpu.threads(), grid_.rows(), tasks}); ++i)
      workers_.emplace_back(cpu.simd(), settings.header());
  }

  [[nodiscard]] kiln_encoder_info Describe() const override { return sizes_; }

  size_t Encode(const PictureView& picture, const kiln_frame_options& options, uint8_t* buffer,
                StageTimer& timer) override {
    header_ = settings_.HeaderFor(picture);
    const int count = header_.picture_count();
    if (count != prepared_count_) PrepareFor(count);
    const auto awake = cpu_.StayAwake();
    Transform(picture);
    timer.EndStage("transform");

    const int slice_count = count * grid_.slice_count();
    rate_control_.Fit(
        {.units = slice_count,
         .budget = options.budget - settings_.HeaderBytes(count),
         .last_rung = ladder_.last_rung(),
         .likely_rung = ladder_.likely_rung(),
         .measure = [&](int slice, int rung) { return Measure(slices_[slice], rung); },
         .top_down = top_down_});
    timer.EndStage("rate control");

    const size_t size = settings_.WriteHeaders(header_, buffer, [&](int slice, size_t offset) {
      slices_[slice].offset = offset;
      return rate_control_.SizeOf(slice) + slices_[slice].alpha.size();
    });
    rate_control_.ForEachUnit([&](int slice) {
      WriteSlice(slices_[slice], rate_control_.RungOf(slice), buffer + slices_[slice].offset);
    });
    timer.EndStage("pack");
    return size;
  }

 private:
  struct StoredSlice {
    SliceCoefficients coefficients;
    // The trellis is slow, so its last choice is kept.
    int trellis_rung;
    const Rung* trellis_choice;
    Bytes alpha;
    size_t offset;  // In the frame.
  };

  void PrepareFor(int picture_count) {
    prepared_count_ = 0;  // In case this runs out of memory.
    ladder_.Build(header_);
    grid_ = settings_.GridOf(picture_count);
    top_down_.clear();
    for (int row = 0; row < picture_count * grid_.rows(); ++row) {
      for (int column = 0; column < grid_.slices_per_row(); ++column)
        top_down_.push_back(StoredRow(row) * grid_.slices_per_row() + column);
    }
    prepared_count_ = picture_count;
  }

  // Fields take turns down the frame, since they share the picture's pages.
  [[nodiscard]] int StoredRow(int row) const {
    return row % header_.picture_count() * grid_.rows() + row / header_.picture_count();
  }

  void Transform(const PictureView& picture) {
    input_.Open(settings_, header_, picture);
    for (RowTransformer& worker : workers_) worker.Prepare(input_);
    const int count = header_.picture_count();
    cpu_.ParallelFor(
        count * grid_.rows(), static_cast<int>(workers_.size()), [&](int task, int worker) {
          const auto parity = count == 1 ? std::nullopt : std::optional(header_.ParityOf(task % 2));
          workers_[worker].Load(input_, parity, task / count);
          TransformRow(input_, workers_[worker], StoredRow(task));
        });
  }

  void TransformRow(const InputPlan& plan, RowTransformer& transformer, int row) {
    int16_t* next =
        &coefficients_[static_cast<size_t>(row) * grid_.columns() * coefficients_per_macroblock_];
    uint8_t* next_alpha = &alpha_[row * alpha_row_bytes_];
    for (int column = 0; column < grid_.slices_per_row(); ++column) {
      const Range columns = grid_.ColumnsOf(column);
      StoredSlice& slice = slices_[row * grid_.slices_per_row() + column];
      slice.trellis_rung = -1;
      for (int c = 0; c < kColorComponents; ++c) {
        slice.coefficients.lists[c] = next;
        slice.coefficients.blocks[c] = columns.size() * BlocksPerMacroblock(header_.chroma, c);
        transformer.Transform(plan, c, columns, next);
        next += 64 * slice.coefficients.blocks[c];
      }
      if (header_.alpha_depth == 0) continue;
      slice.alpha = {next_alpha, transformer.CodeAlpha(columns, header_.alpha_depth, next_alpha)};
      next_alpha += slice.alpha.size();
    }
  }

  // Calls code(list, blocks, quantiser) for each component, and returns the quantiser's index.
  template <class Code>
  int ForEachString(StoredSlice& stored, int rung, Code code) {
    SliceCoefficients slice = stored.coefficients;
    const Rung* chosen = &ladder_[rung];
    if (trellis_ != nullptr) {
      // Kernels read past a list, where another thread must not be writing the next slice's.
      const ptrdiff_t padding = kListPadding * (&stored - slices_.data());
      for (int16_t*& list : slice.lists)
        list = &trellis_coefficients_[list - coefficients_.data() + padding];
      if (std::exchange(stored.trellis_rung, rung) != rung)
        stored.trellis_choice = &trellis_->choose(stored.coefficients, ladder_, rung, slice);
      chosen = stored.trellis_choice;
    }
    for (int c = 0; c < kColorComponents; ++c)
      code(slice.lists[c], slice.blocks[c], chosen->For(c));
    return chosen->quant_index;
  }

  [[nodiscard]] size_t Measure(StoredSlice& slice, int rung) {
    size_t size = 0;
    ForEachString(slice, rung, [&](const auto&... string) { size += writer_.measure(string...); });
    return size;
  }

  void WriteSlice(StoredSlice& stored, int rung, uint8_t* to) {
    // Another thread may be writing the next slice, so the writer's overrun goes here.
    std::array<uint8_t, kMaxColorBytes + kStringPadding> color;
    Slice slice;
    uint8_t* end = color.data();
    Bytes* next = slice.strings.data();
    slice.quant_index = ForEachString(stored, rung, [&](const auto&... string) {
      *next = {end, writer_.write(string..., end)};
      end += next++->size();
    });
    const bool has_alpha = header_.alpha_depth != 0;
    slice.WriteHeader(has_alpha, to);
    std::ranges::copy(stored.alpha,
                      std::copy(color.data(), end, to + Slice::HeaderBytes(has_alpha)));
  }

  Settings settings_;
  kiln_encoder_info sizes_;
  Cpu& cpu_;
  const LevelWriter& writer_;
  const Trellis* trellis_;  // Only for the best effort.
  FrameHeader header_;      // Of the frame in hand, as is grid_.
  SliceGrid grid_;
  Ladder ladder_;
  int prepared_count_ = 0;  // The pictures a frame that those two and top_down_ are made for.
  int coefficients_per_macroblock_;
  std::vector<StoredSlice> slices_;
  std::vector<int> top_down_;
  AlignedVector<int16_t> coefficients_;
  AlignedVector<int16_t> trellis_coefficients_;
  size_t alpha_row_bytes_;
  std::unique_ptr<uint8_t[]> alpha_;  // Left untouched, since most mattes need little of it.
  RateControl rate_control_;
  InputPlan input_;
  std::vector<RowTransformer> workers_;
};

}  // namespace

std::unique_ptr<FrameEncoder> MakeCpuEncoder(const Settings& settings, kiln_effort effort,
                                             Cpu& cpu) {
  return std::make_unique<CpuEncoder>(settings, effort, cpu);
}

}  // namespace kiln::prores
