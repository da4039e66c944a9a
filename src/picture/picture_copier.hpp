#pragma once

#include <vector>

#include "base/cpu.hpp"
#include "picture/picture_rows.hpp"

namespace kiln {

// Copies between two pictures of one size on all threads, converting if their formats differ.
class PictureCopier {
 public:
  explicit PictureCopier(Cpu& cpu) : cpu_(cpu) {}

  // Keeps threads ready for a copy that is about to come.
  [[nodiscard]] ThreadPool::StayAwake Prepare(const PictureView& picture);

  // Both have the same format.
  void Copy(const PictureView& from, const PictureView& to);
  void Convert(const PictureView& from, const Conversion& conversion, const PictureView& to);
  // The same, but it keeps the fields of an interlaced picture apart.
  void ConvertByField(const PictureView& from, const Conversion& conversion, const PictureView& to);

 private:
  struct Worker {
    UnpackedRows rows;
    PictureWriter writer;
  };

  Cpu& cpu_;
  std::vector<Worker> workers_;  // Made for the first conversion.
};

}  // namespace kiln
