#include "gpu/scaler.hpp"

#include "base/error.hpp"

namespace kiln::gpu {
namespace {

// The kernel counts positions and words in ints.
constexpr int kMaxSide = 16384;
constexpr int64_t kMaxPixels = int64_t{1} << 27;
// A workgroup's time grows with the square of this, and lavapipe ends long loops early.
constexpr int kMaxShrink = 64;

bool IsTooLarge(Size source, Size target) {
  return std::max({source.width, source.height, target.width, target.height}) > kMaxSide ||
         int64_t{source.width} * source.height + int64_t{target.width} * target.height > kMaxPixels;
}

void CheckLimits(const Scaling& scaling) {
  const Size source = scaling.source().size;
  const Size target = scaling.target();
  if (IsTooLarge(source, target)) {
    Fail(KILN_ERROR_OVER_LIMIT, "scaling ", source.width, "x", source.height, " to ", target.width,
         "x", target.height, " is too large for the GPU; the CPU can do it");
  }
  const Size crop = SizeOf(scaling.source().crop);
  if (const int most = kMaxShrink * scaling.source().reduction; ShrinksOver(most, crop, target)) {
    Fail(KILN_ERROR_OVER_LIMIT, "the GPU cannot shrink ", crop.width, "x", crop.height, " to ",
         target.width, "x", target.height, ", which is over ", most, " times; the CPU can");
  }
}

AxisArguments ArgumentsOf(const Axis& axis) {
  return {static_cast<int>(axis.start), static_cast<int>(axis.step), static_cast<int>(axis.unit),
          axis.samples.begin,           axis.samples.end - 1,        axis.count};
}

Conversion WithAlphaIn16Bits(Conversion conversion, const PixelFormat& format) {
  conversion.levels[kAlpha].scale = MaxCode(16) / static_cast<float>(MaxCode(format.alpha_depth()));
  return conversion;
}

}  // namespace

bool IsScaledByKernels(const PictureView& picture, Size source, Size target) {
  if (!picture.crop) return false;
  return picture.images != nullptr ||
         !(IsTooLarge(source, target) || ShrinksOver(kMaxShrink, SizeOf(*picture.crop), target));
}

Scaler::Scaler(const Scaling& scaling)
    : scaling_(scaling),
      format_(
          PixelFormat::Planar(scaling.conversion().from_chroma, 16, scaling.source().has_alpha)) {
  CheckLimits(scaling);
}

uint32_t Scaler::OffsetOf(int plane) const {
  uint32_t row_words = 0;
  for (int c = 0; c < plane; ++c) row_words += scaling_.Across(c).count;
  return row_words * scaling_.target().height;
}

ConversionSource Scaler::AddFilter(const KernelPicture& source, uint32_t first_word,
                                   Plan& plan) const {
  const PixelFormat& format = source.shape.format;
  const int fields = scaling_.source().field_count;
  for (int c = 0; c < plane_count(); ++c) {
    const bool weighs = scaling_.weighs_by_alpha() && c != kAlpha;
    const Kernel kernel{"gpu/scale", LoadVariantOf(format) | (weighs ? kWeighsByAlpha : 0),
                        source.has_views};
    for (int field = 0; field < fields; ++field) {
      const ScaleArguments arguments{
          .source = {PlanesOf(source.shape, source.words), format.sample_shift()},
          .across = ArgumentsOf(scaling_.Across(c)),
          .down = ArgumentsOf(scaling_.Down(c, field)),
          .component = c,
          .field = field,
          .field_count = fields,
          .offset = static_cast<int>(first_word + OffsetOf(c)),
          .opaque = static_cast<float>(MaxCode(format.alpha_depth())),
          .gain = c == kAlpha ? scaling_.conversion().levels[kAlpha].scale : 1};
      const int rows = DivCeil(format_.RowCount(c, scaling_.target().height) - field, fields);
      if (rows > 0)
        plan.Add(kernel, arguments, {DivCeil(arguments.across.count, kScaleWorkgroupSize), rows});
    }
  }
  plan.EndStage("scale");
  return {.format = format_,
          .first_word = first_word,
          .conversion = scaling_.conversion(),
          .field_count = fields,
          .is_scaled = true};
}

InputScaler::InputScaler(const PictureView& picture, int field_count, const Conversion& conversion,
                         const PictureView& planes)
    : planes_(planes),
      scaler_({ScaledSource::Of(picture, field_count, planes.format.has_alpha()), planes.size(),
               WithAlphaIn16Bits(conversion, picture.format)}) {}

KernelPicture InputScaler::AddSteps(const KernelPicture& picture, Plan& plan) const {
  const KernelPicture planes{planes_, PlaneWords(planes_, picture.words.end)};
  ConversionSource floats = scaler_.AddFilter(picture, planes.words.end, plan);
  floats.field_count = 1;  // No codec has fields of 4:2:0.
  plan.Barrier();
  AddConversion(floats, planes, plan);
  plan.Barrier();
  return planes;
}

}  // namespace kiln::gpu
