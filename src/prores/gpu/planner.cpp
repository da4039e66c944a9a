#include "prores/gpu/planner.hpp"

#include <vector>

#include "prores/gpu/decode_plan.hpp"

namespace kiln::prores {
namespace {

constexpr size_t kWordBytes = 4;

class Planner final : public gpu::DecodePlanner {
 public:
  explicit Planner(const kiln_stream_info& stream)
      : stream_(stream),
        jobs_(stream),
        shape_(PictureView::ShapeOf(
            {.format = kFormat, .width = stream.width, .height = stream.height})) {}

  [[nodiscard]] gpu::BufferNeeds LeastBuffers() const override {
    DecodePlan::CheckSize(shape_);
    const kiln_chroma chroma =
        stream_.chroma == KILN_CHROMA_444 ? KILN_CHROMA_444 : KILN_CHROMA_422;
    const PictureView scratch{PixelFormat::Planar(chroma, 16, stream_.alpha_depth != 0),
                              shape_.width, shape_.height};
    gpu::BufferNeeds buffers;
    buffers[gpu::kPictureBinding].size =
        CheckedProduct(PlaneWords(scratch, PlaneWords(shape_, 0).end).end, kWordBytes);
    return buffers;
  }

  gpu::PlannedFrame PlanFrame(Bytes frame, gpu::Plan& plan) override {
    const DecodeJob job = jobs_.Open(frame, shape_);
    const DecodePlan decoding(job, shape_);
    frame_.resize(RoundUp(frame.size(), kWordBytes));
    std::ranges::copy(frame, frame_.begin());
    tables_.resize(decoding.table_bytes());
    decoding.WriteTables(0, tables_.data());
    const PlaneWords words(shape_, 0);
    decoding.AddSteps({shape_, words}, plan);

    gpu::PlannedFrame planned{.decoded = jobs_.Outcome(), .damage_binding = kReportBinding};
    gpu::BufferNeeds& buffers = planned.buffers;
    buffers[gpu::kPictureBinding].size =
        CheckedProduct(words.end + decoding.scratch_words(), kWordBytes);
    buffers[kFrameBinding] = {frame_.size(), frame_};
    buffers[kTablesBinding] = {tables_.size(), tables_};
    buffers[kEdgesBinding].size = decoding.edge_bytes();
    buffers[kFaultsBinding].size = decoding.fault_bytes();
    buffers[kReportBinding] = {decoding.report_bytes(), kNoFaults};
    return planned;
  }

 private:
  static constexpr std::array<uint8_t, kWordBytes> kNoFaults{};

  kiln_stream_info stream_;
  JobMaker jobs_;
  PictureView shape_;
  std::vector<uint8_t> frame_;
  std::vector<uint8_t> tables_;
};

}  // namespace

std::unique_ptr<gpu::DecodePlanner> MakePlanner(const kiln_stream_info& stream) {
  return std::make_unique<Planner>(stream);
}

}  // namespace kiln::prores
