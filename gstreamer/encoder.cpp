#include <algorithm>
#include <optional>
#include <vector>

#include "element_type.hpp"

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
               .bit_depth = info.finfo->depth[0],
               .rate_numerator = static_cast<uint32_t>(info.fps_n),
               .rate_denominator = static_cast<uint32_t>(info.fps_d),
               .aspect_numerator = static_cast<uint32_t>(info.par_n),
               .aspect_denominator = static_cast<uint32_t>(info.par_d),
               .is_opaque = GST_VIDEO_INFO_HAS_ALPHA(&info) ? 0U : 1U};
    if (codec_.id == KILN_CODEC_PRORES)
      stream_.profile = ChooseProfile(Fit(stream_, ShapeOf(info)).profile);
    stream_ = Fit(stream_, ShapeOf(info));
    encoder_.emplace(
        properties.MakeContext(stream_.codec), stream_,
        kiln_encoder_options{.effort = static_cast<kiln_effort>(properties[Properties::kEffort]),
                             .max_block_size = properties[Properties::kPacketSize]});
    has_caps_ = false;
    return TRUE;
  }

  // Of those that downstream takes, the nearest to the usual one, and the better of two as near.
  [[nodiscard]] kiln_profile ChooseProfile(kiln_profile usual) const {
    if (properties[Properties::kProfile] != 0)
      return static_cast<kiln_profile>(properties[Properties::kProfile]);
    const Ref<GstCaps> allowed(gst_pad_get_allowed_caps(base_->srcpad));
    for (int distance = 0; allowed && distance < KILN_PROFILE_4444_XQ; ++distance) {
      for (const int number : {usual + distance, usual - distance}) {
        if (number < KILN_PROFILE_PROXY || number > KILN_PROFILE_4444_XQ) continue;
        const auto profile = static_cast<kiln_profile>(number);
        const Ref<GstCaps> caps(gst_caps_new_simple(codec_.media_type, "variant", G_TYPE_STRING,
                                                    VariantOf(profile), nullptr));
        if (gst_caps_can_intersect(allowed.get(), caps.get()) != FALSE) return profile;
      }
    }
    return usual;
  }

  [[nodiscard]] size_t Budget(const kiln_encoder_info& sizes) const {
    if (properties[Properties::kBytesPerFrame] != 0) return properties[Properties::kBytesPerFrame];
    const uint64_t bytes_per_second = uint64_t{125} * properties[Properties::kBitrate];
    if (bytes_per_second == 0) return sizes.usual_budget;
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
      gst_caps_set_simple(caps, "variant", G_TYPE_STRING, VariantOf(stream_.profile), "depth",
                          G_TYPE_INT, stream_.alpha_depth != 0 ? 32 : 24, nullptr);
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
