// Probing, decoding and encoding, for every codec.

#include "api/context.hpp"
#include "api/guard.hpp"
#include "api/pictures.hpp"
#include "picture/color.hpp"
#include "pyrowave/codec.hpp"

namespace kiln {
namespace {

const Codec& CodecOf(kiln_codec id) {
  if (id == KILN_CODEC_PYROWAVE) return pyrowave::kCodec;
  Fail(KILN_ERROR_INVALID_ARGUMENT, "unknown codec ", int{id});
}

template <class Coder>
struct Stream {
  Stream(const kiln_context* context, const kiln_stream_info* callers)
      : resources(Require(context, "context").resources), info(ReadStruct(callers, "stream")) {
    resources->CheckStream(info);
  }

  std::shared_ptr<Resources> resources;
  kiln_stream_info info;
  std::unique_ptr<Coder> coder;
  StageTimer timer;
};

size_t BudgetOf(const FrameEncoder& encoder, size_t requested, size_t capacity) {
  const size_t budget = std::min(requested != 0 ? requested : capacity, encoder.max_frame_size());
  if (budget < encoder.min_frame_size()) {
    Fail(requested != 0 ? KILN_ERROR_INVALID_ARGUMENT : KILN_ERROR_BUFFER_TOO_SMALL, "a budget of ",
         budget, " bytes is below this stream's smallest frame, of ", encoder.min_frame_size());
  }
  if (budget > capacity) {
    Fail(KILN_ERROR_BUFFER_TOO_SMALL, "the buffer has ", capacity,
         " bytes, but the frame may take ", budget);
  }
  return budget;
}

}  // namespace
}  // namespace kiln

struct kiln_decoder : kiln::Stream<kiln::FrameDecoder> {
  using Stream::Stream;
};

struct kiln_encoder : kiln::Stream<kiln::FrameEncoder> {
  using Stream::Stream;
};

using kiln::BytesAt;
using kiln::CodecOf;
using kiln::Guard;
using kiln::Require;
using kiln::WriteStruct;

kiln_status kiln_probe(kiln_codec codec, const void* frame, size_t size, kiln_stream_info* info) {
  return Guard(
      [&] { WriteStruct(CodecOf(codec).probe(BytesAt(frame, size, "frame")), info, "info"); });
}

kiln_status kiln_decoder_create(kiln_context* context, const kiln_stream_info* stream,
                                kiln_decoder** decoder) {
  return Guard([&] {
    Require(decoder, "decoder") = nullptr;
    auto made = std::make_unique<kiln_decoder>(context, stream);
    made->coder = made->resources->MakeOnBackend([&](kiln::vulkan::Device* gpu) {
      return CodecOf(made->info.codec).make_decoder(made->info, made->resources->cpu(), gpu);
    });
    *decoder = made.release();
  });
}

void kiln_decoder_destroy(kiln_decoder* decoder) { delete decoder; }

kiln_status kiln_decode(kiln_decoder* decoder, const void* frame, size_t size,
                        kiln_picture* picture) {
  return Guard([&] {
    Require(decoder, "decoder").timer.Restart();
    const kiln::DecodedFrame decoded = decoder->coder->Decode(
        BytesAt(frame, size, "frame"),
        kiln::ViewOf(picture, decoder->info, KILN_ERROR_BUFFER_TOO_SMALL), decoder->timer);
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
    made->coder = made->resources->MakeOnBackend([&](kiln::vulkan::Device* gpu) {
      return CodecOf(made->info.codec)
          .make_encoder(made->info, settings, made->resources->cpu(), gpu);
    });
    *encoder = made.release();
  });
}

void kiln_encoder_destroy(kiln_encoder* encoder) { delete encoder; }

kiln_status kiln_encoder_describe(const kiln_encoder* encoder, kiln_encoder_info* info) {
  return Guard([&] {
    const kiln::FrameEncoder& coder = *Require(encoder, "encoder").coder;
    WriteStruct(
        {.min_frame_size = coder.min_frame_size(), .max_frame_size = coder.max_frame_size()}, info,
        "info");
  });
}

kiln_status kiln_encode(kiln_encoder* encoder, const kiln_picture* picture,
                        const kiln_frame_options* options, void* buffer, size_t capacity,
                        size_t* size) {
  return Guard([&] {
    Require(size, "size") = 0;
    Require(encoder, "encoder").timer.Restart();
    const kiln::PictureView view =
        kiln::ViewOf(picture, encoder->info, KILN_ERROR_INVALID_ARGUMENT);
    kiln::CheckColor(view.color);
    const size_t budget =
        kiln::BudgetOf(*encoder->coder, kiln::ReadOptions(options, "options").budget, capacity);
    *size = encoder->coder->Encode(view, BytesAt(buffer, budget, "buffer"), encoder->timer);
  });
}

kiln_status kiln_encoder_timings(const kiln_encoder* encoder, kiln_timings* timings) {
  return Guard(
      [&] { WriteStruct(Require(encoder, "encoder").timer.timings(), timings, "timings"); });
}
