#include "picture/picture_copier.hpp"

#include <cstring>
#include <utility>

namespace kiln {
namespace {

// Large enough to be worth waking a thread for.
constexpr size_t kBytesPerTask = size_t{256} << 10;
// More threads than this gain nothing on memory's bandwidth.
constexpr int kMaxWorkers = 8;

int TaskCount(const PictureView& picture) {
  return static_cast<int>(DivCeil(picture.PackedSize(1), kBytesPerTask));
}

}  // namespace

ThreadPool::StayAwake PictureCopier::Prepare(const PictureView& picture) {
  return cpu_.StayAwake(std::min(TaskCount(picture), kMaxWorkers));
}

void PictureCopier::Copy(const PictureView& from, const PictureView& to) {
  const int tasks = TaskCount(from);
  cpu_.ParallelFor(tasks, kMaxWorkers, [&](int task, int /*worker*/) {
    for (int plane = 0; plane < from.format.plane_count(); ++plane) {
      const Range rows = Share(from.RowCount(plane), task, tasks);
      const size_t row_bytes = from.RowBytes(plane);
      const bool contiguous = std::cmp_equal(from.planes[plane].stride, row_bytes) &&
                              std::cmp_equal(to.planes[plane].stride, row_bytes);
      const int step = contiguous ? rows.size() : 1;
      for (int y = rows.begin; y < rows.end; y += step) {
        std::memcpy(to.Row(plane, y), from.Row(plane, y), row_bytes * step);
      }
    }
  });
}

void PictureCopier::ConvertByField(const PictureView& from, const Conversion& conversion,
                                   const PictureView& to) {
  // Only 4:2:0 mixes rows. With fewer than three, its fields have no chroma of their own.
  const bool has_420 =
      conversion.from_chroma == KILN_CHROMA_420 || conversion.to_chroma == KILN_CHROMA_420;
  if (from.field_order == KILN_PROGRESSIVE || !has_420 || conversion.KeepsSites() ||
      from.height < 3) {
    Convert(from, conversion, to);
    return;
  }
  for (const int parity : {0, 1}) Convert(from.Field(parity), conversion, to.Field(parity));
}

void PictureCopier::Convert(const PictureView& from, const Conversion& conversion,
                            const PictureView& to) {
  const int tasks = TaskCount(from);
  while (std::ssize(workers_) < std::min({tasks, cpu_.threads(), kMaxWorkers})) {
    workers_.push_back({{cpu_.simd(), from.width}, {cpu_.simd(), from.width}});
  }
  std::array<Affine, kMaxComponents> unpacked_levels{};
  unpacked_levels[kAlpha].scale = static_cast<float>(MaxCode(to.format.alpha_depth())) /
                                  static_cast<float>(MaxCode(from.format.alpha_depth()));
  cpu_.ParallelFor(tasks, kMaxWorkers, [&](int task, int index) {
    Worker& worker = workers_[index];
    const Range pairs = Share(Subsampled(from.height, 1), task, tasks);
    const Range rows = Range{2 * pairs.begin, 2 * pairs.end}.Within(from.height);
    worker.rows.Open(from, unpacked_levels);
    worker.writer.Write(worker.rows, conversion, {rows, kAllComponents}, to);
  });
}

}  // namespace kiln
