#include "framekiln/pyrowave.hpp"
#include "fuzz/choices.hpp"
#include "fuzz/packetiser_options.hpp"
#include "fuzz/targets.hpp"
#include "model/require.hpp"

namespace kiln::test {
namespace {

using model::Require;

struct Split {
  explicit Split(Input input)
      : data(input.first(input.size() - std::min(input.size(), kChoiceBytes))),
        choices(input.subspan(data.size())) {}

  Input data;
  Choices choices;
};

// Bad data may be refused for what it is, and for nothing else.
template <class Call>
kiln_status StatusOf(Call call) {
  try {
    call();
    return KILN_OK;
  } catch (const Error& error) {
    const kiln_status status = error.status();
    const bool is_about_data = status == KILN_ERROR_CORRUPT || status == KILN_ERROR_DAMAGED ||
                               status == KILN_ERROR_UNSUPPORTED || status == KILN_ERROR_OVER_LIMIT;
    if (!is_about_data || *error.what() == '\0') throw;
    return status;
  }
}

kiln_status Decode(Choices& choices, const kiln_stream_info& stream, Input frame,
                   uint32_t reduction = 1) {
  return StatusOf([&] {
    Decoder decoder(choices.AnyContext(), stream);
    // Grey needs no chroma, and so would not agree with other formats about its damage.
    const kiln_pixel_format format = choices.AnyFormat();
    GuardedPicture picture =
        choices.AnyPlacement({.format = Describe(format).is_gray != 0 ? KILN_FORMAT_NV12 : format,
                              .width = (stream.width + reduction - 1) / reduction,
                              .height = (stream.height + reduction - 1) / reduction});
    decoder.Decode(frame, picture);
    std::ignore = picture.Packed();
  });
}

void DecodeScaled(Choices& choices, const kiln_stream_info& stream, Input frame) {
  StatusOf([&] {
    Decoder decoder(choices.AnyContext(), stream);
    decoder.SetCrop(choices.AnyCrop(stream.width, stream.height));
    GuardedPicture picture = choices.AnyPlacement({.format = choices.AnyFormat(),
                                                   .width = 1 + choices.UpTo(200),
                                                   .height = 1 + choices.UpTo(100)});
    decoder.Decode(frame, picture);
    std::ignore = picture.Packed();
  });
}

void FuzzDecoder(kiln_codec codec, Input input) {
  auto [data, choices] = Split(input);
  const GuardedBytes frame(data, choices.AnyEdge());
  kiln_stream_info stream{};
  if (StatusOf([&] { stream = Probe(codec, frame); }) != KILN_OK) return;
  if (choices.Below(4) == 3) return DecodeScaled(choices, stream, frame);
  const uint32_t reduction = choices.Among<uint32_t>({1, 1, 2, 4});
  if (codec == KILN_CODEC_PRORES && reduction > 1) {
    Decode(choices, stream, frame, reduction);
    return;
  }
  // Damage to alpha shows only in formats that have it.
  if (stream.alpha_depth != 0) Decode(choices, stream, frame);
  stream.is_opaque = 1;
  const kiln_status first = Decode(choices, stream, frame);
  Require(Decode(choices, stream, frame) == first,
          "decoders disagree on whether the frame is whole");
}

}  // namespace

void FuzzProresDecoder(Input input) { FuzzDecoder(KILN_CODEC_PRORES, input); }

void FuzzPyrowaveDecoder(Input input) { FuzzDecoder(KILN_CODEC_PYROWAVE, input); }

void FuzzVerifier(Input input) {
  auto [data, choices] = Split(input);
  const GuardedBytes frame(data, choices.AnyEdge());
  for (const kiln_codec codec : {KILN_CODEC_PRORES, KILN_CODEC_PYROWAVE}) {
    kiln_stream_info stream{.codec = codec, .width = 64, .height = 64};
    StatusOf([&] { stream = Probe(codec, frame); });
    stream.profile = static_cast<kiln_profile>(choices.Below(KILN_PROFILE_4444_XQ + 1));
    if (StatusOf([&, &context = choices.AnyContext()] { Verify(context, stream, frame); }) ==
        KILN_OK)
      Require(Decode(choices, stream, frame) == KILN_OK, "a frame that verifies does not decode");
  }
}

void FuzzAssembler(Input input) {
  auto [data, choices] = Split(input);
  const Context& context = choices.AnyContext();
  kiln_stream_info stream{.codec = KILN_CODEC_PYROWAVE, .width = 160, .height = 96};
  Assembler assembler(context, stream,
                      {.conceal = choices.Below(2), .follow_size = choices.Below(2)});
  Packetiser packetiser(context, stream, KILN_MIN_PACKET_SIZE + 4 * choices.Below(64));
  packetiser.Configure(PacketiserOptionsAt(choices.Below(4)));
  const bool has_numbers = choices.Flag();
  const double min_share = choices.Below(5) / 4.0;
  uint32_t number = choices.Among<uint32_t>({0, UINT32_MAX - 2});
  while (data.size() >= 3) {
    const size_t size = std::min<size_t>(data[0] | data[1] << 8, data.size() - 3);
    const uint8_t action = data[2];
    const GuardedBytes packet(data.subspan(3, size));
    data = data.subspan(3 + size);
    number += static_cast<int8_t>(action) >> 2;
    StatusOf([&] { assembler.Push(packet, has_numbers ? std::optional(number) : std::nullopt); });
    StatusOf([&] { std::ignore = packetiser.Split(packet); });
    std::ignore = assembler.Report(min_share);
    if (action == 2) assembler.Reset();
    if ((action & 1) == 0) continue;

    const kiln_reception frame = assembler.Take(min_share);
    if (frame.readiness == KILN_NOT_READY) continue;
    stream.width = frame.width;
    stream.height = frame.height;
    stream.chroma = frame.chroma;
    const kiln_status status = Decode(choices, stream, {frame.data, frame.size});
    Require(status == KILN_OK || status == KILN_ERROR_DAMAGED,
            "an assembled frame gives no picture");
  }
}

}  // namespace kiln::test
