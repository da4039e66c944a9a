#pragma once

#include <cstdint>
#include <span>

#include "base/aligned_vector.hpp"
#include "base/bytes.hpp"
#include "base/simd.hpp"
#include "prores/cpu/dct.hpp"

namespace kiln::prores {

// One colour component of a slice.
struct CodedString {
  Bytes bytes;  // Followed by kStringPadding more.
  int blocks;
  int slice;
  int component;
  int scale;
  SliceSamples samples;
};

// Decodes many strings at once, one in each lane of a vector. That is fastest when they are of
// similar lengths.
class LevelReader {
 public:
  static constexpr int kListStride = kMaxCoefficients + kListPadding;

  explicit LevelReader(const Simd& simd);

  [[nodiscard]] size_t lanes() const { return kernel_.lanes; }
  // Takes up to lanes() strings. Reads as far as the first `positions` of the scan, and returns a
  // bit for each string that is not valid.
  uint32_t Read(std::span<const CodedString> strings, int positions) {
    return kernel_.read(strings, positions, lists_.data());
  }
  [[nodiscard]] const int16_t* Levels(size_t lane) const { return &lists_[lane * kListStride]; }

  struct Kernel {
    size_t lanes;
    uint32_t (*read)(std::span<const CodedString> strings, int positions, int16_t* lists);
  };

 private:
  Kernel kernel_;
  AlignedVector<int16_t> lists_;
};

}  // namespace kiln::prores
