#include "edits/turn.hpp"

#include <cstring>

#include "edits/picture_edit.hpp"
#include "ffmpeg/pixel_formats.hpp"

namespace kiln::cli {
namespace {

// Columns become rows a square at a time, so that both stay in the cache.
constexpr ptrdiff_t kTileSide = 32;

// A way through a plane that meets its pixels in the order of the turned one.
struct Walk {
  const uint8_t* first;
  ptrdiff_t across;
  ptrdiff_t down;
};

// `pixel_bytes` may be an integral_constant, which lets the compiler copy a pixel without a call.
void CopyTiles(Walk from, const kiln_plane& to, PictureSize size, auto pixel_bytes) {
  for (ptrdiff_t top = 0; top < size.height; top += kTileSide) {
    const ptrdiff_t bottom = std::min<ptrdiff_t>(top + kTileSide, size.height);
    for (ptrdiff_t left = 0; left < size.width; left += kTileSide) {
      const ptrdiff_t right = std::min<ptrdiff_t>(left + kTileSide, size.width);
      for (ptrdiff_t y = top; y < bottom; ++y) {
        uint8_t* row = static_cast<uint8_t*>(to.data) + y * to.stride;
        for (ptrdiff_t x = left; x < right; ++x)
          std::memcpy(row + x * pixel_bytes, from.first + y * from.down + x * from.across,
                      pixel_bytes);
      }
    }
  }
}

// `size` is that of `from`. Neither plane has padding or subsampling.
void TurnPlane(Turn turn, const kiln_plane& from, PictureSize size, const kiln_plane& to) {
  const ptrdiff_t pixel_bytes = from.stride / size.width;
  Walk walk{static_cast<const uint8_t*>(from.data), pixel_bytes, from.stride};
  const auto reverse = [&walk](ptrdiff_t& step, ptrdiff_t count) {
    walk.first += (count - 1) * step;
    step = -step;
  };
  if (turn.reverses_x) reverse(walk.across, size.width);
  if (turn.reverses_y) reverse(walk.down, size.height);
  if (turn.swaps_axes) std::swap(walk.across, walk.down);
  if (pixel_bytes == 1) {
    CopyTiles(walk, to, turn.Of(size), std::integral_constant<ptrdiff_t, 1>());
  } else if (pixel_bytes == 2) {
    CopyTiles(walk, to, turn.Of(size), std::integral_constant<ptrdiff_t, 2>());
  } else {
    CopyTiles(walk, to, turn.Of(size), pixel_bytes);
  }
}

kiln_field_order TurnedFieldOrder(Turn turn, const kiln_picture& picture) {
  // No format has a label for fields that are columns.
  if (turn.swaps_axes || picture.field_order == KILN_PROGRESSIVE) return KILN_PROGRESSIVE;
  const bool swaps_fields = turn.reverses_y && picture.height % 2 == 0;
  const bool is_top_first = picture.field_order == KILN_TOP_FIELD_FIRST;
  return is_top_first != swaps_fields ? KILN_TOP_FIELD_FIRST : KILN_BOTTOM_FIELD_FIRST;
}

Clip TurnedClip(Turn turn, Clip clip) {
  clip.shape.field_order = TurnedFieldOrder(turn, clip.shape);
  clip.aspect = turn.Of(clip.aspect);
  clip.presentation.rotation = 0;
  clip.presentation.is_mirrored = false;
  kiln_aperture& aperture = clip.presentation.clean_aperture;
  const auto negate = [](kiln_fraction& offset) {
    offset.numerator = -std::max(offset.numerator, -INT32_MAX);
  };
  if (turn.reverses_x) negate(aperture.x);
  if (turn.reverses_y) negate(aperture.y);
  if (turn.swaps_axes) {
    std::swap(clip.shape.width, clip.shape.height);
    std::swap(aperture.width, aperture.height);
    std::swap(aperture.x, aperture.y);
  }
  return clip;
}

// Subsampled chroma would lie elsewhere after a turn, so pictures are turned as 4:4:4.
kiln_pixel_format TurnableFormat(kiln_pixel_format format) {
  const FormatTraits traits(format);
  if (traits.chroma == KILN_CHROMA_444) return format;
  return PlanarFormat(KILN_CHROMA_444, traits.depth, traits.has_alpha);
}

class TurnedPictures final : public PictureEdit {
 public:
  TurnedPictures(PictureSource& source, const Context& context, Turn turn)
      : PictureEdit(source, context, TurnedClip(turn, source.clip())), turn_(turn) {}

  void Request(kiln_pixel_format format, const kiln_color& color) override {
    source_.Request(TurnableFormat(format), color);
    conversion_.Request(format, color);
  }

  const kiln_picture* Next() override {
    const kiln_picture* picture = source_.Next();
    if (picture == nullptr) return nullptr;
    const PictureSize size = SizeOf(source_.clip().shape);
    turnable_.Request(TurnableFormat(picture->format), {});
    const kiln_picture& from = *turnable_.Apply(context_, *picture, size, clip_.name);
    Picture& turned = turned_.Spare(context_, from.format, turn_.Of(size));
    for (uint32_t i = 0; i < Describe(from.format).plane_count; ++i)
      TurnPlane(turn_, from.planes[i], size, turned.planes[i]);
    turned.color = from.color;
    turned.field_order = TurnedFieldOrder(turn_, from);
    turned_.KeepSpare();
    return AsRequested(*turned_.newest());
  }

 private:
  Turn turn_;
  Conversion turnable_;
  PicturePair turned_;
};

}  // namespace

Turn Turn::Showing(const Presentation& labels) {
  const uint32_t degrees = labels.rotation;
  if (degrees % 90 != 0) return {};
  return {.reverses_x = (degrees >= 180) != labels.is_mirrored,
          .reverses_y = degrees == 90 || degrees == 180,
          .swaps_axes = degrees % 180 != 0};
}

PictureSize Turn::Of(PictureSize size) const {
  return swaps_axes ? PictureSize{size.height, size.width} : size;
}

AVRational Turn::Of(AVRational aspect) const {
  return swaps_axes && aspect.num != 0 ? av_inv_q(aspect) : aspect;
}

kiln_rectangle Turn::Undone(kiln_rectangle part, PictureSize size) const {
  if (swaps_axes) part = {part.y, part.x, part.height, part.width};
  if (reverses_x) part.x = size.width - part.width - part.x;
  if (reverses_y) part.y = size.height - part.height - part.y;
  return part;
}

std::unique_ptr<PictureSource> TurnUpright(PictureSource& source, const Context& context) {
  return std::make_unique<TurnedPictures>(source, context,
                                          Turn::Showing(source.clip().presentation));
}

}  // namespace kiln::cli
