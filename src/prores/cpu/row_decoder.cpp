#include "prores/cpu/row_decoder.hpp"

#include <algorithm>

#include <hwy/cache_control.h>

#include "prores/cpu/concealment.hpp"
#include "prores/syntax/alpha.hpp"

namespace kiln::prores {
namespace {

constexpr int kSlicesAhead = 16;

// The last line repeats.
template <int kSide>
void AverageSquares(const uint16_t* values, int width, int lines, SliceSamples to) {
  for (int y = 0; y < DivCeil(lines, kSide); ++y) {
    std::array<uint32_t, kMacroblockSide * kMaxSliceWidth> columns{};
    for (int i = 0; i < kSide; ++i) {
      const uint16_t* line = values + std::min(kSide * y + i, lines - 1) * width;
      for (int x = 0; x < width; ++x) columns[x] += line[x];
    }
    for (int x = 0; x < width / kSide; ++x) {
      uint32_t sum = kSide * kSide / 2;
      for (int i = 0; i < kSide; ++i) sum += columns[kSide * x + i];
      to.Row(y)[x] = static_cast<uint16_t>(sum / (kSide * kSide));
    }
  }
}

bool DecodeAlpha(const DecodeJob& job, Bytes string, int width, int lines, SliceSamples to) {
  std::array<uint16_t, kMaxCoefficients> values;
  if (!ReadAlpha(string, job.frame.header().alpha_depth, job.alpha_depth,
                 std::span(values).first(width * lines))) {
    return false;
  }
  if (job.reduction == 1) {
    for (int y = 0; y < lines; ++y) std::copy_n(&values[y * width], width, to.Row(y));
  } else {
    (job.reduction == 2 ? AverageSquares<2> : AverageSquares<4>)(values.data(), width, lines, to);
  }
  return true;
}

}  // namespace

void RowDecoder::Reserve(const DecodeJob& job, int macroblock_rows) {
  const FrameHeader& header = job.frame.header();
  samples_.Reserve(DivCeil(header.width, job.reduction), header.chroma, job.alpha_depth != 0,
                   macroblock_rows, job.macroblock_side());
  for (const FrameIndex::Picture& picture : job.frame.pictures())
    strings_.reserve(
        CheckedProduct(picture.grid.slices_per_row(), kColorComponents * macroblock_rows));
}

void RowDecoder::Decode(const DecodeJob& job, const FrameIndex::Picture& picture, Range rows) {
  samples_.MoveTo(rows.begin);
  strings_.clear();
  for (int row = rows.begin; row < rows.end; ++row) {
    for (int column = 0; column < picture.grid.slices_per_row(); ++column)
      AddSlice(job, picture, row, column);
  }
  std::ranges::sort(strings_, std::greater(),
                    [](const CodedString& string) { return string.bytes.size(); });

  for (size_t first = 0; first < strings_.size(); first += reader_.lanes()) {
    const auto group =
        std::span(strings_).subspan(first, std::min(reader_.lanes(), strings_.size() - first));
    // Both scans start with the lowest 2x2 frequencies, and go on to the lowest 4x4.
    const uint32_t invalid = reader_.Read(group, 64 / (job.reduction * job.reduction));
    for (size_t lane = 0; lane < group.size(); ++lane) {
      const CodedString& string = group[lane];
      if ((invalid >> lane & 1) != 0) job.faults[string.slice] = kInvalidCoefficients;
      dct_.inverse(job.plans[string.component], reader_.LevelsOf(string, lane), string.samples);
    }
  }
}

void RowDecoder::DecodeAndConceal(const DecodeJob& job, const FrameIndex::Picture& picture,
                                  int row) {
  Decode(job, picture, Range{row - 1, row + 2}.Within(picture.grid.rows()));
  for (int column = 0; column < picture.grid.slices_per_row(); ++column)
    ConcealSlice(job, picture, row, column);
}

void RowDecoder::ConcealSlice(const DecodeJob& job, const FrameIndex::Picture& picture, int row,
                              int column) {
  const SliceGrid& grid = picture.grid;
  const auto is_good = [&](int x, int y) {
    return Range{0, grid.slices_per_row()}.Contains(x) && Range{0, grid.rows()}.Contains(y) &&
           job.faults[picture.first_slice + y * grid.slices_per_row() + x] == nullptr;
  };
  if (is_good(column, row)) return;
  const Surroundings good{is_good(column, row - 1), is_good(column, row + 1),
                          is_good(column - 1, row), is_good(column + 1, row)};
  const Range columns = grid.ColumnsOf(column);
  for (int c = 0; c < (job.alpha_depth != 0 ? kMaxComponents : kColorComponents); ++c) {
    Conceal(samples_.At(c, columns.begin, row),
            job.macroblock_side() * columns.size() >> ShiftX(job.frame.header().chroma, c),
            job.macroblock_side(), good,
            c == kAlpha ? MaxCode(job.alpha_depth) : 1 << (job.output.depth - 1));
  }
}

void RowDecoder::AddSlice(const DecodeJob& job, const FrameIndex::Picture& picture, int row,
                          int column) {
  const int number = picture.first_slice + row * picture.grid.slices_per_row() + column;
  // A reduced picture reads only the start of each string, which the hardware cannot foresee.
  if (number + kSlicesAhead < job.frame.slice_count())
    hwy::Prefetch(job.frame.SliceBytes(number + kSlicesAhead).data());
  Slice slice;
  job.faults[number] = job.frame.ReadSlice(number, slice);
  if (job.faults[number] != nullptr) return;

  const Range columns = picture.grid.ColumnsOf(column);
  for (int c = 0; c < kColorComponents; ++c) {
    hwy::Prefetch(slice.strings[c].data());
    strings_.push_back(
        {.bytes = slice.strings[c],
         .blocks = columns.size() * BlocksPerMacroblock(job.frame.header().chroma, c),
         .slice = number,
         .component = c,
         .scale = ScaleOf(slice.quant_index),
         .samples = samples_.At(c, columns.begin, row)});
  }
  const int lines = std::min(kMacroblockSide, picture.height - kMacroblockSide * row);
  if (job.alpha_depth != 0 &&
      !DecodeAlpha(job, slice.strings[kAlpha], kMacroblockSide * columns.size(), lines,
                   samples_.At(kAlpha, columns.begin, row))) {
    job.faults[number] = kShortAlpha;
  }
}

}  // namespace kiln::prores
