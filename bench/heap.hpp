#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "framekiln/framekiln.hpp"

namespace kiln::bench {

// Bytes in ordinary memory, as most callers have, or in memory registered with the context.
class HeapBytes : public std::vector<uint8_t> {
 public:
  HeapBytes(std::vector<uint8_t> bytes, const Context* registrar)
      : vector(std::move(bytes)), registration_(nullptr, Release{registrar}) {
    if (registrar == nullptr) return;
    Check(kiln_memory_register(registrar->get(), data(), size()));
    registration_.reset(data());
  }

 private:
  struct Release {
    const Context* registrar;
    void operator()(uint8_t* data) const { kiln_memory_release(registrar->get(), data); }
  };

  std::unique_ptr<uint8_t, Release> registration_;
};

class HeapPicture : public kiln_picture {
 public:
  HeapPicture(const kiln_stream_info& stream, kiln_pixel_format pixel_format,
              const Context* registrar)
      : kiln_picture(Sized<kiln_picture>(
            {.format = pixel_format, .width = stream.width, .height = stream.height})),
        bytes_(std::vector<uint8_t>(Measure()), registrar) {
    Check(kiln_picture_attach(this, bytes_.data(), bytes_.size()));
  }

  // Both take samples of one or two bytes as they lie.
  [[nodiscard]] int LargestDifference(const HeapPicture& other) const {
    int largest = 0;
    for (size_t i = 0; i < SampleCount(); ++i)
      largest = std::max(largest, std::abs(Sample(i) - other.Sample(i)));
    return largest;
  }
  [[nodiscard]] double Psnr(const HeapPicture& other) const {
    double squares = 0;
    for (size_t i = 0; i < SampleCount(); ++i) squares += std::pow(Sample(i) - other.Sample(i), 2);
    return 10 * std::log10(std::pow((1 << (format & 0xFF)) - 1, 2) *
                           static_cast<double>(SampleCount()) / squares);
  }

 private:
  [[nodiscard]] size_t Measure() const {
    size_t size = 0;
    Check(kiln_picture_measure(this, &size));
    return size;
  }
  [[nodiscard]] bool is_wide() const { return (format & 0xFF) > 8; }
  [[nodiscard]] size_t SampleCount() const { return bytes_.size() / (is_wide() ? 2 : 1); }
  [[nodiscard]] int Sample(size_t i) const {
    return is_wide() ? bytes_[2 * i] | bytes_[2 * i + 1] << 8 : bytes_[i];
  }

  HeapBytes bytes_;
};

}  // namespace kiln::bench
