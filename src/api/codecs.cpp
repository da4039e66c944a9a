// Probing, decoding and encoding, for every codec.

#include "api/pictures.hpp"
#include "api/streams.hpp"
#include "picture/color.hpp"
#include "picture/scaling.hpp"
#include "prores/codec.hpp"
#include "pyrowave/codec.hpp"

namespace kiln {
namespace {

const Codec& CodecOf(kiln_codec id) {
  if (id == KILN_CODEC_PYROWAVE) return pyrowave::kCodec;
  if (id == KILN_CODEC_PRORES) return prores::kCodec;
  Fail(KILN_ERROR_INVALID_ARGUMENT, "unknown codec ", int{id});
}

size_t BudgetOf(const kiln_encoder_info& sizes, size_t requested, size_t capacity) {
  if (requested == 0) requested = sizes.default_budget;
  const size_t budget =
      std::min(requested != 0 ? requested : capacity, sizes.max_frame_size - sizes.max_alpha_size);
  if (budget < sizes.min_frame_size) {
    Fail(requested != 0 ? KILN_ERROR_INVALID_ARGUMENT : KILN_ERROR_BUFFER_TOO_SMALL, "a budget of ",
         budget, " bytes is below this stream's smallest frame, of ", sizes.min_frame_size);
  }
  CheckCapacity(capacity, budget + sizes.max_alpha_size);
  return budget;
}

template <class Coder>
kiln_backend BackendOf(const Stream<Coder>& stream) {
  const bool is_on_gpu = stream.coder->on_gpu() != nullptr && !stream.coder->keeps_memory_on_cpu();
  return is_on_gpu ? KILN_BACKEND_VULKAN : KILN_BACKEND_CPU;
}

kiln_stream_info Fitted(kiln_stream_info stream, const kiln_picture& callers) {
  PictureView picture = PictureView::ShapeOf(callers);
  picture.crop = CropOf(callers);
  if (!picture.crop || stream.width == 0 || stream.height == 0) {
    stream.width = picture.crop ? picture.crop->width : callers.width;
    stream.height = picture.crop ? picture.crop->height : callers.height;
  }
  stream.color = Merge(stream.color, YcbcrColorOf(picture));
  stream.found_color = {};
  CheckColor(stream.color);
  if (picture.format.is_rgb() && !IsKnown(stream.color.primaries) &&
      !IsKnown(stream.color.transfer)) {
    stream.color.primaries = KILN_PRIMARIES_BT709;
    stream.color.transfer = KILN_TRANSFER_BT709;
  }
  CodecOf(stream.codec).fit(stream, picture);
  return stream;
}

template <class Coder>
PictureView ViewFor(const Coder& coder, const kiln_picture* picture, kiln_status too_small) {
  const kiln_picture ours = ReadStruct(picture, "picture");
  return coder.Accept(PictureView::Of(ours, too_small), ours);
}

}  // namespace

kiln_frame_options WithBudget(const kiln_frame_options* options, const kiln_encoder_info& sizes,
                              size_t capacity) {
  kiln_frame_options ours = ReadOptions(options, "options");
  ours.budget = BudgetOf(sizes, ours.budget, capacity);
  return ours;
}

}  // namespace kiln

using kiln::BytesAt;
using kiln::CodecOf;
using kiln::Guard;
using kiln::Require;
using kiln::WriteStruct;

kiln_status kiln_probe(kiln_codec codec, const void* frame, size_t size, kiln_stream_info* info) {
  return Guard([&] {
    kiln_stream_info found = CodecOf(codec).probe(BytesAt(frame, size, "frame"));
    found.found_color = found.color;
    WriteStruct(found, info, "info");
  });
}

kiln_status kiln_stream_fit(kiln_stream_info* stream, const kiln_picture* picture) {
  return Guard([&] {
    const kiln_picture shape = kiln::ReadStruct(picture, "picture");
    WriteStruct(kiln::Fitted(kiln::ReadStruct(stream, "stream"), shape), stream, "stream");
  });
}

kiln_status kiln_verify(kiln_context* context, const kiln_stream_info* stream, const void* frame,
                        size_t size, kiln_log advise, void* opaque) {
  return Guard([&] {
    const kiln_stream_info container = kiln::CheckedStream(context, stream);
    kiln::Findings findings;
    CodecOf(container.codec).verify(container, BytesAt(frame, size, "frame"), findings);
    for (const std::string& message : findings.advice()) {
      if (advise != nullptr) advise(opaque, message.c_str());
    }
    findings.RequireConformance();
  });
}

kiln_status kiln_decoder_create(kiln_context* context, const kiln_stream_info* stream,
                                kiln_decoder** decoder) {
  return Guard([&] {
    Require(decoder, "decoder") = nullptr;
    auto made = std::make_unique<kiln_decoder>(context, stream);
    made->coder = made->resources->MakeOnBackend([&](kiln::GpuChoice gpu) {
      return CodecOf(made->info.codec).make_decoder(made->info, made->resources->cpu(), gpu);
    });
    *decoder = made.release();
  });
}

void kiln_decoder_destroy(kiln_decoder* decoder) { delete decoder; }

kiln_status kiln_decoder_describe(const kiln_decoder* decoder, const void* frame, size_t size,
                                  kiln_decoder_info* info) {
  return Guard([&] {
    const kiln::FrameDecoder& coder = *Require(decoder, "decoder").coder;
    const kiln::Bytes bytes = BytesAt(frame, size, "frame");
    kiln_decoder_info found = frame != nullptr ? coder.Describe(bytes) : kiln_decoder_info{};
    found.backend = kiln::BackendOf(*decoder);
    WriteStruct(found, info, "info");
  });
}

kiln_status kiln_decoder_set_crop(kiln_decoder* decoder, const kiln_rectangle* crop) {
  return Guard([&] {
    Require(decoder, "decoder");
    if (crop != nullptr) kiln::CheckCrop(*crop, kiln::SizeOf(decoder->info));
    decoder->crop = crop != nullptr ? std::optional(*crop) : std::nullopt;
  });
}

kiln_status kiln_decode(kiln_decoder* decoder, const void* frame, size_t size,
                        kiln_picture* picture) {
  return Guard([&] {
    Require(decoder, "decoder").timer.Restart();
    const kiln::DecodedFrame decoded = decoder->coder->Decode(
        BytesAt(frame, size, "frame"),
        kiln::ViewFor(*decoder, picture, KILN_ERROR_BUFFER_TOO_SMALL), decoder->timer);
    picture->color = decoded.color;
    picture->field_order = decoded.field_order;
    if (!decoded.damage.empty()) kiln::Fail(KILN_ERROR_DAMAGED, decoded.damage);
  });
}

kiln_status kiln_decoder_timings(const kiln_decoder* decoder, kiln_timings* timings) {
  return Guard(
      [&] { WriteStruct(Require(decoder, "decoder").timer.timings(), timings, "timings"); });
}

kiln_status kiln_encoder_create(kiln_context* context, const kiln_stream_info* stream,
                                const kiln_encoder_options* options, kiln_encoder** encoder) {
  return Guard([&] {
    Require(encoder, "encoder") = nullptr;
    const kiln_encoder_options settings = kiln::ReadOptions(options, "options");
    kiln::RequireArgument(
        settings.effort == KILN_EFFORT_DEFAULT || settings.effort == KILN_EFFORT_BEST,
        "unknown effort ", int{settings.effort});
    auto made = std::make_unique<kiln_encoder>(context, stream);
    made->coder = made->resources->MakeOnBackend([&](kiln::GpuChoice gpu) {
      return CodecOf(made->info.codec)
          .make_encoder(made->info, settings, made->resources->cpu(), gpu);
    });
    *encoder = made.release();
  });
}

void kiln_encoder_destroy(kiln_encoder* encoder) { delete encoder; }

kiln_status kiln_encoder_describe(const kiln_encoder* encoder, kiln_encoder_info* info) {
  return Guard([&] {
    kiln_encoder_info found = Require(encoder, "encoder").coder->Describe();
    found.backend = kiln::BackendOf(*encoder);
    WriteStruct(found, info, "info");
  });
}

kiln_status kiln_encode(kiln_encoder* encoder, const kiln_picture* picture,
                        const kiln_frame_options* options, void* buffer, size_t capacity,
                        size_t* size) {
  return Guard([&] {
    Require(size, "size") = 0;
    Require(encoder, "encoder").timer.Restart();
    const kiln::PictureView view = kiln::ViewFor(*encoder, picture, KILN_ERROR_INVALID_ARGUMENT);
    const kiln_frame_options settings =
        kiln::WithBudget(options, encoder->coder->Describe(), capacity);
    *size = encoder->coder->Encode(view, settings, BytesAt(buffer, capacity, "buffer").data(),
                                   encoder->timer);
  });
}

kiln_status kiln_encoder_timings(const kiln_encoder* encoder, kiln_timings* timings) {
  return Guard(
      [&] { WriteStruct(Require(encoder, "encoder").timer.timings(), timings, "timings"); });
}
