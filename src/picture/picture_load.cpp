#include "picture/picture_load.hpp"

namespace kiln {

void PictureLoad::Open(const PictureView& picture, const Conversion& conversion,
                       const Target& target) {
  picture_ = &picture;
  size_ = target.size;
  conversion_ = conversion;
  if (!picture.crop) return;
  taps_.Build(
      {ScaledSource::Of(picture, target.field_count, target.keeps_alpha), target.size, conversion});
  conversion_ = taps_.scaling().conversion();
}

void LoadedRows::Prepare(const PictureLoad& load,
                         const std::array<Affine, kMaxComponents>& levels) {
  load_ = &load;
  levels_ = levels;
  if (load.taps() == nullptr) return;
  const PictureView& picture = load.picture();
  const auto opaque = static_cast<float>(MaxCode(picture.format.alpha_depth()));
  scaler_.Prepare(*load.taps(), *this, picture.width, opaque * levels[kAlpha].scale);
}

RowSource& LoadedRows::Frame() {
  if (load_->taps() != nullptr) {
    scaler_.Open(*this);
    return scaler_;
  }
  unpacked_.Open(load_->picture(), levels_);
  return unpacked_;
}

RowSource& LoadedRows::Field(int parity) {
  if (load_->taps() != nullptr) {
    scaler_.Open(*this, parity, 2);
    return scaler_;
  }
  unpacked_.Open(field_.emplace(load_->picture().Field(parity)), levels_);
  return unpacked_;
}

Range LoadedRows::GroupOf(int component) const {
  const PixelFormat& format = load_->picture().format;
  return format.ComponentsIn(format.PlaneOf(component));
}

void LoadedRows::Fill(Range group, int y, const RowSet& to) {
  // A multiple of this many pixels is whole bytes of any format, and whole vectors of any
  // component.
  constexpr int kAlignment = 96;
  const PictureView& picture = load_->picture();
  const PixelFormat& format = picture.format;
  const int first = static_cast<int>(picture.crop->x) / kAlignment * kAlignment;
  const auto end = static_cast<int>(picture.crop->x + picture.crop->width);
  RowSet rows{};
  for (int c = group.begin; c < group.end; ++c)
    rows[c] = to[c] + (first >> ShiftX(format.chroma(), c));
  const int plane = group.begin;
  unpack_(
      {format, plane, end - first, levels_},
      picture.Row(plane, std::min(y, picture.RowCount(plane) - 1)) + format.RowBytes(plane, first),
      rows);
}

void PictureReader::Prepare(const PictureLoad& load) {
  load_ = &load;
  rows_.Prepare(load, load.conversion().levels);
}

void PictureReader::Read(Region region, Sink sink) {
  RowSource& source = rows_.Frame();
  const Conversion& conversion = load_->conversion();
  const Size size = load_->size();
  const RowConverter::Job job{conversion, size.width, size.height, region.components};
  for (int y = region.rows.begin; y < region.rows.end; ++y) {
    const RowSet rows = converter_.Convert(job, source, y);
    for (int c = region.components.begin; c < region.components.end; ++c) {
      if (rows[c] != nullptr) sink(c, y >> ShiftY(conversion.to_chroma, c), rows[c]);
    }
  }
}

}  // namespace kiln
