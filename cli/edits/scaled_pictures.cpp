#include "edits/scaled_pictures.hpp"

#include "edits/picture_edit.hpp"
#include "ffmpeg/pictures.hpp"

namespace kiln::cli {
namespace {

class ScaledPictures final : public PictureEdit {
 public:
  ScaledPictures(VideoInput& input, Framing framing, std::optional<kiln_field_order> field_order)
      : PictureEdit(input, input.context(), std::move(framing.clip)),
        input_(input),
        crop_(framing.scaling.crop),
        field_order_(field_order) {
    // A decoder goes by its frames' own field order, and cannot straighten alpha before it scales.
    const Clip& coded = input.clip();
    const bool suits_decoder = coded.shape.field_order == clip_.shape.field_order &&
                               coded.presentation.alpha_mode == KILN_ALPHA_STRAIGHT;
    is_scaled_by_decoder_ =
        (suits_decoder || crop_.width == 0) && input.ScaleInDecoder(framing.scaling);
  }

  void Request(kiln_pixel_format format, const kiln_color& color) override {
    if (is_scaled_by_decoder_) input_.Request(format, color);
    if (!FormatTraits(format).has_alpha) input_.DropAlpha();
    conversion_.Request(format, color);
  }

  const kiln_picture* Next() override {
    const kiln_picture* picture = input_.Next();
    if (picture == nullptr) return nullptr;
    picture_ = *picture;
    if (!is_scaled_by_decoder_) picture_.crop = crop_;
    picture_.field_order = field_order_.value_or(picture_.field_order);
    if (!IsStated(picture_.color.matrix) && !FormatTraits(picture_.format).is_rgb)
      picture_.color.matrix = clip_.shape.color.matrix;
    return AsRequested(picture_);
  }

 private:
  VideoInput& input_;
  kiln_rectangle crop_;
  std::optional<kiln_field_order> field_order_;
  bool is_scaled_by_decoder_ = false;
  kiln_picture picture_{};
};

}  // namespace

std::unique_ptr<PictureSource> Scale(VideoInput& input, Framing framing,
                                     std::optional<kiln_field_order> field_order) {
  return std::make_unique<ScaledPictures>(input, std::move(framing), field_order);
}

}  // namespace kiln::cli
