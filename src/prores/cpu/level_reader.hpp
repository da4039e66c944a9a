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

// Decodes several strings at once, which is fastest when they are of similar lengths.
class LevelReader {
 public:
  static constexpr int kListStride = kMaxCoefficients + kListPadding;

  explicit LevelReader(const Simd& simd);

  [[nodiscard]] size_t lanes() const { return kernel_.lanes; }
  // Takes up to lanes() strings. Reads as far as the first `positions` of the scan, and returns a
  // bit for each string that is not valid.
  uint32_t Read(std::span<const CodedString> strings, int positions);
  [[nodiscard]] Levels LevelsOf(const CodedString& string, size_t lane) const {
    const auto first = static_cast<int>(lane) * kListStride;
    return {&lists_[first], last_places_[lane] + 1 - first, string.blocks, string.scale};
  }

  struct Space {
    int16_t* lists;
    int32_t* last_places;  // In the lists, by lane.
    uint8_t* scratch;
  };
  struct Kernel {
    size_t lanes;
    size_t scratch_bytes;
    uint32_t (*read)(std::span<const CodedString> strings, int positions, Space space);
  };

 private:
  Kernel kernel_;
  AlignedVector<int16_t> lists_;
  AlignedVector<int32_t> last_places_;
  AlignedVector<uint8_t> scratch_;
};

}  // namespace kiln::prores
