#include "prores/cpu/row_transformer.hpp"

#include <algorithm>
#include <cstring>

#include "prores/syntax/alpha.hpp"

namespace kiln::prores {
namespace {

bool IsDirect(const FrameHeader& header, const SampleSpace& source, const PixelFormat& format) {
  const Conversion at_own_depth(
      source, {.chroma = header.chroma, .color = header.color, .depth = format.depth()});
  return format.packing() == Packing::kPlanar && format.depth() > 8 && at_own_depth.KeepsSites() &&
         source.color.range != KILN_RANGE_FULL;
}

}  // namespace

void InputPlan::Open(const Settings& settings, const FrameHeader& header,
                     const PictureView& picture) {
  load.Open(picture, settings.ConversionFor(picture, header),
            {{header.width, header.height}, header.picture_count(), header.alpha_depth != 0});
  is_direct = !picture.crop && IsDirect(header, settings.SpaceOf(picture, header), picture.format);
  for (int c = 0; c < kColorComponents; ++c)
    dct[c] = DctPlan::Forward(header, c, is_direct ? picture.format.depth() : 16);
}

RowTransformer::RowTransformer(const Simd& simd, const FrameHeader& header)
    : dct_(Dct::For(simd)),
      chroma_(header.chroma),
      rows_(simd, header.width),
      writer_(simd, header.width) {
  samples_.Reserve(header.width, header.chroma, header.alpha_depth != 0, 1);
}

void RowTransformer::Load(const InputPlan& plan, std::optional<int> parity, int row) {
  row_ = row;
  samples_.MoveTo(row);
  const Size size = plan.load.size();
  const int height = parity ? (size.height + 1 - *parity) / 2 : size.height;
  const PictureView samples = samples_.View(height, 16);
  const Range rows = Range{kMacroblockSide * row, kMacroblockSide * (row + 1)}.Within(height);
  lines_ = rows.size();

  const Range converted{plan.is_direct ? kColorComponents : 0, samples.format.plane_count()};
  if (plan.is_direct) {
    const PictureView picture = parity ? plan.load.picture().Field(*parity) : plan.load.picture();
    for (int c = 0; c < kColorComponents; ++c) {
      for (int y = rows.begin; y < rows.end; ++y)
        std::memcpy(samples.Row(c, y), picture.Row(c, y), picture.RowBytes(c));
    }
  }
  if (converted.size() > 0) {
    writer_.Write(parity ? rows_.Field(*parity) : rows_.Frame(), plan.load.conversion(),
                  {rows, converted}, samples);
  }
  for (int c = 0; c < converted.end; ++c) Pad(c, size.width);
}

void RowTransformer::Pad(int component, int width) {
  const SliceSamples samples = samples_.At(component, 0, row_);
  const int visible = Subsampled(width, ShiftX(chroma_, component));
  const int padded = RoundUp(width, kMacroblockSide) >> ShiftX(chroma_, component);
  for (int y = 0; y < lines_; ++y)
    std::fill(samples.Row(y) + visible, samples.Row(y) + padded, samples.Row(y)[visible - 1]);
  for (int y = lines_; y < kMacroblockSide; ++y)
    std::copy_n(samples.Row(y - 1), padded, samples.Row(y));
}

void RowTransformer::Transform(const InputPlan& plan, int component, Range columns,
                               int16_t* coefficients) {
  dct_.forward(plan.dct[component], samples_.At(component, columns.begin, row_),
               columns.size() * BlocksPerMacroblock(chroma_, component), coefficients);
}

uint8_t* RowTransformer::CodeAlpha(Range columns, int depth, uint8_t* to) {
  const SliceSamples samples = samples_.At(kAlpha, columns.begin, row_);
  const int width = kMacroblockSide * columns.size();
  std::array<uint16_t, kMaxCoefficients> values;
  // The rows hold 16 bits, and scaled alpha may overshoot the highest code of 8.
  const auto clamped = [opaque = static_cast<uint16_t>(MaxCode(depth))](uint16_t alpha) {
    return std::min(alpha, opaque);
  };
  for (int y = 0; y < lines_; ++y)
    std::transform(samples.Row(y), samples.Row(y) + width, &values[y * width], clamped);
  return WriteAlpha(std::span(values).first(width * lines_), depth, to);
}

}  // namespace kiln::prores
