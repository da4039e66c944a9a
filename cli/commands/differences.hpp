#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

#include "ffmpeg/av.hpp"
#include "framekiln/framekiln.h"

namespace kiln::cli {

// How far pairs of pictures of one format and size are apart, by component. Each sample
// has a byte or a 16-bit word of its own.
class Differences {
 public:
  explicit Differences(kiln_pixel_format format);

  void Add(const kiln_picture& a, const kiln_picture& b);
  // For others of the same format.
  void Add(const Differences& more);

  [[nodiscard]] int component_count() const { return format_.nb_components; }
  [[nodiscard]] const char* NameOf(int component) const;
  // Infinite where there is no difference.
  [[nodiscard]] double Psnr(int component) const { return PsnrOf(components_[component]); }
  [[nodiscard]] double OverallPsnr() const;
  [[nodiscard]] int WorstComponent() const;
  [[nodiscard]] int Largest(int component) const { return components_[component].largest; }

 private:
  struct Sums {
    double squares = 0;
    double samples = 0;
    int largest = 0;

    void Add(const Sums& more) {
      squares += more.squares;
      samples += more.samples;
      largest = std::max(largest, more.largest);
    }
  };

  [[nodiscard]] double PsnrOf(const Sums& sums) const;

  const AVPixFmtDescriptor& format_;
  std::array<Sums, 4> components_{};
};

}  // namespace kiln::cli
