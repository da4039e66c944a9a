#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/aligned_vector.hpp"
#include "base/simd.hpp"
#include "pyrowave/cpu/strip.hpp"

namespace kiln::pyrowave {

inline constexpr int kSubblocksPerStrip = 32;
inline constexpr int kValuesPerSubblock = 8;

// A strip in 16 bits, scaled so that its largest magnitude is kFullScale. There is a lane for each
// 4x2 subblock, in the stream's order, so that the quantiser decides for many subblocks at once
// and each 128 bits of a vector are one 8x8 block.
struct alignas(kCacheLine) StoredStrip {
  static constexpr float kFullScale = 32767;
  int16_t values[kValuesPerSubblock][kSubblocksPerStrip];
};

struct StoredBlock {
  int band;
  std::array<const StoredStrip*, kStripsPerBlock> strips;
  // The largest magnitude of each strip. A strip whose peak is 0 holds stale values.
  std::array<float, kStripsPerBlock> peaks;
};

// A transformed picture, kept while rate control tries quantisers on it.
class Coefficients {
 public:
  using Narrow = float (*)(const Strip& strip, StoredStrip& stored);

  Coefficients(const Simd& simd, const Layout& layout);

  // As a StripSink. Threads may store different strips at once, and then call hwy::FlushStream.
  void Store(const Band& band, int column, int strip_row, const Strip& strip);

  [[nodiscard]] StoredBlock Block(int index) const {
    const Place place = places_[index];
    StoredBlock block{.band = place.band};
    for (int i = 0; i < kStripsPerBlock; ++i) {
      block.strips[i] = &strips_[place.first_strip + i * place.stride];
      block.peaks[i] = peaks_[place.first_strip + i * place.stride];
    }
    return block;
  }

 private:
  struct Place {
    int first_strip;
    int16_t stride;
    int16_t band;
  };

  // Strips lie in the order in which the transform makes them.
  static int StripIndex(const Band& band, int column, int strip_row) {
    return band.first_block * kStripsPerBlock + strip_row * band.columns + column;
  }

  Narrow narrow_;
  std::vector<float> inverse_gains_;  // By band.
  std::vector<Place> places_;
  AlignedVector<StoredStrip> strips_;
  std::vector<float> peaks_;
};

}  // namespace kiln::pyrowave
