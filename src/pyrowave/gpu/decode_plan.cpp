#include "pyrowave/gpu/decode_plan.hpp"

#include <cstring>

namespace kiln::pyrowave {

size_t UploadSize(const FrameIndex& frame) {
  // A block may claim 1024 signs that it lacks, and kernels read two words at a time.
  static_assert(FrameIndex::kPadding >= kBlockSide * kBlockSide / 8 + 8);
  // Kernels count the frame's bits in 32-bit numbers.
  constexpr size_t kMaxBytes = size_t{1} << 29;
  const size_t size = frame.offsets().size_bytes() + frame.frame().size() + FrameIndex::kPadding;
  if (size > kMaxBytes) {
    Fail(KILN_ERROR_OVER_LIMIT, "a frame of ", frame.frame().size(),
         " bytes is over the GPU decoder's limit of 512 MiB");
  }
  return size;
}

void WriteUpload(FrameIndex& frame, uint8_t* to) {
  const size_t table_bytes = frame.offsets().size_bytes();
  frame.Locate(to + table_bytes);
  std::memcpy(to, frame.offsets().data(), table_bytes);
  std::memset(to + table_bytes + frame.frame().size(), 0, FrameIndex::kPadding);
}

DecodePlan::DecodePlan(const Geometry& geometry, const OutputPlan& output,
                       const PictureView& picture)
    : geometry_(geometry),
      output_(output),
      picture_(picture),
      target_(TargetFor(output, picture)),
      conversion_(output.rounded(), target_.space) {
  const Size frame = geometry.scratch_shape().size();
  if (gpu::IsScaledByKernels(picture, frame, picture.size()))
    scaler_.emplace(output.ScalingFrom(target_.space, frame, picture));
}

DecodePlan::Target DecodePlan::TargetFor(const OutputPlan& output, const PictureView& picture) {
  const kiln_chroma chroma = output.transform.chroma;
  const PixelFormat wanted = picture.format;
  if (IsWordRgb(wanted) && !picture.crop) return {kToRgb, wanted, output.picture};
  if (wanted.is_rgb() || wanted.chroma() != chroma || picture.crop) {
    return {kToPlanes, PixelFormat::Planar(chroma, 16), ScratchSpace(output.transform)};
  }
  if (wanted.packing() == Packing::kSemiPlanar) return {kToSemiPlanar, wanted, output.picture};
  return {kToPlanes, PixelFormat::Planar(chroma, wanted.depth()), output.picture};
}

PictureView DecodePlan::shape() const {
  if (picture_.crop && !scaler_) return geometry_.scratch_shape();
  return {scaler_ ? picture_.format : target_.format, picture_.width, picture_.height};
}

std::optional<Conversion> DecodePlan::ConversionOnCpu() const {
  if (scaler_ || (target_.format == picture_.format && !picture_.crop)) return std::nullopt;
  return Conversion(target_.space, output_.picture);
}

uint32_t DecodePlan::scratch_words() const {
  if (scaler_) return geometry_.ScratchPlanes(0).end + scaler_->scratch_words();
  return target_.variant == kToPlanes ? 0 : geometry_.chroma_scratch_words();
}

void DecodePlan::AddSteps(const gpu::KernelPicture& picture, gpu::Plan& plan) const {
  plan.Add({kIndexShader}, IndexArguments{geometry_.block_count()}, {geometry_.group_count()});
  plan.EndStage("index");
  plan.AwaitPicture();
  const PlaneWords words = scaler_ ? geometry_.ScratchPlanes(picture.words.end) : picture.words;
  for (int level = kCoarsestLevel; level >= 0; --level) AddLevel(level, words, plan);
  plan.EndStage("transform");
  if (!scaler_) return;
  plan.Barrier();
  const gpu::ConversionSource floats =
      scaler_->AddFilter({geometry_.scratch_shape(), words}, words.end, plan);
  plan.Barrier();
  gpu::AddConversion(floats, picture, plan);
}

void DecodePlan::AddLevel(int level, const PlaneWords& picture, gpu::Plan& plan) const {
  plan.Barrier();
  const auto synthesise = [&](int variant, Range components, SynthesisArguments arguments) {
    if (components.size() == 0) return;
    arguments.level = geometry_.Level(level, components.begin);
    const PlaneArguments& size = arguments.planes;
    const Tiling tiling(size.width + kReach, size.height, components, variant == kToLowBand);
    // Without scratch planes no level names the buffer for writing, which validation would mind.
    const bool may_use_views =
        !scaler_ && (target_.variant == kToPlanes || target_.variant == variant);
    plan.Add({kSynthesisShader, variant | tiling.flag, may_use_views}, arguments, tiling.grid);
  };
  const auto arguments_for = [&](Range components) {
    return SynthesisArguments{
        .planes = geometry_.Planes(target_.format, picture, components.begin),
        .color = gpu::LevelsOf(conversion_, components),
        .chroma_offset = static_cast<int>(picture.end),
        .source_max_code = output_.rounds_to_codes ? output_.to_codes.scale : 0};
  };

  synthesise(kToLowBand, geometry_.ComponentsWithLowBand(level),
             {.planes = geometry_.FineLowBand(level)});
  const Range planes = geometry_.ComponentsWithPlane(level);
  if (planes.size() == 0) return;
  if (target_.variant == kToPlanes) return synthesise(kToPlanes, planes, arguments_for(planes));

  constexpr Range kChroma{1, kColorComponents};
  const SampleSpace& transform = output_.transform;
  if (planes.Contains(kChroma.begin)) {
    SynthesisArguments chroma = arguments_for(kChroma);
    chroma.planes = geometry_.Planes(geometry_.scratch_format(), geometry_.ScratchPlanes(0), 1);
    chroma.planes.offset = chroma.chroma_offset;
    if (target_.variant == kToRgb)
      chroma.color = gpu::LevelsOf({transform, ScratchSpace(transform)}, kChroma);
    synthesise(kToPlanes, kChroma, chroma);
    plan.Barrier();
  }
  if (!planes.Contains(0)) return;
  SynthesisArguments luma = arguments_for({0, 1});
  luma.color.chroma_shift = ShiftX(transform.chroma);
  if (target_.variant == kToRgb) luma.color = gpu::MatrixOf(conversion_, transform, target_.format);
  synthesise(target_.variant, {0, 1}, luma);
}

}  // namespace kiln::pyrowave
