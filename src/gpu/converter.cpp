#include "gpu/converter.hpp"

namespace kiln::gpu {
namespace {

int OrderOf(const PixelFormat& format, int plane) {
  if (format.is_grey()) return kPlaneFields;
  if (format.is_rgb()) return format.has_alpha() ? kRgbaFields : kRgbFields;
  if (format.plane_count() == 1) return kPackedFields;
  return format.ComponentsIn(plane).size() == 2 ? kPairFields : kPlaneFields;
}

int FieldsOf(const PixelFormat& format, int plane) {
  const bool has_ten_bits =
      format.packing() == Packing::kV210 || format.packing() == Packing::kRgb10a2;
  const int floats = format.bits() == 32 ? kSingleFloatFields : kHalfFloatFields;
  return OrderOf(format, plane) | (format.depth() == 8 ? kByteFields : 0) |
         (has_ten_bits ? kTenBitFields : 0) | (format.is_float() ? floats : 0) |
         (format.blue_first() ? kBlueFirstFields : 0);
}

}  // namespace

int LoadVariantOf(const PixelFormat& format) {
  return FieldsOf(format, format.PlaneOf(1)) |
         (ShiftX(format.chroma()) != 0 ? kHalfWidthChroma : 0) |
         (ShiftY(format.chroma()) != 0 ? kHalfHeightChroma : 0);
}

PlanesArguments PlanesOf(const PictureView& shape, const PlaneWords& words) {
  PlanesArguments planes{.width = shape.width,
                         .height = shape.height,
                         .chroma_shift = ShiftX(shape.format.chroma()),
                         .depth = shape.format.depth()};
  for (int c = 0; c < kMaxComponents; ++c) {
    planes.offsets[c] = static_cast<int>(words.offsets[shape.format.PlaneOf(c)]);
    planes.strides[c] = static_cast<int>(words.strides[shape.format.PlaneOf(c)]);
  }
  return planes;
}

void AddConversion(const ConversionSource& source, const KernelPicture& picture, Plan& plan) {
  const PictureView& shape = picture.shape;
  const PixelFormat& format = shape.format;
  const SampleSpace ycbcr{.chroma = source.format.chroma(),
                          .color = {.siting = source.conversion.from_siting}};
  ConvertArguments arguments{.color = MatrixOf(source.conversion, ycbcr, format),
                             .width = shape.width,
                             .height = shape.height,
                             .source = static_cast<int>(source.first_word),
                             .has_alpha = source.format.has_alpha() ? 1 : 0,
                             .field_count = source.field_count,
                             .depth = format.depth(),
                             .alpha_depth = format.alpha_depth(),
                             .sample_shift = format.sample_shift(),
                             .reserved_codes = source.reserved_codes};
  const int flags = (ShiftX(ycbcr.chroma) != 0 ? kHalfWidthChroma : 0) |
                    (ShiftX(format.chroma()) != 0 ? kToHalfWidth : 0) |
                    (ShiftY(format.chroma()) != 0 ? kToHalfHeight : 0) |
                    (source.is_scaled ? kFromScaled : 0) |
                    (source.conversion.mixes && !format.is_rgb() ? kToMixedYcbcr : 0);
  for (int plane = 0; plane < format.plane_count(); ++plane) {
    arguments.plane = plane;
    arguments.offset = static_cast<int>(picture.words.offsets[plane]);
    arguments.units = picture.has_views ? Subsampled(shape.width, ShiftX(format.chroma(), plane))
                                        : static_cast<int>(picture.words.strides[plane]);
    arguments.rows = shape.RowCount(plane);
    plan.Add(
        {"gpu/convert", FieldsOf(format, plane) | flags, picture.has_views}, arguments,
        {DivCeil(arguments.units, kConvertWorkgroupSize), DivCeil(arguments.rows, kConvertRows)});
  }
  plan.EndStage("convert");
}

Source::Source(const KernelPicture& picture, const Conversion& conversion, int field_count)
    : has_views(picture.has_views) {
  const PixelFormat& format = picture.shape.format;
  variant = LoadVariantOf(format) | (conversion.mixes ? kMixedComponents : 0) |
            (conversion.KeepsSites() ? kKeptSites : 0);
  const SampleSpace ycbcr{.chroma = conversion.to_chroma,
                          .color = {.siting = conversion.from_siting}};
  arguments = {.planes = PlanesOf(picture.shape, picture.words),
               .color = MatrixOf(conversion, ycbcr, format),
               .sample_shift = format.sample_shift(),
               .alpha_scale = format.has_alpha() ? conversion.levels[kAlpha].scale : 0,
               .field_count = field_count};
}

}  // namespace kiln::gpu
