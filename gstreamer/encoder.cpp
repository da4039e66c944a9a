#include <algorithm>
#include <optional>
#include <vector>

#include "element_type.hpp"
#include "framekiln/pyrowave.h"

namespace kiln::gst {
namespace {

class EncoderElement {
 public:
  using Type = ElementType<EncoderElement, GstVideoEncoder, GstVideoEncoderClass>;
  static constexpr Role kRole{"Encoder", "Encodes each frame within an exact budget", GST_PAD_SINK,
                              Properties::InstallForEncoder};

  EncoderElement(GstVideoEncoder* base, const Codec& codec) : base_(base), codec_(codec) {}

  static void SetUp(GstVideoEncoderClass* type) {
    type->set_format = [](GstVideoEncoder* self, GstVideoCodecState* state) {
      return Guarded(self, FALSE, [&] { return Type::Of(self).Start(state); });
    };
    type->stop = [](GstVideoEncoder* self) -> gboolean {
      Type::Of(self).encoder_.reset();
      return TRUE;
    };
    type->propose_allocation = [](GstVideoEncoder* self, GstQuery* query) {
      gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
      return Type::ParentOf(self).propose_allocation(self, query);
    };
  }

  Properties properties;

 private:
  friend Type;

  gboolean Start(GstVideoCodecState* input) {
    input_.reset(gst_video_codec_state_ref(input));
    const GstVideoInfo& info = input->info;
    stream_ = {.codec = codec_.id,
               .width = static_cast<uint32_t>(info.width),
               .height = static_cast<uint32_t>(info.height),
               .rate_numerator = static_cast<uint32_t>(info.fps_n),
               .rate_denominator = static_cast<uint32_t>(info.fps_d),
               .aspect_numerator = static_cast<uint32_t>(info.par_n),
               .aspect_denominator = static_cast<uint32_t>(info.par_d)};
    if (codec_.id == KILN_CODEC_PRORES) {
      stream_.profile = ChooseProfile(info);
      if (GST_VIDEO_INFO_HAS_ALPHA(&info) && stream_.profile >= KILN_PROFILE_4444)
        stream_.alpha_depth = info.finfo->depth[3] > 8 ? 16 : 8;
    } else {
      const bool fits_420 =
          ChromaOf(info) == KILN_CHROMA_420 && info.width % 2 == 0 && info.height % 2 == 0;
      stream_.chroma = fits_420 ? KILN_CHROMA_420 : KILN_CHROMA_444;
      stream_.bit_depth = info.finfo->depth[0];
    }
    encoder_.emplace(
        properties.MakeContext(), stream_,
        kiln_encoder_options{.effort = static_cast<kiln_effort>(properties[Properties::kEffort]),
                             .max_block_size = properties[Properties::kPacketSize]});
    has_caps_ = false;
    return TRUE;
  }

  [[nodiscard]] kiln_profile ChooseProfile(const GstVideoInfo& info) const {
    if (properties[Properties::kProfile] != 0)
      return static_cast<kiln_profile>(properties[Properties::kProfile]);
    const Ref<GstCaps> allowed(gst_pad_get_allowed_caps(base_->srcpad));
    if (allowed && gst_caps_get_size(allowed.get()) == 1) {
      const kiln_profile asked = ProfileNamed(
          gst_structure_get_string(gst_caps_get_structure(allowed.get(), 0), "variant"));
      if (asked != KILN_PROFILE_UNKNOWN) return asked;
    }
    return GST_VIDEO_INFO_HAS_ALPHA(&info) || ChromaOf(info) == KILN_CHROMA_444 ? KILN_PROFILE_4444
                                                                                : KILN_PROFILE_HQ;
  }

  [[nodiscard]] size_t Budget(const kiln_encoder_info& sizes) const {
    if (properties[Properties::kBytesPerFrame] != 0) return properties[Properties::kBytesPerFrame];
    const uint64_t bytes_per_second = uint64_t{125} * properties[Properties::kBitrate];
    if (bytes_per_second == 0)
      return sizes.default_budget != 0 ? sizes.default_budget
                                       : kiln_pyrowave_usual_budget(&stream_);
    if (stream_.rate_numerator == 0)
      throw std::runtime_error("the video has no frame rate for bitrate; set bytes-per-frame");
    return std::max<uint64_t>(
        gst_util_uint64_scale(bytes_per_second, stream_.rate_denominator, stream_.rate_numerator),
        1);
  }

  GstFlowReturn Handle(Ref<GstVideoCodecFrame> frame) {
    const kiln_encoder_info sizes = encoder_->Describe();
    const size_t budget = std::min(Budget(sizes), sizes.max_frame_size);
    buffer_.resize(std::max(buffer_.size(), budget + sizes.max_alpha_size));
    const auto coded =
        encoder_->Encode(MappedPicture(input_->info, frame->input_buffer, GST_MAP_READ), buffer_,
                         {.budget = budget});
    if (!std::exchange(has_caps_, true)) SetCaps(Probe(codec_.id, coded));
    if (const GstFlowReturn flow =
            gst_video_encoder_allocate_output_frame(base_, frame.get(), coded.size());
        flow != GST_FLOW_OK)
      return flow;
    gst_buffer_fill(frame->output_buffer, 0, coded.data(), coded.size());
    GST_VIDEO_CODEC_FRAME_SET_SYNC_POINT(frame);
    frame->dts = frame->pts;
    return gst_video_encoder_finish_frame(base_, frame.release());
  }

  // By the first frame, since the encoder converts colour that it cannot signal.
  void SetCaps(const kiln_stream_info& coded) {
    GstCaps* caps = gst_caps_new_empty_simple(codec_.media_type);
    if (codec_.id == KILN_CODEC_PRORES) {
      gst_caps_set_simple(caps, "variant", G_TYPE_STRING, VariantOf(stream_.profile), nullptr);
    } else {
      gst_caps_set_simple(caps, "bit-depth", G_TYPE_INT, static_cast<int>(stream_.bit_depth),
                          nullptr);
    }
    const Ref<GstVideoCodecState> output(
        gst_video_encoder_set_output_state(base_, caps, input_.get()));
    SetColor(coded.color, output->info);
  }

  GstVideoEncoder* base_;
  const Codec& codec_;
  Ref<GstVideoCodecState> input_;
  kiln_stream_info stream_{};
  std::optional<Encoder> encoder_;
  std::vector<uint8_t> buffer_;
  bool has_caps_ = false;
};

}  // namespace

GType RegisterEncoderType(const Codec& codec) {
  return EncoderElement::Type::Register(GST_TYPE_VIDEO_ENCODER, codec);
}

}  // namespace kiln::gst
