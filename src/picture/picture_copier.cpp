#include "picture/picture_copier.hpp"

#include <cstring>
#include <utility>

namespace kiln {
namespace {

// Large enough to be worth waking a thread for.
constexpr size_t kBytesPerTask = size_t{256} << 10;
// More threads than this gain nothing on memory's bandwidth.
constexpr int kMaxWorkers = 8;
constexpr int kMinScaledRows = 32;

int TaskCount(const PictureView& picture) {
  return static_cast<int>(DivCeil(picture.PackedSize(1), kBytesPerTask));
}

// A scaler's rings stay in the cache if it takes planes one at a time.
ComponentGroups GroupsFor(const PictureLoad& load, const PixelFormat& to) {
  const PixelFormat& from = load.picture().format;
  const PixelFormat& coarser = from.plane_count() < to.plane_count() ? from : to;
  if (load.taps() == nullptr || to.has_alpha()) return {1, {kAllComponents}};
  return ComponentGroups::Of(coarser, load.conversion(), kColorComponents);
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

void PictureCopier::PrepareWorkers(int count, const PictureView& to) {
  if (to.width > max_width_) workers_.clear();
  max_width_ = std::max(max_width_, to.width);
  while (std::ssize(workers_) < count)
    workers_.push_back({{cpu_.simd(), max_width_}, {cpu_.simd(), max_width_}});
  for (int i = 0; i < count; ++i) workers_[i].rows.Prepare(load_);
}

void PictureCopier::Convert(const PictureView& from, Conversion conversion, const PictureView& to,
                            int field_count) {
  if (from.format.has_alpha()) {
    conversion.levels[kAlpha].scale = static_cast<float>(MaxCode(to.format.alpha_depth())) /
                                      static_cast<float>(MaxCode(from.format.alpha_depth()));
  }
  load_.Open(from, conversion, {to.size(), field_count, to.format.has_alpha()});
  const Conversion& rest = load_.conversion();
  // Converting mixes only the rows of 4:2:0. With fewer than three, its fields have no chroma of
  // their own.
  const bool has_420 = rest.from_chroma == KILN_CHROMA_420 || rest.to_chroma == KILN_CHROMA_420;
  const int fields = has_420 && !rest.KeepsSites() && to.height >= 3 ? field_count : 1;

  // Scaling has more to do for each byte, and repeats some rows at the start of each task.
  const int workers = std::min({std::max(TaskCount(from), TaskCount(to)), cpu_.threads(),
                                from.crop ? DivCeil(to.height, kMinScaledRows) : kMaxWorkers});
  const int parts = from.crop ? workers : TaskCount(from);
  const ComponentGroups groups = GroupsFor(load_, to.format);
  PrepareWorkers(workers, to);
  cpu_.ParallelFor(parts * fields, workers, [&](int task, int index) {
    Worker& worker = workers_[index];
    const PictureView target = fields == 1 ? to : to.Field(task % 2);
    const Range rows = ShareOfRows(target.height, task / fields, parts);
    for (int group = 0; group < groups.count; ++group) {
      worker.writer.Write(fields == 1 ? worker.rows.Frame() : worker.rows.Field(task % 2), rest,
                          {rows, groups.groups[group]}, target);
    }
  });
}

}  // namespace kiln
