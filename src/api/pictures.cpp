#include "api/pictures.hpp"

#include "api/context.hpp"
#include "api/guard.hpp"
#include "picture/picture_copier.hpp"
#include "picture/premultiplied.hpp"

namespace kiln {

PictureView ShapeOf(const kiln_picture& picture, const kiln_stream_info& stream) {
  RequireArgument(picture.width == stream.width && picture.height == stream.height,
                  "the picture is ", picture.width, "x", picture.height, ", but the stream is ",
                  stream.width, "x", stream.height);
  return PictureView::ShapeOf(picture);
}

PictureView ViewOf(const kiln_picture* picture, const kiln_stream_info& stream,
                   kiln_status too_small) {
  const kiln_picture ours = ReadStruct(picture, "picture");
  ShapeOf(ours, stream);
  return PictureView::Of(ours, too_small);
}

}  // namespace kiln

using kiln::Guard;
using kiln::PictureView;

kiln_status kiln_format_describe(kiln_pixel_format format, kiln_format_info* info) {
  return Guard([&] {
    const kiln::PixelFormat known(format);
    kiln_format_info found{
        .next = known.NextId(),
        .chroma = known.chroma(),
        .bit_depth = static_cast<uint32_t>(known.depth()),
        .alpha_depth = static_cast<uint32_t>(known.has_alpha() ? known.alpha_depth() : 0),
        .is_rgb = known.is_rgb() ? 1U : 0U,
        .plane_count = static_cast<uint32_t>(known.plane_count())};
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
    const PictureView source =
        PictureView::Of(kiln::ReadStruct(from, "from"), KILN_ERROR_INVALID_ARGUMENT);
    const PictureView target = kiln::ViewOf(to, {.width = from->width, .height = from->height},
                                            KILN_ERROR_BUFFER_TOO_SMALL);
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
        .ConvertByField(source, {source_space, target_space}, target);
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
