#include "prores/settings.hpp"

#include <algorithm>

#include "prores/syntax/alpha.hpp"

namespace kiln::prores {
namespace {

kiln_profile ProfileFor(const kiln_stream_info& stream) {
  if (stream.profile != KILN_PROFILE_UNKNOWN) return stream.profile;
  return stream.chroma == KILN_CHROMA_444 || stream.alpha_depth != 0 ? KILN_PROFILE_4444
                                                                     : KILN_PROFILE_HQ;
}

Matrix WeightsFrom(const uint8_t* callers, const Matrix& otherwise) {
  if (callers == nullptr) return otherwise;
  const auto weights = LoadLittle<Matrix>(callers);
  const auto [least, most] = std::ranges::minmax(weights);
  RequireArgument(least >= kMinWeight && most <= kMaxWeight, "ProRes weights are 2 to 63, not ",
                  least < kMinWeight ? least : most);
  return weights;
}

void CheckFieldOrder(kiln_field_order order, int height) {
  RequireArgument(order >= KILN_PROGRESSIVE && order <= KILN_BOTTOM_FIELD_FIRST,
                  "unknown field order ", int{order});
  if (order != KILN_PROGRESSIVE && height % 2 != 0) {
    Fail(KILN_ERROR_UNSUPPORTED, "interlaced ProRes needs an even height, not ", height,
         ", because decoders disagree on odd ones; crop or pad the picture, or code it as "
         "progressive");
  }
}

// An unstated matrix goes by the picture's size, so a new size must not change it.
kiln_color WithMatrixOfSource(const kiln_color& color, const PictureView& picture,
                              const kiln_stream_info& stream) {
  const uint32_t matrix = MatrixOf(color, picture.width, picture.height);
  return matrix == MatrixOf(color, stream.width, stream.height) ? color
                                                                : Merge(color, {.matrix = matrix});
}

}  // namespace

void Fit(kiln_stream_info& stream, const PictureView& picture) {
  const PixelFormat& format = picture.format;
  const bool may_hold_alpha = stream.profile == KILN_PROFILE_UNKNOWN ||
                              Profile::Of(stream.profile).chroma == KILN_CHROMA_444;
  if (stream.alpha_depth == 0 && format.has_alpha() && may_hold_alpha)
    stream.alpha_depth = format.alpha_depth() > 8 ? 16 : 8;
  if (stream.is_opaque != 0) stream.alpha_depth = 0;
  stream.chroma = format.chroma();
  stream.profile = ProfileFor(stream);
  stream.chroma = Profile::Of(stream.profile).chroma;
  stream.bit_depth = BitDepthOf(stream.chroma);
  if (stream.field_order == KILN_PROGRESSIVE) stream.field_order = picture.field_order;
  if (format.is_rgb())
    stream.color = Merge(stream.color, {.matrix = UsualColor(stream.color).matrix});
  stream.color = WithMatrixOfSource(stream.color, picture, stream);
}

Settings::Settings(const kiln_stream_info& stream, const kiln_encoder_options& options)
    : stream_(stream),
      profile_(Profile::Of(ProfileFor(stream))),
      slice_width_(options.slice_width != 0 ? static_cast<int>(options.slice_width)
                                            : kMaxSliceWidth) {
  RequireArgument(IsOneOf(options.slice_width, {0, 1, 2, 4, 8}),
                  "ProRes slices are 1, 2, 4 or 8 macroblocks wide, not ", options.slice_width);
  RequireArgument(IsOneOf(stream.alpha_depth, {0, 8, 16}), "ProRes alpha has 8 or 16 bits, not ",
                  stream.alpha_depth);
  RequireArgument(stream.alpha_depth == 0 || profile_.chroma == KILN_CHROMA_444, profile_.name,
                  " holds no alpha; 4444 does");
  const bool is_flat = options.flat_weights != 0;
  header_ = {
      .width = static_cast<int>(stream.width),
      .height = static_cast<int>(stream.height),
      .chroma = profile_.chroma,
      .aspect_code = AspectCodeOf(stream),
      .rate_code = RateCodeOf(stream),
      .alpha_depth = static_cast<int>(stream.alpha_depth),
      .weights = {
          WeightsFrom(options.luma_weights, is_flat ? kFlatWeights : profile_.luma_weights),
          WeightsFrom(options.chroma_weights, is_flat ? kFlatWeights : profile_.chroma_weights)}};
  CheckFieldOrder(stream.field_order, header_.height);
}

FrameHeader Settings::HeaderFor(const PictureView& picture) const {
  FrameHeader header = header_;
  header.field_order =
      stream_.field_order != KILN_PROGRESSIVE ? stream_.field_order : picture.field_order;
  CheckFieldOrder(header.field_order, header.height);
  kiln_color color = Merge(stream_.color, YcbcrColorOf(picture));
  if (picture.format.is_rgb()) color = Merge(color, UsualColor(color));
  header.color = SignallableColor(WithMatrixOfSource(color, picture, stream_));
  return header;
}

SampleSpace Settings::SpaceOf(const PictureView& picture, const FrameHeader& header) const {
  return SampleSpace::Of(picture, Merge(stream_.color, header.color));
}

Conversion Settings::ConversionFor(const PictureView& picture, const FrameHeader& header) const {
  Conversion conversion(SpaceOf(picture, header),
                        {.chroma = header.chroma, .color = header.color, .depth = 16});
  // A picture without alpha gives the highest 16-bit code.
  const int alpha_depth = picture.format.has_alpha() ? picture.format.alpha_depth() : 16;
  conversion.levels[kAlpha].scale =
      static_cast<float>(MaxCode(header.alpha_depth)) / static_cast<float>(MaxCode(alpha_depth));
  return conversion;
}

SliceGrid Settings::GridOf(int picture_count) const {
  return {header_.width, DivCeil(header_.height, picture_count), slice_width_};
}

size_t Settings::HeaderBytes(int picture_count) const {
  const size_t each_slice = 2 + Slice::HeaderBytes(header_.alpha_depth != 0);
  return FrameHeader::kWrittenBytes +
         picture_count * (PictureHeader::kBytes + each_slice * GridOf(picture_count).slice_count());
}

size_t Settings::WriteHeaders(FrameHeader header, uint8_t* frame,
                              FunctionRef<size_t(int slice, size_t offset)> place) const {
  const int slice_count = GridOf(header.picture_count()).slice_count();
  size_t offset = FrameHeader::kWrittenBytes;
  for (int picture = 0; picture < header.picture_count(); ++picture) {
    const size_t start = offset;
    uint8_t* table = frame + start + PictureHeader::kBytes;
    offset += PictureHeader::kBytes + size_t{2} * slice_count;
    for (int i = 0; i < slice_count; ++i) {
      const size_t size =
          Slice::HeaderBytes(header.alpha_depth != 0) + place(picture * slice_count + i, offset);
      StoreBig(table + 2 * i, static_cast<uint16_t>(size));
      offset += size;
    }
    PictureHeader{.picture_size = offset - start, .slice_width = slice_width_}.Write(slice_count,
                                                                                     frame + start);
  }
  header.frame_size = offset;
  header.Write(frame);
  return offset;
}

int Settings::max_macroblock_rows() const { return 2 * GridOf(2).rows(); }

kiln_encoder_info Settings::Describe() const {
  // A grey string takes 6 bits for its first DC value, 4 for its second and 1 for each other.
  const SliceGrid grid = GridOf(1);
  size_t grey_row = 0;
  for (int slice = 0; slice < grid.slices_per_row(); ++slice) {
    for (int c = 0; c < kColorComponents; ++c) {
      grey_row +=
          DivCeil(8 + grid.ColumnsOf(slice).size() * BlocksPerMacroblock(header_.chroma, c), 8);
    }
  }
  const uint64_t macroblocks = CheckedProduct(grid.columns(), max_macroblock_rows());
  const size_t least = HeaderBytes(2) + grey_row * max_macroblock_rows();
  // No block's coefficients come near 32 bits each.
  const int blocks = 4 + 2 * BlocksPerMacroblock(header_.chroma, 1);
  const size_t alpha = header_.alpha_depth != 0
                           ? CheckedProduct(macroblocks, MaxAlphaBytes(256, header_.alpha_depth))
                           : 0;
  if (alpha > INT32_MAX / 2)
    Fail(KILN_ERROR_OVER_LIMIT, "the alpha of such a picture may not fit a ProRes frame");
  const auto most = static_cast<size_t>(
      std::min<uint64_t>(least + macroblocks * blocks * 256, INT32_MAX - alpha));
  const size_t nominal =
      std::clamp(profile_.NominalFrameSize(header_.width, header_.height), least, most);
  return {.min_frame_size = least,
          .max_frame_size = most + alpha,
          .default_budget = nominal,
          .max_alpha_size = alpha,
          .usual_budget = nominal,
          .profile = ProfileFor(stream_),
          .chroma = header_.chroma,
          .alpha_depth = stream_.alpha_depth,
          .color = SignallableColor(stream_.color)};
}

}  // namespace kiln::prores
