#include "input/changes.hpp"

#include <array>

#include <fmt/format.h>

#include "ffmpeg/pictures.hpp"

namespace kiln::cli {
namespace {

using Change = std::optional<std::string>;

Change FindSampleChange(const FixedByOutput& fixed, kiln_pixel_format first,
                        kiln_pixel_format later) {
  if (!fixed.samples || first == later) return std::nullopt;
  const FormatTraits held(fixed.samples(first));
  const FormatTraits needed(fixed.samples(later));
  if (needed.has_alpha && !held.has_alpha)
    return "to pictures with alpha, which encode would keep with --alpha 8 or 16,";
  if (needed.chroma <= held.chroma && needed.depth <= held.depth) return std::nullopt;
  return fmt::format("its pixel format from {} to {}", NameOf(first), NameOf(later));
}

// The library is asked by way of one pixel.
bool CanConvert(const kiln_color& from, const kiln_color& to, const Context& context) {
  std::array<uint8_t, 3> samples{};
  auto pixel =
      Sized<kiln_picture>({.format = KILN_FORMAT_YUV444P, .width = 1, .height = 1, .color = from});
  Check(kiln_picture_attach(&pixel, samples.data(), samples.size()));
  kiln_picture converted = pixel;
  converted.color = to;
  return kiln_picture_convert(context.get(), &pixel, &converted) == KILN_OK;
}

Change FindColorChange(const kiln_color& first, const kiln_color& later, const Context& context) {
  // H.273 has several numbers for BT.709's curve, and two for the primaries of NTSC.
  const auto curve = [](uint32_t code) { return code == 6 || code == 14 || code == 15 ? 1 : code; };
  const auto gamut = [](uint32_t code) { return code == 7 ? 6 : code; };
  const auto differ = [](uint32_t a, uint32_t b) { return a != b && IsStated(a) && IsStated(b); };
  const kiln_color usual = Overridden({KILN_PRIMARIES_BT709, KILN_TRANSFER_BT709}, first);
  const bool is_same = first.primaries == later.primaries && first.transfer == later.transfer &&
                       first.matrix == later.matrix;
  if (is_same || (!differ(curve(first.transfer), curve(later.transfer)) &&
                  !differ(gamut(first.primaries), gamut(later.primaries)) &&
                  CanConvert(later, usual, context)))
    return std::nullopt;
  const auto name = [](const kiln_color& color) {
    return fmt::format("{}/{}/{}", PrimariesName(color), TransferName(color), MatrixName(color));
  };
  return fmt::format("its colour from {} to {}", name(first), name(later));
}

}  // namespace

Change FindChange(const Clip& clip, const FixedByOutput& fixed, const kiln_picture& later,
                  AVRational aspect, const Context& context) {
  const kiln_picture& first = clip.shape;
  if (later.width != first.width || later.height != first.height)
    return fmt::format("size from {}x{} to {}x{}", first.width, first.height, later.width,
                       later.height);
  if (Change change = FindSampleChange(fixed, first.format, later.format)) return change;
  // A whole frame loses nothing by being stored as two fields.
  if (fixed.field_order && later.field_order != KILN_PROGRESSIVE &&
      later.field_order != first.field_order)
    return fmt::format("from {} to {}", NameOf(first.field_order), NameOf(later.field_order));
  const AVRational held = clip.aspect.num != 0 ? clip.aspect : AVRational{1, 1};
  if (fixed.aspect && aspect.num != 0 && av_cmp_q(aspect, held) != 0)
    return fmt::format("its pixel aspect from {}:{} to {}:{}", held.num, held.den, aspect.num,
                       aspect.den);
  return fixed.color ? FindColorChange(first.color, later.color, context) : std::nullopt;
}

}  // namespace kiln::cli
