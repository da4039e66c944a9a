#include "prores/decode_job.hpp"

#include <algorithm>

namespace kiln::prores {
namespace {

// The most that leaves the scaler as many samples as it is to make.
int ReductionFor(const FrameHeader& header, const PictureView& picture) {
  const Size crop = SizeOf(*picture.crop);
  for (const int reduction : {4, 2}) {
    // Otherwise a reduced frame has no room for the last row of its second field.
    const bool fields_fit = header.picture_count() == 1 || header.height % (2 * reduction) == 0;
    if (fields_fit && crop.width >= reduction * picture.width &&
        crop.height >= reduction * picture.height)
      return reduction;
  }
  return 1;
}

void AddScaling(const PictureView& picture, DecodeJob& job) {
  const FrameHeader& header = job.frame.header();
  job.reduction = ReductionFor(header, picture);
  // Alpha that is filtered is rounded only afterwards.
  if (job.alpha_depth != 0 && SizeOf(*picture.crop) != picture.size()) {
    job.output.conversion.levels[kAlpha].scale =
        static_cast<float>(MaxCode(job.alpha_depth)) / MaxCode(16);
    job.alpha_depth = 16;
  }
  job.scaling.emplace(ScaledSource{{header.width, header.height},
                                   *picture.crop,
                                   header.picture_count(),
                                   job.alpha_depth != 0,
                                   job.reduction},
                      picture.size(), job.output.conversion);
}

}  // namespace

DecodeJob JobMaker::Open(Bytes frame, const PictureView& picture) {
  const FrameHeader header = labels_.ReadHeader(frame);
  index_.Build(frame, header);
  faults_.resize(index_.slice_count());
  const kiln_decoder_info described = labels_.Describe(header);
  labels_.Remember(header);
  color_ = described.color;
  kiln_color usable = color_;
  usable.matrix = MatrixOf(usable, stream_.width, stream_.height);
  const bool wants_alpha = PixelFormat(described.format).has_alpha() && picture.format.has_alpha();
  DecodeJob job{.frame = index_,
                .output = {header, usable, picture},
                .reduction = ReductionOf(picture.width, picture.height, stream_),
                .alpha_depth = wants_alpha ? picture.format.alpha_depth() : 0,
                .faults = faults_};
  if (picture.crop) AddScaling(picture, job);
  const OutputPlan& output = job.output;
  for (int c = 0; c < kColorComponents; ++c) {
    job.plans[c] = DctPlan::Inverse(
        header, c, output.depth, output.is_direct ? output.reserved_codes : 0, 8 / job.reduction);
  }
  return job;
}

DecodedFrame JobMaker::Outcome() const {
  DecodedFrame decoded{color_, index_.header().field_order};
  const auto first = std::ranges::find_if(faults_, std::identity());
  if (first == faults_.end()) return decoded;
  const auto others = std::count_if(first + 1, faults_.end(), std::identity());
  decoded.damage =
      Text(index_.PlaceOf(static_cast<int>(first - faults_.begin())), " is spoiled: ", *first,
           others > 0 ? Text("; so are ", others, " more") : "");
  return decoded;
}

}  // namespace kiln::prores
