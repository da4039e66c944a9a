#include "prores/cpu/decoder.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "picture/picture_rows.hpp"
#include "prores/cpu/concealment.hpp"
#include "prores/cpu/row_decoder.hpp"
#include "prores/stream_labels.hpp"

namespace kiln::prores {
namespace {

// A task is whole rows of at least this many macroblocks: enough strings to fill vectors with ones
// of similar length, and few enough samples for the cache.
constexpr int kMacroblocksPerTask = 240;

// How samples get from the transform to a picture.
struct OutputPlan {
  OutputPlan(const FrameHeader& header, const kiln_color& color, const PixelFormat& format)
      : is_direct(format.packing() == Packing::kPlanar && format.chroma() == header.chroma &&
                  format.depth() > 8),
        depth(is_direct ? format.depth() : 16),
        reserved_codes(format.is_rgb() ? 0 : ReservedCodes(format.depth())),
        conversion({.chroma = header.chroma, .color = color, .depth = 16},
                   {format.is_rgb(), format.chroma(), color, format.depth()}) {}

  // Video interfaces keep the outermost codes for themselves.
  static int ReservedCodes(int depth) { return depth >= 10 ? 4 : 1; }

  bool is_direct;  // Whether the transform's samples are the picture's.
  int depth;
  int reserved_codes;
  Conversion conversion;
};

struct Worker {
  RowDecoder decoder;
  UnpackedRows unpacked;
  PictureWriter writer;

  void Write(const DecodeJob& job, const OutputPlan& plan, Range macroblock_rows,
             const PictureView& picture) {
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

class CpuDecoder final : public FrameDecoder {
 public:
  CpuDecoder(const kiln_stream_info& stream, Cpu& cpu)
      : stream_(stream),
        labels_(stream),
        cpu_(cpu),
        rows_per_task_(DivCeil(kMacroblocksPerTask,
                               DivCeil(static_cast<int>(stream.width), kMacroblockSide))) {
    const auto width = static_cast<int>(stream.width);
    const int tasks = DivCeil(static_cast<int>(stream.height), kMacroblockSide * rows_per_task_);
    for (int i = 0; i < std::min(tasks, cpu.threads()); ++i) {
      workers_.push_back({RowDecoder(cpu.simd()), {cpu.simd(), width}, {cpu.simd(), width}});
    }
  }

  [[nodiscard]] bool can_reduce() const override { return true; }

  [[nodiscard]] kiln_decoder_info Describe(Bytes frame) const override {
    return labels_.Describe(labels_.ReadHeader(frame));
  }

  DecodedFrame Decode(Bytes frame, const PictureView& picture, StageTimer& timer) override {
    const FrameHeader header = labels_.ReadHeader(frame);
    index_.Build(frame, header);
    faults_.resize(index_.slice_count());
    const kiln_decoder_info described = labels_.Describe(header);
    labels_.Remember(header);
    kiln_color usable = described.color;
    usable.matrix = MatrixOf(usable, stream_.width, stream_.height);
    const OutputPlan plan(header, usable, picture.format);
    const bool wants_alpha =
        PixelFormat(described.format).has_alpha() && picture.format.has_alpha();
    DecodeJob job{.frame = index_,
                  .reduction = ReductionOf(picture.width, picture.height, stream_),
                  .alpha_depth = wants_alpha ? picture.format.alpha_depth() : 0,
                  .faults = faults_};
    for (int c = 0; c < kColorComponents; ++c) {
      job.plans[c] = DctPlan::Inverse(header, c, plan.depth,
                                      plan.is_direct ? plan.reserved_codes : 0, 8 / job.reduction);
    }
    timer.EndStage("parse");

    DecodeSlices(job, plan, picture);
    DecodedFrame decoded{described.color, header.field_order, DescribeDamage()};
    if (!decoded.damage.empty()) ConcealSlices(job, plan, picture);
    timer.EndStage("decode");
    return decoded;
  }

 private:
  [[nodiscard]] PictureView Target(const PictureView& picture, int index) const {
    return index_.header().picture_count() == 1 ? picture
                                                : picture.Field(index_.header().ParityOf(index));
  }

  void DecodeSlices(const DecodeJob& job, const OutputPlan& plan, const PictureView& picture) {
    const auto pictures = index_.pictures();
    const int slices_per_row =
        std::max(pictures.front().grid.slices_per_row(), pictures.back().grid.slices_per_row());
    for (Worker& worker : workers_)
      worker.decoder.Reserve(job, rows_per_task_, rows_per_task_ * slices_per_row);

    // Fields take turns, since they share the picture's pages.
    const int count = index_.header().picture_count();
    const int tasks =
        count * DivCeil(DivCeil(index_.header().height, count), kMacroblockSide * rows_per_task_);
    cpu_.ParallelFor(tasks, static_cast<int>(workers_.size()), [&](int task, int worker) {
      const FrameIndex::Picture& coded = pictures[task % count];
      const int first = task / count * rows_per_task_;
      const Range rows = Range{first, first + rows_per_task_}.Within(coded.grid.rows());
      workers_[worker].decoder.Decode(job, coded, rows);
      workers_[worker].Write(job, plan, rows, Target(picture, task % count));
    });
  }

  [[nodiscard]] std::string DescribeDamage() const {
    const auto first = std::ranges::find_if(faults_, std::identity());
    if (first == faults_.end()) return {};
    const auto others = std::count_if(first + 1, faults_.end(), std::identity());
    return Text(index_.PlaceOf(static_cast<int>(first - faults_.begin())), " is spoiled: ", *first,
                others > 0 ? Text("; so are ", others, " more") : "");
  }

  // Damage is rare, so one thread decodes each spoiled row again between its neighbours.
  void ConcealSlices(const DecodeJob& job, const OutputPlan& plan, const PictureView& picture) {
    Worker& worker = workers_.front();
    for (int index = 0; index < job.frame.header().picture_count(); ++index) {
      const FrameIndex::Picture& coded = index_.pictures()[index];
      const int per_row = coded.grid.slices_per_row();
      worker.decoder.Reserve(job, 3, 3 * per_row);
      for (int row = 0; row < coded.grid.rows(); ++row) {
        if (std::ranges::none_of(job.faults.subspan(coded.first_slice + row * per_row, per_row),
                                 std::identity()))
          continue;
        worker.decoder.Decode(job, coded, Range{row - 1, row + 2}.Within(coded.grid.rows()));
        for (int column = 0; column < per_row; ++column)
          ConcealSlice(job, plan, coded, column, row);
        worker.Write(job, plan, {row, row + 1}, Target(picture, index));
      }
    }
  }

  void ConcealSlice(const DecodeJob& job, const OutputPlan& plan, const FrameIndex::Picture& coded,
                    int column, int row) {
    const SliceGrid& grid = coded.grid;
    const auto is_good = [&](int x, int y) {
      return Range{0, grid.slices_per_row()}.Contains(x) && Range{0, grid.rows()}.Contains(y) &&
             faults_[coded.first_slice + y * grid.slices_per_row() + x] == nullptr;
    };
    if (is_good(column, row)) return;
    const Surroundings good{is_good(column, row - 1), is_good(column, row + 1),
                            is_good(column - 1, row), is_good(column + 1, row)};
    const Range columns = grid.ColumnsOf(column);
    for (int c = 0; c < (job.alpha_depth != 0 ? kMaxComponents : kColorComponents); ++c) {
      Conceal(workers_.front().decoder.samples().At(c, columns.begin, row),
              job.macroblock_side() * columns.size() >> ShiftX(job.frame.header().chroma, c),
              job.macroblock_side(), good,
              c == kAlpha ? MaxCode(job.alpha_depth) : 1 << (plan.depth - 1));
    }
  }

  kiln_stream_info stream_;
  StreamLabels labels_;
  Cpu& cpu_;
  int rows_per_task_;
  std::vector<Worker> workers_;
  FrameIndex index_;
  std::vector<const char*> faults_;
};

}  // namespace

std::unique_ptr<FrameDecoder> MakeCpuDecoder(const kiln_stream_info& stream, Cpu& cpu) {
  return std::make_unique<CpuDecoder>(stream, cpu);
}

}  // namespace kiln::prores
