#include "pyrowave/gpu/geometry.hpp"

namespace kiln::pyrowave {

Geometry::Geometry(const Layout& layout) : layout_(layout) {
  for (int level = 0; level < kCoarsestLevel; ++level) {
    low_band_offsets_[level] = low_band_quads_;
    low_band_quads_ += LowBandQuads(level) * ComponentsWithLowBand(level + 1).size();
  }
}

int Geometry::LowBandQuads(int level) const {
  return DivCeil(layout_.BandWidth(level), 4) * layout_.BandHeight(level);
}

Range Geometry::ComponentsWithLowBand(int level) const {
  if (level == 0) return {};
  return {0, level > layout_.FinestLevel(1) ? kColorComponents : 1};
}

Range Geometry::ComponentsWithPlane(int level) const {
  return {level == 0 ? 0 : 1, level == layout_.FinestLevel(1) ? kColorComponents : 1};
}

LevelArguments Geometry::Level(int level, int first_component) const {
  const auto low_band = [&](int at) {
    return at < 0 ? 0 : low_band_offsets_[at] + first_component * LowBandQuads(at);
  };
  return {.band_width = layout_.BandWidth(level),
          .band_height = layout_.BandHeight(level),
          .first_block = layout_.BandAt(level, first_component, kHL).first_block,
          .is_coarsest = level == kCoarsestLevel ? 1 : 0,
          .coarse_low = low_band(level),
          .fine_low = low_band(level - 1)};
}

PlaneArguments Geometry::FineLowBand(int level) const {
  return {.width = 2 * layout_.BandWidth(level), .height = 2 * layout_.BandHeight(level)};
}

PlaneArguments Geometry::Planes(PixelFormat format, const PlaneWords& words,
                                int first_component) const {
  const int plane = format.PlaneOf(first_component);
  return {.width = layout_.width() >> layout_.FinestLevel(first_component),
          .height = layout_.height() >> layout_.FinestLevel(first_component),
          .first_plane = plane,
          .offset = static_cast<int>(words.offsets[plane]),
          .stride = static_cast<int>(words.strides[plane]),
          .depth = format.depth(),
          .shift = format.sample_shift()};
}

PixelFormat Geometry::scratch_format() const { return PixelFormat::Planar(layout_.chroma(), 16); }

PlaneWords Geometry::ScratchPlanes(uint32_t first_word) const {
  return {scratch_shape(), first_word};
}

uint32_t Geometry::chroma_scratch_words() const {
  const PlaneWords scratch = ScratchPlanes(0);
  return scratch.end - scratch.offsets[1];
}

Tiling::Tiling(int width, int height, Range components, bool is_low_band) {
  constexpr int kMostSamplesInSmallTiles = 500'000;
  const bool is_small =
      is_low_band && width * height * components.size() <= kMostSamplesInSmallTiles;
  flag = is_small ? kInSmallTiles : 0;
  grid = {DivCeil(width, is_small ? kSmallTileWidth : kTileWidth),
          DivCeil(height, is_small ? kSmallTileHeight : kTileHeight), components.size()};
}

SampleSpace ScratchSpace(SampleSpace transform) {
  transform.codes_per_unit = static_cast<double>(MaxCode(transform.depth)) / MaxCode(16);
  transform.code_at_zero = 0;
  return transform;
}

bool IsWordRgb(PixelFormat format) { return format.is_rgb() && format.RowBytes(0, 1) == 4; }

}  // namespace kiln::pyrowave
