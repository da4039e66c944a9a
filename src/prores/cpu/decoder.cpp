#include "prores/cpu/decoder.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "picture/picture_rows.hpp"
#include "prores/cpu/concealment.hpp"
#include "prores/cpu/row_decoder.hpp"

namespace kiln::prores {
namespace {

// A task is whole rows of at least this many macroblocks: enough strings to fill vectors with ones
// of similar length, and few enough samples for the cache.
constexpr int kMacroblocksPerTask = 240;

// The rows that one of a frame's pictures fills.
PictureView FieldOf(const FrameHeader& header, const PictureView& picture, int index) {
  return header.picture_count() == 1 ? picture : picture.Field(header.ParityOf(index));
}

struct Worker {
  RowDecoder decoder;
  UnpackedRows unpacked;
  PictureWriter writer;

  void Write(const DecodeJob& job, Range macroblock_rows, const PictureView& picture) {
    const OutputPlan& plan = job.output;
    const PictureView decoded = decoder.samples().View(picture.height, plan.depth);
    const Range rows = Range{job.macroblock_side() * macroblock_rows.begin,
                             job.macroblock_side() * macroblock_rows.end}
                           .Within(picture.height);
    const int copied_planes = plan.is_direct ? decoded.format.plane_count() : 0;
    for (int plane = 0; plane < copied_planes; ++plane) {
      for (int y = rows.begin; y < rows.end; ++y)
        std::memcpy(picture.Row(plane, y), decoded.Row(plane, y), picture.RowBytes(plane));
    }
    if (copied_planes == picture.format.plane_count()) return;
    unpacked.Open(decoded, {});
    writer.Write(unpacked, plan.conversion, {rows, {copied_planes, kMaxComponents}}, picture,
                 plan.reserved_codes);
  }
};

class CpuDecoder final : public DecoderBackend {
 public:
  CpuDecoder(const kiln_stream_info& stream, Cpu& cpu)
      : cpu_(cpu),
        rows_per_task_(DivCeil(kMacroblocksPerTask,
                               DivCeil(static_cast<int>(stream.width), kMacroblockSide))) {
    const auto width = static_cast<int>(stream.width);
    const int tasks = DivCeil(static_cast<int>(stream.height), kMacroblockSide * rows_per_task_);
    for (int i = 0; i < std::min(tasks, cpu.threads()); ++i) {
      workers_.push_back({RowDecoder(cpu.simd()), {cpu.simd(), width}, {cpu.simd(), width}});
    }
  }

  void Decode(const DecodeJob& job, const PictureView& picture, StageTimer& timer) override {
    DecodeSlices(job, picture);
    if (std::ranges::any_of(job.faults, std::identity())) ConcealSlices(job, picture);
    timer.EndStage("decode");
  }

 private:
  void DecodeSlices(const DecodeJob& job, const PictureView& picture) {
    const auto pictures = job.frame.pictures();
    const int slices_per_row =
        std::max(pictures.front().grid.slices_per_row(), pictures.back().grid.slices_per_row());
    for (Worker& worker : workers_)
      worker.decoder.Reserve(job, rows_per_task_, rows_per_task_ * slices_per_row);

    // Fields take turns, since they share the picture's pages.
    const int count = job.frame.header().picture_count();
    const int tasks = count * DivCeil(DivCeil(job.frame.header().height, count),
                                      kMacroblockSide * rows_per_task_);
    cpu_.ParallelFor(tasks, static_cast<int>(workers_.size()), [&](int task, int worker) {
      const FrameIndex::Picture& coded = pictures[task % count];
      const int first = task / count * rows_per_task_;
      const Range rows = Range{first, first + rows_per_task_}.Within(coded.grid.rows());
      workers_[worker].decoder.Decode(job, coded, rows);
      workers_[worker].Write(job, rows, FieldOf(job.frame.header(), picture, task % count));
    });
  }

  // Damage is rare, so one thread decodes each spoiled row again between its neighbours.
  void ConcealSlices(const DecodeJob& job, const PictureView& picture) {
    Worker& worker = workers_.front();
    for (int index = 0; index < job.frame.header().picture_count(); ++index) {
      const FrameIndex::Picture& coded = job.frame.pictures()[index];
      const int per_row = coded.grid.slices_per_row();
      worker.decoder.Reserve(job, 3, 3 * per_row);
      for (int row = 0; row < coded.grid.rows(); ++row) {
        if (std::ranges::none_of(job.faults.subspan(coded.first_slice + row * per_row, per_row),
                                 std::identity()))
          continue;
        worker.decoder.Decode(job, coded, Range{row - 1, row + 2}.Within(coded.grid.rows()));
        for (int column = 0; column < per_row; ++column) ConcealSlice(job, coded, column, row);
        worker.Write(job, {row, row + 1}, FieldOf(job.frame.header(), picture, index));
      }
    }
  }

  void ConcealSlice(const DecodeJob& job, const FrameIndex::Picture& coded, int column, int row) {
    const SliceGrid& grid = coded.grid;
    const auto is_good = [&](int x, int y) {
      return Range{0, grid.slices_per_row()}.Contains(x) && Range{0, grid.rows()}.Contains(y) &&
             job.faults[coded.first_slice + y * grid.slices_per_row() + x] == nullptr;
    };
    if (is_good(column, row)) return;
    const Surroundings good{is_good(column, row - 1), is_good(column, row + 1),
                            is_good(column - 1, row), is_good(column + 1, row)};
    const Range columns = grid.ColumnsOf(column);
    for (int c = 0; c < (job.alpha_depth != 0 ? kMaxComponents : kColorComponents); ++c) {
      Conceal(workers_.front().decoder.samples().At(c, columns.begin, row),
              job.macroblock_side() * columns.size() >> ShiftX(job.frame.header().chroma, c),
              job.macroblock_side(), good,
              c == kAlpha ? MaxCode(job.alpha_depth) : 1 << (job.output.depth - 1));
    }
  }

  Cpu& cpu_;
  int rows_per_task_;
  std::vector<Worker> workers_;
};

}  // namespace

std::unique_ptr<DecoderBackend> MakeCpuDecoder(const kiln_stream_info& stream, Cpu& cpu) {
  return std::make_unique<CpuDecoder>(stream, cpu);
}

}  // namespace kiln::prores
