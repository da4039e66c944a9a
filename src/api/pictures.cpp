#include "api/pictures.hpp"

#include "api/context.hpp"
#include "api/guard.hpp"
#include "picture/picture_copier.hpp"
#include "picture/premultiplied.hpp"

namespace kiln {

std::optional<kiln_rectangle> CropOf(const kiln_picture& picture) {
  const kiln_rectangle& crop = picture.crop;
  if ((crop.x | crop.y | crop.width | crop.height) == 0) return std::nullopt;
  CheckCrop(crop, PictureView::ShapeOf(picture).size());
  return crop;
}

std::optional<kiln_rectangle> UnlessWhole(const std::optional<kiln_rectangle>& crop, Size source,
                                          Size target) {
  return crop && SizeOf(*crop) == source && source == target ? std::nullopt : crop;
}

void CheckSameSize(Size picture, Size other, const char* others_name) {
  RequireArgument(picture == other, "the picture is ", picture.width, "x", picture.height,
                  ", but the ", others_name, " is ", other.width, "x", other.height,
                  "; scaling needs a crop");
}

PictureView AsSource(PictureView view, const kiln_picture& picture, Size target,
                     const char* targets_name) {
  view.crop = UnlessWhole(CropOf(picture), view.size(), target);
  if (!view.crop) CheckSameSize(view.size(), target, targets_name);
  return view;
}

PictureView SourceOf(const kiln_picture* picture, Size target) {
  const kiln_picture ours = ReadStruct(picture, "picture");
  return AsSource(PictureView::Of(ours, KILN_ERROR_INVALID_ARGUMENT), ours, target);
}

}  // namespace kiln

using kiln::Guard;
using kiln::PictureView;

kiln_status kiln_format_describe(kiln_pixel_format format, kiln_format_info* info) {
  return Guard([&] {
    const kiln::PixelFormat known(format);
    const int alpha_bits = known.is_float() ? known.bits() : known.alpha_depth();
    kiln_format_info found{.next = known.NextId(),
                           .chroma = known.chroma(),
                           .bit_depth = static_cast<uint32_t>(known.bits()),
                           .alpha_depth = static_cast<uint32_t>(known.has_alpha() ? alpha_bits : 0),
                           .is_rgb = known.is_rgb() ? 1U : 0U,
                           .plane_count = static_cast<uint32_t>(known.plane_count()),
                           .is_float = known.is_float() ? 1U : 0U,
                           .is_gray = known.is_grey() ? 1U : 0U};
    known.Name().copy(found.name, sizeof found.name - 1);
    kiln::WriteStruct(found, info, "info");
  });
}

uint32_t kiln_picture_matrix(const kiln_picture* picture) {
  return picture != nullptr ? kiln::MatrixOf(picture->color, picture->width, picture->height) : 0;
}

kiln_status kiln_picture_measure(const kiln_picture* picture, size_t* size) {
  return Guard([&] {
    kiln::Require(size, "size") =
        PictureView::ShapeOf(kiln::ReadStruct(picture, "picture")).PackedSize(1);
  });
}

kiln_status kiln_picture_attach(kiln_picture* picture, void* data, size_t size) {
  return Guard([&] {
    kiln_picture attached = kiln::ReadStruct(picture, "picture");
    const PictureView shape = PictureView::ShapeOf(attached);
    if (size < shape.PackedSize(1)) {
      kiln::Fail(KILN_ERROR_BUFFER_TOO_SMALL, "the picture takes ", shape.PackedSize(1),
                 " bytes, not ", size);
    }
    const PictureView view = shape.PackedAt(kiln::BytesAt(data, size, "data").data(), 1);
    std::ranges::fill(attached.planes, kiln_plane{});
    for (int i = 0; i < view.format.plane_count(); ++i) {
      attached.planes[i] = {view.planes[i].data, view.planes[i].stride, view.Extent(i).size()};
    }
    kiln::WriteStruct(attached, picture, "picture");
  });
}

kiln_status kiln_picture_convert(kiln_context* context, const kiln_picture* from,
                                 kiln_picture* to) {
  return Guard([&] {
    const PictureView target =
        PictureView::Of(kiln::ReadStruct(to, "to"), KILN_ERROR_BUFFER_TOO_SMALL);
    const kiln_picture callers = kiln::ReadStruct(from, "from");
    const PictureView source = kiln::AsSource(PictureView::Of(callers, KILN_ERROR_INVALID_ARGUMENT),
                                              callers, target.size(), "other");
    kiln::CheckColor(source.color);
    kiln::CheckColor(target.color);
    kiln::CheckSameLight(source.color, target.color);
    // Samples that state no matrix or range are taken to be in the target's already.
    kiln_color assumed = kiln::Merge(source.color, kiln::YcbcrColorOf(target));
    assumed.matrix = kiln::MatrixOf(assumed, from->width, from->height);
    auto source_space = kiln::SampleSpace::Of(source, kiln::Merge(assumed, kiln::UsualColor({})));
    source_space.color.matrix = assumed.matrix;
    const auto target_space = kiln::SampleSpace::Of(
        target, source_space.is_rgb
                    ? kiln::Merge(kiln::YcbcrColorOf(source), kiln::UsualColor(source.color))
                    : source_space.color);
    kiln::PictureCopier(kiln::Require(context, "context").resources->cpu())
        .Convert(source, {source_space, target_space}, target, source.field_count());
    to->color = target_space.color;
    to->field_order = source.field_order;
  });
}

kiln_status kiln_picture_straighten(kiln_context* context, kiln_picture* picture,
                                    kiln_alpha_mode mode) {
  return Guard([&] {
    kiln::Straighten(
        PictureView::Of(kiln::ReadStruct(picture, "picture"), KILN_ERROR_INVALID_ARGUMENT), mode,
        kiln::Require(context, "context").resources->cpu());
  });
}
