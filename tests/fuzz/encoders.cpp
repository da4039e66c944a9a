#include <array>
#include <random>

#include "framekiln/pyrowave.hpp"
#include "fuzz/choices.hpp"
#include "fuzz/targets.hpp"
#include "model/require.hpp"

namespace kiln::test {
namespace {

using model::Require;

kiln_color AnyColor(Choices& choices) {
  return {choices.Among<uint32_t>({0, KILN_PRIMARIES_BT709, KILN_PRIMARIES_BT2020}),
          choices.Among<uint32_t>({0, KILN_TRANSFER_BT709, KILN_TRANSFER_PQ}),
          choices.Among<uint32_t>({0, KILN_MATRIX_BT709, KILN_MATRIX_BT601, KILN_MATRIX_BT2020}),
          static_cast<kiln_range>(choices.Below(3)), static_cast<kiln_siting>(choices.Below(3))};
}

// An encoder refuses primaries or a curve that contradict its stream's.
kiln_color AnyColorFor(const kiln_stream_info& stream, Choices& choices) {
  kiln_color color = AnyColor(choices);
  if (stream.color.primaries != 0 && color.primaries != 0) color.primaries = stream.color.primaries;
  if (stream.color.transfer != 0 && color.transfer != 0) color.transfer = stream.color.transfer;
  return color;
}

// Of any shape, but of little area.
kiln_stream_info AnyStream(kiln_codec codec, Choices& choices) {
  const uint32_t first = 1 + choices.Below(choices.Among({8, 40, 70, 140, 700}));
  const uint32_t second = 1 + choices.Below(std::min(12'000 / first, choices.Among({20U, 140U})));
  const bool is_tall = choices.Flag();
  return {.codec = codec,
          .width = is_tall ? second : first,
          .height = is_tall ? first : second,
          .color = AnyColor(choices)};
}

// Any bytes are a picture, even those with bits above its depth.
Buffer AnySamples(Choices& choices, size_t size) {
  std::minstd_rand random(choices.Below(256));
  const uint32_t noise = choices.Among<uint32_t>({0, 1, 15, 255});
  const size_t run = 1 + choices.UpTo(4096);
  const bool is_extreme = choices.Flag();
  const size_t period = choices.UpTo(4096);
  const Input pattern = choices.rest().first(std::min(choices.rest().size(), period));
  Buffer samples(size);
  for (size_t i = 0; i < size; ++i) {
    samples[i] =
        (pattern.empty() ? 0 : pattern[i / run % pattern.size()]) ^ (random() >> 8 & noise);
    if (is_extreme) samples[i] = samples[i] < 128 ? 0 : 255;
  }
  return samples;
}

// Twice into pictures that lie differently in memory.
void CheckDecoding(Choices& choices, const Encoded& encoded) {
  Decoder decoder(choices.AnyContext(), encoded.stream);
  const kiln_picture shape{.format = choices.AnyFormat(),
                           .width = encoded.stream.width,
                           .height = encoded.stream.height};
  std::array<Buffer, 2> decoded;
  for (Buffer& samples : decoded) {
    GuardedPicture picture = choices.AnyPlacement(shape);
    decoder.Decode(GuardedBytes(encoded.frame, choices.AnyEdge()), picture);
    samples = picture.Packed();
  }
  Require(decoded[0] == decoded[1], "the samples depend on where the picture lies");
}

// Twice, with other instruction sets, threads and strides.
Encoded CheckEncoding(Choices& choices, const kiln_stream_info& stream,
                      kiln_encoder_options options) {
  options.effort = choices.Below(4) == 3 ? KILN_EFFORT_BEST : KILN_EFFORT_DEFAULT;
  kiln_picture shape{.format = choices.AnyFormat(),
                     .width = stream.width,
                     .height = stream.height,
                     .color = AnyColorFor(stream, choices)};
  if (choices.Below(4) == 3) {
    shape.width = 1 + choices.UpTo(200);
    shape.height = 1 + choices.UpTo(60);
    shape.crop = choices.AnyCrop(shape.width, shape.height);
  }
  std::array encoders{Encoder(choices.AnyContext(), stream, options),
                      Encoder(choices.AnyContext(), stream, options)};
  std::array pictures{choices.AnyPlacement(shape), choices.AnyPlacement(shape)};
  const kiln_encoder_info sizes = encoders[0].Describe();
  const size_t budget = sizes.min_frame_size + choices.UpTo(sizes.max_frame_size);
  const Buffer samples = AnySamples(choices, pictures[0].packed_size());

  std::array<Buffer, 2> frames;
  for (int i = 0; i < 2; ++i) {
    pictures[i].Fill(samples);
    const GuardedBytes buffer(std::min(budget + sizes.max_alpha_size, sizes.max_frame_size),
                              choices.AnyEdge());
    std::ranges::fill(buffer, 0x5A * i);
    const std::span frame = encoders[i].Encode(pictures[i], buffer, {.budget = budget});
    Require(frame.size() <= buffer.size(), "the frame is over its budget");
    frames[i].assign(frame.begin(), frame.end());
  }
  Require(frames[0] == frames[1], "the bytes depend on how they were made");

  // A container says what the frames came to signal.
  Encoded encoded{Sized(stream), frames[0]};
  encoded.stream.color = Probe(stream.codec, encoded.frame).color;
  Verify(choices.AnyContext(), encoded.stream, encoded.frame);
  CheckDecoding(choices, encoded);
  return encoded;
}

}  // namespace

Encoded FuzzProresEncoder(Input input) {
  Choices choices(input);
  kiln_stream_info stream = AnyStream(KILN_CODEC_PRORES, choices);
  stream.profile = static_cast<kiln_profile>(1 + choices.Below(KILN_PROFILE_4444_XQ));
  if (stream.profile >= KILN_PROFILE_4444) stream.alpha_depth = choices.Among<uint32_t>({0, 8, 16});
  if (stream.height % 2 == 0) stream.field_order = static_cast<kiln_field_order>(choices.Below(3));

  std::array<std::array<uint8_t, 64>, 2> weights{};
  std::minstd_rand random(choices.Below(256));
  const uint32_t least = 2 + choices.Below(62);
  const uint32_t spread = 1 + choices.Below(64 - least);
  for (auto& matrix : weights)
    std::ranges::generate(matrix, [&] { return least + random() % spread; });
  return CheckEncoding(choices, stream,
                       {.slice_width = choices.Among<uint32_t>({8, 1, 2, 4}),
                        .flat_weights = choices.Below(2),
                        .luma_weights = choices.Flag() ? weights[0].data() : nullptr,
                        .chroma_weights = choices.Flag() ? weights[1].data() : nullptr});
}

Encoded FuzzPyrowaveEncoder(Input input) {
  Choices choices(input);
  kiln_stream_info stream = AnyStream(KILN_CODEC_PYROWAVE, choices);
  stream.chroma = choices.Among({KILN_CHROMA_420, KILN_CHROMA_444});
  stream.bit_depth = choices.Among<uint32_t>({8, 0, 10, 12, 16});
  if (stream.chroma == KILN_CHROMA_420) {
    stream.width += stream.width % 2;
    stream.height += stream.height % 2;
  }
  const uint32_t packet_size = choices.Flag() ? KILN_MIN_PACKET_SIZE + choices.UpTo(2000) : 0;
  Encoded encoded = CheckEncoding(choices, stream, {.max_block_size = packet_size});
  if (packet_size != 0) {
    Packetiser packetiser(choices.AnyContext(), encoded.stream, packet_size);
    Require(packetiser.Split(encoded.frame).oversized_count == 0, "a block is over its limit");
  }
  return encoded;
}

}  // namespace kiln::test
