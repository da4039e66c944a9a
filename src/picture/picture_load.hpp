// Reads a caller's picture a row at a time, cropped and scaled if it asks for that.
#pragma once

#include <optional>

#include "base/function_ref.hpp"
#include "picture/picture_rows.hpp"
#include "picture/scaler.hpp"

namespace kiln {

// What all threads share of reading one picture.
class PictureLoad {
 public:
  struct Target {
    Size size;
    int field_count = 1;
    bool keeps_alpha = false;
  };

  // The picture must outlive its reading.
  void Open(const PictureView& picture, const Conversion& conversion, const Target& target);

  [[nodiscard]] const PictureView& picture() const { return *picture_; }
  [[nodiscard]] Size size() const { return size_; }
  // Null if the picture is read whole, as it is.
  [[nodiscard]] const ScaleTaps* taps() const { return picture_->crop ? &taps_ : nullptr; }
  // From the rows that are read to the target's.
  [[nodiscard]] const Conversion& conversion() const { return *conversion_; }

 private:
  const PictureView* picture_ = nullptr;
  Size size_{};
  std::optional<Conversion> conversion_;
  ScaleTaps taps_;
};

// One thread's rows of such a picture.
class LoadedRows final : RowFiller {
 public:
  // max_width is that of the target's rows.
  LoadedRows(const Simd& simd, int max_width)
      : unpack_(RowUnpacker(simd)), unpacked_(simd, max_width), scaler_(simd, max_width) {}

  // Once a frame, before any thread starts, since it may allocate. Codes are mapped by `levels`.
  void Prepare(const PictureLoad& load, const std::array<Affine, kMaxComponents>& levels);
  RowSource& Frame();
  RowSource& Field(int parity);

 private:
  [[nodiscard]] Range GroupOf(int component) const override;
  void Fill(Range group, int y, const RowSet& to) override;

  UnpackRow unpack_;
  UnpackedRows unpacked_;
  Scaler scaler_;
  const PictureLoad* load_ = nullptr;
  std::array<Affine, kMaxComponents> levels_{};
  std::optional<PictureView> field_;
};

class PictureReader {
 public:
  // y counts the component's own rows. The sink may write to the row's margins.
  using Sink = FunctionRef<void(int component, int y, float* row)>;

  PictureReader(const Simd& simd, int max_width)
      : rows_(simd, max_width), converter_(simd, max_width) {}

  // As for LoadedRows.
  void Prepare(const PictureLoad& load);
  void Read(Region region, Sink sink);

 private:
  const PictureLoad* load_ = nullptr;
  LoadedRows rows_;
  RowConverter converter_;
};

}  // namespace kiln
