#pragma once

#include "gpu/converter.hpp"
#include "picture/scaling.hpp"

namespace kiln::gpu {

// False without a crop, and for a picture in memory that is beyond the kernel, which the CPU can
// scale instead.
bool IsScaledByKernels(const PictureView& picture, Size source, Size target);

// The steps that crop and scale a picture: one kernel filters it into planes of floats of the
// target's size, and the converter makes the target from those.
class Scaler {
 public:
  // Refuses what is too large for the kernel.
  explicit Scaler(const Scaling& scaling);

  // What the floats take in the picture's buffer.
  [[nodiscard]] uint32_t scratch_words() const { return OffsetOf(plane_count()); }

  // Returns the source for AddConversion, which must wait for these steps.
  [[nodiscard]] ConversionSource AddFilter(const KernelPicture& source, uint32_t first_word,
                                           Plan& plan) const;

 private:
  [[nodiscard]] int plane_count() const { return format_.plane_count(); }
  [[nodiscard]] uint32_t OffsetOf(int plane) const;

  Scaling scaling_;
  PixelFormat format_;  // For its subsampling and its alpha.
};

// Takes an encoder's picture that has a crop to planes of 16 bits, which follow it in its buffer.
class InputScaler {
 public:
  // The conversion ends in `planes`' codes, apart from alpha.
  InputScaler(const PictureView& picture, int field_count, const Conversion& conversion,
              const PictureView& planes);

  [[nodiscard]] uint32_t scratch_words() const {
    return PlaneWords(planes_, 0).end + scaler_.scratch_words();
  }
  // Returns the planes, which later steps may read.
  KernelPicture AddSteps(const KernelPicture& picture, Plan& plan) const;

 private:
  PictureView planes_;
  Scaler scaler_;
};

}  // namespace kiln::gpu
