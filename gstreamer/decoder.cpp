#include <algorithm>
#include <optional>
#include <string_view>

#include "element_type.hpp"

namespace kiln::gst {
namespace {

class DecoderElement {
 public:
  using Type = ElementType<DecoderElement, GstVideoDecoder, GstVideoDecoderClass>;
  static constexpr Role kRole{"Decoder", "Decodes into the pipeline's own buffers", GST_PAD_SRC,
                              Properties::InstallForDecoder};

  DecoderElement(GstVideoDecoder* base, const Codec& codec) : base_(base), codec_(codec) {
    gst_video_decoder_set_packetized(base, TRUE);
    gst_video_decoder_set_needs_format(base, TRUE);
  }

  static void SetUp(GstVideoDecoderClass* type) {
    type->set_format = [](GstVideoDecoder* self, GstVideoCodecState* state) {
      return Type::Of(self).Restart(gst_video_codec_state_ref(state));
    };
    type->stop = [](GstVideoDecoder* self) { return Type::Of(self).Restart(nullptr); };
    type->decide_allocation = DecideAllocation;
  }

  Properties properties;

 private:
  friend Type;

  // Any strides will do, so downstream's own buffers need no copy.
  static gboolean DecideAllocation(GstVideoDecoder* self, GstQuery* query) {
    if (Type::ParentOf(self).decide_allocation(self, query) == FALSE) return FALSE;
    if (gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr) == FALSE)
      return TRUE;
    GstBufferPool* pool = nullptr;
    gst_query_parse_nth_allocation_pool(query, 0, &pool, nullptr, nullptr, nullptr);
    GstStructure* config = gst_buffer_pool_get_config(pool);
    gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
    gst_buffer_pool_set_config(pool, config);
    gst_object_unref(pool);
    return TRUE;
  }

  gboolean Restart(GstVideoCodecState* input) {
    input_.reset(input);
    decoder_.reset();
    output_.reset();
    return TRUE;
  }

  [[nodiscard]] bool DropsLateFrames() const {
    gboolean drops = FALSE;
    g_object_get(base_, "qos", &drops, nullptr);
    return drops != FALSE;
  }

  GstFlowReturn Handle(Ref<GstVideoCodecFrame> frame) {
    // A frame that is late already would be dropped after decoding, and make the next ones later.
    if (output_ && DropsLateFrames() &&
        gst_video_decoder_get_max_decode_time(base_, frame.get()) < 0)
      return gst_video_decoder_drop_frame(base_, frame.release());
    GstFlowReturn flow = GST_FLOW_OK;
    try {
      flow = Decode(*frame);
      if (flow == GST_FLOW_OK) return gst_video_decoder_finish_frame(base_, frame.release());
    } catch (const Error& error) {
      if (error.status() != KILN_ERROR_CORRUPT) throw;
      GST_ELEMENT_WARNING(base_, STREAM, DECODE,
                          ("frame %u is left out: %s", frame->system_frame_number, error.what()),
                          (nullptr));
      GST_VIDEO_DECODER_ERROR(base_, 1, STREAM, DECODE, ("%s", error.what()), (nullptr), flow);
    }
    gst_video_decoder_drop_frame(base_, frame.release());
    return flow;
  }

  GstFlowReturn Decode(GstVideoCodecFrame& frame) {
    const MappedBuffer input(frame.input_buffer, GST_MAP_READ);
    const std::span<const uint8_t> bytes = WithOnePrefix(input.bytes());
    const kiln_stream_info stream = StreamOf(bytes);
    if (!decoder_ || stream.width != stream_.width || stream.height != stream_.height ||
        (codec_.id == KILN_CODEC_PYROWAVE && stream.chroma != stream_.chroma)) {
      output_.reset();
      decoder_.emplace(properties.MakeContext(stream.codec), stream);
      stream_ = stream;
    }
    const kiln_decoder_info found = decoder_->Describe(bytes);
    if ((!output_ || CapsOf(found) != CapsOf(negotiated_)) && !Negotiate(found)) {
      return GST_PAD_IS_FLUSHING(base_->srcpad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
    }
    if (const GstFlowReturn flow = gst_video_decoder_allocate_output_frame(base_, &frame);
        flow != GST_FLOW_OK)
      return flow;

    std::optional<std::string> damage;
    {
      MappedPicture picture(output_->info, frame.output_buffer, GST_MAP_WRITE);
      damage = decoder_->DecodeDespiteDamage(bytes, picture);
    }
    if (damage) {
      GST_ELEMENT_WARNING(base_, STREAM, DECODE,
                          ("frame %u is damaged: %s", frame.system_frame_number, damage->c_str()),
                          (nullptr));
      GST_BUFFER_FLAG_SET(frame.output_buffer, GST_BUFFER_FLAG_CORRUPTED);
    }
    if (found.field_order != KILN_PROGRESSIVE)
      GST_BUFFER_FLAG_SET(frame.output_buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
    if (found.field_order == KILN_TOP_FIELD_FIRST)
      GST_BUFFER_FLAG_SET(frame.output_buffer, GST_VIDEO_BUFFER_FLAG_TFF);
    return GST_FLOW_OK;
  }

  // matroskademux puts a size and a signature before every ProRes frame, even one that has its own.
  [[nodiscard]] std::span<const uint8_t> WithOnePrefix(std::span<const uint8_t> frame) const {
    constexpr size_t kPrefixBytes = 8;
    const bool has_two =
        codec_.id == KILN_CODEC_PRORES && frame.size() > 2 * kPrefixBytes &&
        std::ranges::equal(frame.subspan(kPrefixBytes + 4, 4), std::string_view("icpf"));
    return has_two ? frame.subspan(kPrefixBytes) : frame;
  }

  // The frame's size, and what the caps say. The decoder merges those with what each frame says.
  [[nodiscard]] kiln_stream_info StreamOf(std::span<const uint8_t> frame) const {
    kiln_stream_info stream = Probe(codec_.id, frame);
    const GstStructure& caps = *gst_caps_get_structure(input_->caps, 0);
    stream.color = ColorOf(caps);
    stream.found_color = {};
    int depth = 0;
    if (codec_.id == KILN_CODEC_PRORES) {
      stream.is_opaque =
          gst_structure_get_int(&caps, "depth", &depth) != FALSE && depth == 24 ? 1 : 0;
      stream.color.siting = KILN_SITING_UNKNOWN;
    } else {
      stream.bit_depth = gst_structure_get_int(&caps, "bit-depth", &depth) != FALSE ? depth : 8;
    }
    return stream;
  }

  // What needs new caps when it changes.
  static std::array<uint32_t, 7> CapsOf(const kiln_decoder_info& frame) {
    return {frame.format,
            static_cast<uint32_t>(frame.field_order),
            frame.color.primaries,
            frame.color.transfer,
            frame.color.matrix,
            static_cast<uint32_t>(frame.color.range),
            static_cast<uint32_t>(frame.color.siting)};
  }

  [[nodiscard]] GstVideoFormat ChooseFormat(kiln_pixel_format native) const {
    const std::vector<GstVideoFormat> formats = FormatsFor(native);
    const Ref<GstCaps> allowed(gst_pad_peer_query_caps(base_->srcpad, nullptr));
    for (const GstVideoFormat format : formats) {
      if (gst_caps_can_intersect(allowed.get(), RawCaps({format}).get()) != FALSE) return format;
    }
    return formats.front();
  }

  bool Negotiate(const kiln_decoder_info& frame) {
    const bool is_interlaced = frame.field_order != KILN_PROGRESSIVE;
    output_.reset(gst_video_decoder_set_interlaced_output_state(
        base_, ChooseFormat(frame.format),
        is_interlaced ? GST_VIDEO_INTERLACE_MODE_INTERLEAVED : GST_VIDEO_INTERLACE_MODE_PROGRESSIVE,
        stream_.width, stream_.height, input_.get()));
    if (!output_) return false;
    SetColor(frame.color, output_->info);
    if (is_interlaced) {
      GST_VIDEO_INFO_FIELD_ORDER(&output_->info) = frame.field_order == KILN_TOP_FIELD_FIRST
                                                       ? GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST
                                                       : GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST;
    }
    negotiated_ = frame;
    if (gst_video_decoder_negotiate(base_) == FALSE) output_.reset();
    return output_ != nullptr;
  }

  GstVideoDecoder* base_;
  const Codec& codec_;
  Ref<GstVideoCodecState> input_;
  Ref<GstVideoCodecState> output_;
  kiln_stream_info stream_{};
  kiln_decoder_info negotiated_{};
  std::optional<Decoder> decoder_;
};

}  // namespace

GType RegisterDecoderType(const Codec& codec) {
  return DecoderElement::Type::Register(GST_TYPE_VIDEO_DECODER, codec);
}

}  // namespace kiln::gst
