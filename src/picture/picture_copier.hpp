#pragma once

#include <vector>

#include "base/cpu.hpp"
#include "picture/picture_load.hpp"

namespace kiln {

// Copies between two pictures on all threads, converting if their formats differ.
class PictureCopier {
 public:
  explicit PictureCopier(Cpu& cpu) : cpu_(cpu) {}

  // Keeps threads ready for a copy that is about to come.
  [[nodiscard]] ThreadPool::StayAwake Prepare(const PictureView& picture);

  // Both have the same format and size.
  void Copy(const PictureView& from, const PictureView& to);
  // Both have the same size, unless `from` has a crop. With two fields, it keeps them apart.
  void Convert(const PictureView& from, const Conversion& conversion, const PictureView& to,
               int field_count = 1);

 private:
  struct Worker {
    LoadedRows rows;
    PictureWriter writer;
  };

  void PrepareWorkers(int count, const PictureView& to);

  Cpu& cpu_;
  PictureLoad load_;
  int max_width_ = 0;
  std::vector<Worker> workers_;  // Made for the first conversion.
};

}  // namespace kiln
