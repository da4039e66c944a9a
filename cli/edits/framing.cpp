#include "edits/framing.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "ffmpeg/pictures.hpp"

namespace kiln::cli {
namespace {

// A stretch along one axis of a picture, in pixels from its edge.
struct Span {
  double start;
  double end;

  [[nodiscard]] double length() const { return end - start; }
};

// Along one axis, and no further than the picture. An aperture that makes no sense shows all of it.
Span ApertureSpan(const kiln_fraction& length, const kiln_fraction& offset, uint32_t side) {
  const double half = ValueOf(length) / 2;
  const double centre = side / 2.0 + ValueOf(offset);
  const Span span{std::max(centre - half, 0.0), std::min<double>(centre + half, side)};
  return span.length() >= 2 ? span : Span{0, static_cast<double>(side)};
}

// The nearest whole pixels. Fields need whole pairs of rows.
kiln_rectangle ApertureOf(const Clip& clip) {
  const kiln_aperture& aperture = clip.presentation.clean_aperture;
  const Span across = ApertureSpan(aperture.width, aperture.x, clip.shape.width);
  const Span down = ApertureSpan(aperture.height, aperture.y, clip.shape.height);
  const uint32_t rows = clip.shape.field_order == KILN_PROGRESSIVE ? 1 : 2;
  const auto whole = [](double pixels) { return static_cast<uint32_t>(std::lround(pixels)); };
  const uint32_t width = whole(across.length());
  const uint32_t height = whole(down.length()) / rows * rows;
  return {std::min(whole(across.start), clip.shape.width - width),
          std::min(whole(down.start), clip.shape.height - height) / rows * rows, width, height};
}

kiln_rectangle PartToRead(const Clip& clip, const EditOptions& options, const FramingRules& rules) {
  const kiln_rectangle window = rules.applies_aperture
                                    ? ApertureOf(clip)
                                    : kiln_rectangle{0, 0, clip.shape.width, clip.shape.height};
  if (!options.crop) return window;
  const auto [x, y, width, height] = *options.crop;
  const std::string option = fmt::format("--crop {}x{}+{}+{}", width, height, x, y);
  const PictureSize shown = rules.turn.Of(SizeOf(window));
  if (x + width > shown.width || y + height > shown.height) {
    throw FileError(clip.name, "{} reaches outside its picture of {}x{}", option, shown.width,
                    shown.height);
  }
  kiln_rectangle part = rules.turn.Undone(*options.crop, SizeOf(window));
  part.x += window.x;
  part.y += window.y;
  if (clip.shape.field_order != KILN_PROGRESSIVE && (part.y % 2 != 0 || part.height % 2 != 0))
    throw FileError(
        clip.name, "is interlaced, so {} must keep whole pairs of rows; give even numbers", option);
  return part;
}

// Most codecs and players need even sides.
uint32_t NearestEven(double side) {
  return 2 * static_cast<uint32_t>(std::lround(std::clamp(side / 2, 1.0, 1e9)));
}

// `shape` is the width over the height that a side which is left open is to give.
PictureSize SizeAsked(PictureSize part, double shape, const EditOptions& options) {
  const auto [width, height] = options.size;
  if (width == 0 && height == 0) {
    const auto divided = [&](uint32_t side) {
      return (side + options.divisor - 1) / options.divisor;
    };
    return {divided(part.width), divided(part.height)};
  }
  return {width != 0 ? width : NearestEven(height * shape),
          height != 0 ? height : NearestEven(width / shape)};
}

bool IsHalfOrQuarter(PictureSize size, PictureSize whole) {
  return std::ranges::any_of(std::array{2U, 4U}, [&](uint32_t divisor) {
    return PictureSize{divisor * size.width, divisor * size.height} == whole;
  });
}

// The pixels change their shape so that the picture keeps its own.
AVRational ScaledAspect(AVRational aspect, PictureSize from, PictureSize to) {
  AVRational stretch{};
  av_reduce(&stretch.num, &stretch.den, int64_t{from.width} * to.height,
            int64_t{from.height} * to.width, INT32_MAX);
  if (stretch.num == stretch.den) return aspect;
  return aspect.num != 0 ? av_mul_q(aspect, stretch) : stretch;
}

// What is left of the aperture within a part, in the pixels of that part when it is scaled.
kiln_aperture ScaledAperture(const Clip& clip, const kiln_rectangle& part, PictureSize size) {
  const auto scaled = [](Span span, uint32_t start, uint32_t length, uint32_t side) {
    const auto place = [&](double at) {
      return std::clamp((at - start) / length, 0.0, 1.0) * side;
    };
    return Span{place(span.start), place(span.end)};
  };
  const auto fraction = [](double pixels) {
    const AVRational ratio = av_d2q(pixels, 1 << 20);
    return kiln_fraction{ratio.num, static_cast<uint32_t>(ratio.den)};
  };
  const kiln_aperture& aperture = clip.presentation.clean_aperture;
  const Span across = scaled(ApertureSpan(aperture.width, aperture.x, clip.shape.width), part.x,
                             part.width, size.width);
  const Span down = scaled(ApertureSpan(aperture.height, aperture.y, clip.shape.height), part.y,
                           part.height, size.height);
  const bool shows_all = across.length() == size.width && down.length() == size.height;
  if (shows_all || across.length() == 0 || down.length() == 0) return {};
  return {fraction(across.length()), fraction(down.length()),
          fraction((across.start + across.end - size.width) / 2),
          fraction((down.start + down.end - size.height) / 2)};
}

Clip Resized(Clip clip, PictureSize size) {
  const uint32_t matrix = kiln_picture_matrix(&clip.shape);
  clip.shape.width = size.width;
  clip.shape.height = size.height;
  // A matrix that is not stated is guessed from the size, and a new size must not change the guess.
  const bool is_rgb = FormatTraits(clip.shape.format).is_rgb;
  if (!is_rgb && kiln_picture_matrix(&clip.shape) != matrix) clip.shape.color.matrix = matrix;
  // The library scales straight alpha.
  clip.presentation.alpha_mode = KILN_ALPHA_STRAIGHT;
  return clip;
}

}  // namespace

std::optional<Framing> Frame(const Clip& clip, const EditOptions& options,
                             const FramingRules& rules) {
  const kiln_rectangle part = PartToRead(clip, options, rules);
  const bool has_open_side = (options.size.width == 0) != (options.size.height == 0);
  const bool makes_squares = has_open_side && rules.has_square_pixels;
  const PictureSize shown = rules.turn.Of(SizeOf(part));
  const double stretch =
      makes_squares && clip.aspect.num != 0 ? av_q2d(rules.turn.Of(clip.aspect)) : 1;
  PictureSize size = rules.turn.Of(SizeAsked(shown, stretch * shown.width / shown.height, options));
  const bool is_whole = SizeOf(part) == SizeOf(clip.shape);
  if (is_whole && size == SizeOf(part)) return std::nullopt;

  const bool splits_pair = clip.shape.field_order != KILN_PROGRESSIVE && size.height % 2 != 0;
  const bool is_reduced =
      is_whole && rules.may_reduce && !(splits_pair && rules.stores_fields) &&
      (options.divisor != 1 || (!makes_squares && IsHalfOrQuarter(size, SizeOf(part))));
  if (splits_pair && !is_reduced) {
    if (options.divisor == 1)
      throw FileError(clip.name,
                      "is interlaced, so --size must give it an even count of rows, not {}",
                      size.height);
    ++size.height;
  }

  Framing framing{{is_reduced ? kiln_rectangle{} : part, size}, Resized(clip, size)};
  if (!is_reduced)
    framing.clip.aspect =
        makes_squares ? AVRational{1, 1} : ScaledAspect(clip.aspect, SizeOf(part), size);
  framing.clip.presentation.clean_aperture =
      rules.applies_aperture ? kiln_aperture{} : ScaledAperture(clip, part, size);
  return framing;
}

}  // namespace kiln::cli
