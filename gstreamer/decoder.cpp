#include <optional>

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
    return TRUE;
  }

  GstFlowReturn Handle(Ref<GstVideoCodecFrame> frame) {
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
    const kiln_stream_info stream = StreamOf(input.bytes());
    if ((!decoder_ || ShapeOf(stream) != ShapeOf(stream_)) && !Negotiate(stream)) {
      return GST_PAD_IS_FLUSHING(base_->srcpad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
    }
    if (const GstFlowReturn flow = gst_video_decoder_allocate_output_frame(base_, &frame);
        flow != GST_FLOW_OK)
      return flow;

    std::optional<std::string> damage;
    {
      MappedPicture picture(output_->info, frame.output_buffer, GST_MAP_WRITE);
      damage = decoder_->DecodeDespiteDamage(input.bytes(), picture);
    }
    if (damage) {
      GST_ELEMENT_WARNING(base_, STREAM, DECODE,
                          ("frame %u is damaged: %s", frame.system_frame_number, damage->c_str()),
                          (nullptr));
      GST_BUFFER_FLAG_SET(frame.output_buffer, GST_BUFFER_FLAG_CORRUPTED);
    }
    if (stream.field_order != KILN_PROGRESSIVE)
      GST_BUFFER_FLAG_SET(frame.output_buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
    if (stream.field_order == KILN_TOP_FIELD_FIRST)
      GST_BUFFER_FLAG_SET(frame.output_buffer, GST_VIDEO_BUFFER_FLAG_TFF);
    return GST_FLOW_OK;
  }

  // The caps' colour codes come before the frame's, but a frame knows its own range and siting.
  [[nodiscard]] kiln_stream_info StreamOf(std::span<const uint8_t> frame) const {
    kiln_stream_info stream = Probe(codec_.id, frame);
    const GstStructure& caps = *gst_caps_get_structure(input_->caps, 0);
    const kiln_color stated = ColorOf(caps);
    for (const auto code : {&kiln_color::primaries, &kiln_color::transfer, &kiln_color::matrix}) {
      if (IsKnown(stated.*code)) stream.color.*code = stated.*code;
    }
    if (stream.bit_depth == 0) {
      int depth = 8;
      gst_structure_get_int(&caps, "bit-depth", &depth);
      stream.bit_depth = depth;
    }
    return stream;
  }

  // What needs new caps when it changes.
  static std::array<uint32_t, 9> ShapeOf(const kiln_stream_info& stream) {
    return {stream.width,
            stream.height,
            static_cast<uint32_t>(stream.chroma),
            stream.alpha_depth,
            static_cast<uint32_t>(stream.field_order),
            stream.color.primaries,
            stream.color.transfer,
            stream.color.matrix,
            static_cast<uint32_t>(stream.color.range)};
  }

  [[nodiscard]] GstVideoFormat ChooseFormat(const kiln_stream_info& stream) const {
    const std::vector<GstVideoFormat> formats = FormatsFor(stream);
    const Ref<GstCaps> allowed(gst_pad_peer_query_caps(base_->srcpad, nullptr));
    for (const GstVideoFormat format : formats) {
      if (gst_caps_can_intersect(allowed.get(), RawCaps({format}).get()) != FALSE) return format;
    }
    return formats.front();
  }

  bool Negotiate(const kiln_stream_info& stream) {
    decoder_.reset();
    Decoder decoder(properties.MakeContext(), stream);
    const bool is_interlaced = stream.field_order != KILN_PROGRESSIVE;
    output_.reset(gst_video_decoder_set_interlaced_output_state(
        base_, ChooseFormat(stream),
        is_interlaced ? GST_VIDEO_INTERLACE_MODE_INTERLEAVED : GST_VIDEO_INTERLACE_MODE_PROGRESSIVE,
        stream.width, stream.height, input_.get()));
    if (!output_) return false;
    SetColor(stream.color, output_->info);
    if (is_interlaced) {
      GST_VIDEO_INFO_FIELD_ORDER(&output_->info) = stream.field_order == KILN_TOP_FIELD_FIRST
                                                       ? GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST
                                                       : GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST;
    }
    if (gst_video_decoder_negotiate(base_) == FALSE) return false;
    stream_ = stream;
    decoder_ = std::move(decoder);
    return true;
  }

  GstVideoDecoder* base_;
  const Codec& codec_;
  Ref<GstVideoCodecState> input_;
  Ref<GstVideoCodecState> output_;
  kiln_stream_info stream_{};
  std::optional<Decoder> decoder_;
};

}  // namespace

GType RegisterDecoderType(const Codec& codec) {
  return DecoderElement::Type::Register(GST_TYPE_VIDEO_DECODER, codec);
}

}  // namespace kiln::gst
