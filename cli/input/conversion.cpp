#include "input/conversion.hpp"

#include <algorithm>

#include "ffmpeg/pictures.hpp"

namespace kiln::cli {
namespace {

bool IsWholeAndPacked(const kiln_picture& picture) {
  kiln_picture packed = picture;
  Check(kiln_picture_attach(&packed, picture.planes[0].data, SIZE_MAX));
  return picture.crop.width == 0 &&
         std::ranges::equal(picture.planes, packed.planes,
                            [](const kiln_plane& a, const kiln_plane& b) {
                              return a.data == b.data && a.stride == b.stride;
                            });
}

}  // namespace

const kiln_picture* Conversion::Apply(const Context& context, const kiln_picture& picture,
                                      PictureSize size, std::string_view path) {
  if (!format_ || (picture.format == format_ && !ChangesSamples(picture.color, color_) &&
                   IsWholeAndPacked(picture)))
    return &picture;
  Picture& converted = converted_.Spare(context, *format_, size);
  converted.color = color_;
  About(path, [&] { Check(kiln_picture_convert(context.get(), &picture, &converted)); });
  converted_.KeepSpare();
  return converted_.newest();
}

}  // namespace kiln::cli
