// Pictures that a source makes for its user, who has one in hand while the next is filled.
#pragma once

#include <optional>
#include <string_view>

#include "framekiln/framekiln.hpp"
#include "support/size_limits.hpp"

namespace kiln::cli {

class PicturePair {
 public:
  // Null until one has been kept.
  [[nodiscard]] const Picture* newest() const { return newest_ ? &*newest_ : nullptr; }
  Picture& Spare(const Context& context, kiln_pixel_format format, PictureSize size) {
    if (!spare_ || spare_->format != format || SizeOf(*spare_) != size)
      spare_.emplace(context, format, size.width, size.height);
    return *spare_;
  }
  void KeepSpare() { std::swap(newest_, spare_); }

 private:
  std::optional<Picture> newest_;
  std::optional<Picture> spare_;
};

// Does what PictureSource::Request asks for.
class Conversion {
 public:
  void Request(kiln_pixel_format format, const kiln_color& color) {
    format_ = format;
    color_ = color;
  }
  [[nodiscard]] std::optional<kiln_pixel_format> format() const { return format_; }

  // Returns the picture itself if it is as requested. `size` is what its crop is scaled to.
  const kiln_picture* Apply(const Context& context, const kiln_picture& picture, PictureSize size,
                            std::string_view path);

 private:
  std::optional<kiln_pixel_format> format_;
  kiln_color color_{};
  PicturePair converted_;
};

}  // namespace kiln::cli
