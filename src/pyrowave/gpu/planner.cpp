#include "pyrowave/gpu/planner.hpp"

#include <vector>

#include "pyrowave/gpu/decode_plan.hpp"

namespace kiln::pyrowave {
namespace {

class Planner final : public gpu::DecodePlanner {
 public:
  explicit Planner(const kiln_stream_info& stream)
      : stream_(stream),
        layout_(stream.width, stream.height, stream.chroma),
        geometry_(layout_),
        index_(layout_),
        shape_{PixelFormat(kFormat), layout_.width(), layout_.height()} {}

  [[nodiscard]] gpu::BufferNeeds LeastBuffers() const override {
    const uint64_t words = PlaneWords(shape_, 0).end + geometry_.chroma_scratch_words();
    gpu::BufferNeeds buffers;
    buffers[gpu::kPictureBinding].size = CheckedProduct(words, sizeof(uint32_t));
    buffers[kIndexBinding].size = geometry_.index_bytes();
    buffers[kLowBandsBinding].size = geometry_.low_band_bytes();
    buffers[kDamageBinding].size = sizeof(uint32_t);
    return buffers;
  }

  gpu::PlannedFrame PlanFrame(Bytes frame, gpu::Plan& plan) override {
    index_.Open(frame);
    upload_.resize(RoundUp(UploadSize(index_), sizeof(uint32_t)));
    WriteUpload(index_, upload_.data());
    index_.CheckBlocks();

    const OutputPlan output(stream_, index_.header(), shape_);
    DecodePlan(geometry_, output, shape_).AddSteps({shape_, {shape_, 0}}, plan);
    gpu::PlannedFrame planned{{.color = output.transform.color, .damage = index_.damage()},
                              LeastBuffers()};
    planned.buffers[kFrameBinding] = {upload_.size(), upload_};
    return planned;
  }

 private:
  kiln_stream_info stream_;
  Layout layout_;
  Geometry geometry_;
  FrameIndex index_;
  PictureView shape_;
  std::vector<uint8_t> upload_;
};

}  // namespace

std::unique_ptr<gpu::DecodePlanner> MakePlanner(const kiln_stream_info& stream) {
  return std::make_unique<Planner>(stream);
}

}  // namespace kiln::pyrowave
