#pragma once

#include "gpu/plan.hpp"
#include "picture/plane_words.hpp"

namespace kiln::gpu {

// A picture as kernels reach it: in its buffer, or through views of its images.
struct KernelPicture {
  PictureView shape;
  PlaneWords words;
  bool has_views = false;
};

PlanesArguments PlanesOf(const PictureView& shape, const PlaneWords& words);
// The flags that tell load_codes.glsl of a format.
int LoadVariantOf(const PixelFormat& format);

// Planes of 16-bit Y'CbCr, 4:2:2 or 4:4:4, that a decoder has left after a picture in its buffer.
// Their alpha, if they have any, is in codes of the picture's depth already.
struct ConversionSource {
  PixelFormat format;
  uint32_t first_word;
  const Conversion& conversion;
  int field_count;
  int reserved_codes = 0;  // To stay clear of, at both ends of the picture's range.
  bool is_scaled = false;  // Whether they are the floats of a Scaler instead.
};

// Adds the steps that make a picture of any format from them.
void AddConversion(const ConversionSource& source, const KernelPicture& picture, Plan& plan);

// What a kernel that includes load_picture.glsl needs to know of a picture.
struct Source {
  // The conversion ends in 16 bits, and scales alpha to the depth that is wanted.
  Source(const KernelPicture& picture, const Conversion& conversion, int field_count);

  bool has_views;
  int variant;
  SourceArguments arguments;
};

}  // namespace kiln::gpu
