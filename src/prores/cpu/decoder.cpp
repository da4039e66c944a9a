#include "prores/cpu/decoder.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "picture/picture_rows.hpp"
#include "prores/cpu/row_decoder.hpp"
#include "prores/cpu/scaled_rows.hpp"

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
  ScaledRows scaled;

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
      workers_.push_back({RowDecoder(cpu.simd()),
                          {cpu.simd(), width},
                          {cpu.simd(), width},
                          ScaledRows(cpu.simd())});
    }
  }

  void Decode(const DecodeJob& job, const PictureView& picture, StageTimer& timer) override {
    const auto is_damaged = [&] { return std::ranges::any_of(job.faults, std::identity()); };
    if (job.scaling) {
      DecodeScaled(job, picture, /*conceals=*/false);
      if (is_damaged()) DecodeScaled(job, picture, /*conceals=*/true);
    } else {
      DecodeSlices(job, picture);
      if (is_damaged()) ConcealSlices(job, picture);
    }
    timer.EndStage("decode");
  }

 private:
  void DecodeSlices(const DecodeJob& job, const PictureView& picture) {
    const auto pictures = job.frame.pictures();
    for (Worker& worker : workers_) worker.decoder.Reserve(job, rows_per_task_);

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

  // The filter reaches across the borders of a task, so each thread has one for each field.
  void DecodeScaled(const DecodeJob& job, const PictureView& picture, bool conceals) {
    taps_.Build(*job.scaling);
    const int parts = std::min(static_cast<int>(workers_.size()), DivCeil(picture.height, 8));
    for (Worker& worker : std::span(workers_).first(parts)) {
      worker.scaled.Prepare(job, taps_, worker.decoder, conceals ? 0 : rows_per_task_);
      worker.writer.Reserve(picture.width);
    }
    const int count = job.frame.header().picture_count();
    cpu_.ParallelFor(count * parts, parts, [&](int task, int index) {
      Worker& worker = workers_[index];
      const PictureView field = count == 1 ? picture : picture.Field(task % count);
      worker.writer.Write(worker.scaled.Open(task % count, count), job.scaling->conversion(),
                          {ShareOfRows(field.height, task / count, parts), kAllComponents}, field,
                          job.output.reserved_codes);
    });
    std::ranges::fill(job.faults, nullptr);
    for (const Worker& worker : std::span(workers_).first(parts))
      worker.scaled.AddFaultsTo(job.faults);
  }

  // Damage is rare, so one thread decodes each spoiled row again between its neighbours.
  void ConcealSlices(const DecodeJob& job, const PictureView& picture) {
    Worker& worker = workers_.front();
    for (int index = 0; index < job.frame.header().picture_count(); ++index) {
      const FrameIndex::Picture& coded = job.frame.pictures()[index];
      worker.decoder.Reserve(job, RowDecoder::kRowsToConceal);
      for (int row = 0; row < coded.grid.rows(); ++row) {
        if (!job.HasFaultsIn(coded, row)) continue;
        worker.decoder.DecodeAndConceal(job, coded, row);
        worker.Write(job, {row, row + 1}, FieldOf(job.frame.header(), picture, index));
      }
    }
  }

  Cpu& cpu_;
  int rows_per_task_;
  ScaleTaps taps_;
  std::vector<Worker> workers_;
};

}  // namespace

std::unique_ptr<DecoderBackend> MakeCpuDecoder(const kiln_stream_info& stream, Cpu& cpu) {
  return std::make_unique<CpuDecoder>(stream, cpu);
}

}  // namespace kiln::prores
