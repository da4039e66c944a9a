#include "prores/gpu/decode_plan.hpp"

#include <cstring>

#include <hwy/cache_control.h>

namespace kiln::prores {
namespace {

constexpr size_t kWordBytes = 4;

constexpr int CodewordEntry(int context, int zeros) {
  const uint64_t window = uint64_t{1} << 63 >> zeros;
  const Codeword code = CodebookOf(context).Decode(window);
  // A length that leaves no room in a kernel's 32 bits makes it fetch them again before it gives
  // up.
  if (!code.IsWithin(context >= kDcContexts ? kMaxDcZeros : kMaxAcZeros))
    return kInvalidValue * 256 + 31;
  return (code.value - static_cast<int>(window >> (64 - code.length))) * 256 + code.length;
}

constexpr DecodeTables kTablesOfAnyFrame = [] {
  DecodeTables tables{};
  for (int i = 0; i < kContexts * kCodewordColumns; ++i) {
    tables.codewords[i] =
        CodewordEntry(i / kCodewordColumns, kCodewordColumns - 1 - i % kCodewordColumns);
  }
  return tables;
}();

PixelFormat DecodedFormat(const DecodeJob& job, const PixelFormat& wanted) {
  if (job.output.is_direct) return wanted;
  return PixelFormat::Planar(job.frame.header().chroma, job.output.depth, job.alpha_depth != 0);
}

}  // namespace

DecodePlan::DecodePlan(const DecodeJob& job, const PictureView& picture)
    : job_(job),
      decoded_{DecodedFormat(job, picture.format), job.decoded_size().width,
               job.decoded_size().height} {
  CheckSize(decoded_);
  if (job.scaling) scaler_.emplace(*job.scaling);
}

void DecodePlan::CheckSize(const PictureView& picture) {
  // Kernels count words in ints, and a picture and its scratch planes take up to four a pixel.
  if (int64_t{picture.width + 64} * picture.height > INT32_MAX / 4) {
    Fail(KILN_ERROR_OVER_LIMIT, "a ", picture.width, "x", picture.height,
         " picture is too large for the GPU decoder");
  }
}

uint32_t DecodePlan::scratch_words() const {
  if (job_.output.is_direct) return 0;
  return PlaneWords(decoded_, 0).end + (scaler_ ? scaler_->scratch_words() : 0);
}

size_t DecodePlan::table_bytes() const {
  return sizeof(DecodeTables) + sizeof(SliceEntry) * job_.frame.slice_count();
}

size_t DecodePlan::edge_bytes() const {
  uint64_t macroblocks = 0;
  for (const FrameIndex::Picture& picture : job_.frame.pictures())
    macroblocks += picture.grid.columns() * picture.grid.rows();
  return CheckedProduct(macroblocks, kWordBytes * kEdgeWords * decoded_.format.plane_count());
}

size_t DecodePlan::fault_bytes() const {
  return kWordBytes * kMaxComponents * job_.frame.slice_count();
}

size_t DecodePlan::report_bytes() const { return kWordBytes * (1 + job_.frame.slice_count()); }

SliceEntry DecodePlan::EntryOf(int number, size_t frame_lead) const {
  // Slices' headers lie far apart, in memory that the CPU has often never seen.
  constexpr int kAhead = 24;
  if (number + kAhead < job_.frame.slice_count())
    hwy::Prefetch(job_.frame.SliceBytes(number + kAhead).data());
  Slice slice;
  job_.faults[number] = job_.frame.ReadSlice(number, slice);
  if (job_.faults[number] != nullptr) return {};
  const auto sizes_from = [&](int first) {
    return static_cast<uint>(slice.strings[first].size() | slice.strings[first + 1].size() << 16);
  };
  return {static_cast<uint>(frame_lead + job_.frame.OffsetOf(number, slice.strings[0])),
          {sizes_from(0), sizes_from(2)},
          static_cast<uint>(ScaleOf(slice.quant_index))};
}

void DecodePlan::WriteTables(size_t frame_lead, uint8_t* to) const {
  DecodeTables tables = kTablesOfAnyFrame;
  std::ranges::copy(job_.plans[1].factors,
                    std::ranges::copy(job_.plans[0].factors, tables.factors).out);
  std::ranges::copy(job_.plans[0].positions, tables.positions);
  std::memcpy(to, &tables, sizeof tables);
  to += sizeof tables;

  int number = 0;
  for (const FrameIndex::Picture& picture : job_.frame.pictures()) {
    for (int row = 0; row < picture.grid.rows(); ++row) {
      for (Range columns; columns.end < picture.grid.columns(); to += sizeof(SliceEntry)) {
        columns = picture.grid.ColumnsAfter(columns);
        SliceEntry entry = EntryOf(number++, frame_lead);
        entry.shape |= columns.size() << kSliceWidthBit | columns.begin << kSliceColumnBit;
        std::memcpy(to, &entry, sizeof entry);
      }
    }
  }
}

void DecodePlan::AddSteps(const gpu::KernelPicture& picture, gpu::Plan& plan) const {
  const FrameHeader& header = job_.frame.header();
  const bool is_direct = job_.output.is_direct;
  const PlaneWords words = is_direct ? picture.words : PlaneWords(decoded_, picture.words.end);
  const DecodeArguments arguments{
      .planes = gpu::PlanesOf(decoded_, words),
      .field_count = header.picture_count(),
      .macroblock_side = job_.macroblock_side(),
      .component_count = decoded_.format.plane_count(),
      .reserved_codes = is_direct ? job_.output.reserved_codes : 0,
      .coded_alpha_depth = job_.alpha_depth != 0 ? header.alpha_depth : 0,
      .alpha_depth = job_.alpha_depth != 0 ? job_.alpha_depth : picture.shape.format.alpha_depth()};

  if (is_direct) plan.AwaitPicture();
  AddForSlices({"prores/colors", kFullBlocks / job_.reduction, is_direct}, arguments,
               kColorComponents - ShiftX(header.chroma), plan);
  if (decoded_.format.has_alpha()) AddForSlices({"prores/alpha", 0, is_direct}, arguments, 1, plan);
  plan.EndStage("slices");
  plan.Barrier();
  AddForSlices({"prores/conceal", 0, is_direct}, arguments, 1, plan);
  plan.EndStage("conceal");
  if (is_direct) return;
  plan.Barrier();
  gpu::ConversionSource source =
      scaler_ ? scaler_->AddFilter({decoded_, words}, words.end, plan)
              : gpu::ConversionSource{decoded_.format, picture.words.end, job_.output.conversion,
                                      header.picture_count()};
  source.reserved_codes = job_.output.reserved_codes;
  plan.AwaitPicture();
  gpu::AddConversion(source, picture, plan);
}

void DecodePlan::AddForSlices(const gpu::Kernel& kernel, DecodeArguments arguments, int depth,
                              gpu::Plan& plan) const {
  for (int index = 0; index < arguments.field_count; ++index) {
    const FrameIndex::Picture& picture = job_.frame.pictures()[index];
    arguments.first_slice = picture.first_slice;
    arguments.slices_per_row = picture.grid.slices_per_row();
    arguments.columns = picture.grid.columns();
    arguments.rows = picture.grid.rows();
    arguments.coded_height = picture.height;
    arguments.parity = job_.frame.header().ParityOf(index);
    if (arguments.rows > 0)
      plan.Add(kernel, arguments, {arguments.slices_per_row, arguments.rows, depth});
    arguments.first_row += arguments.rows;
  }
}

void TakeFaults(MutableBytes report, FunctionRef<void(int slice, const char* fault)> note) {
  if (report.empty() || LoadLittle<uint32_t>(report.data()) == 0) return;
  for (size_t word = 1; word < report.size() / kWordBytes; ++word) {
    if (const auto fault = LoadLittle<uint32_t>(&report[kWordBytes * word]); fault != kNoFault)
      note(static_cast<int>(word - 1), fault == kAlphaFault ? kShortAlpha : kInvalidCoefficients);
  }
  std::ranges::fill(report, 0);
}

}  // namespace kiln::prores
