#include "framekiln/pyrowave.hpp"
#include "support/allocations.hpp"
#include "support/backends.hpp"
#include "support/coding.hpp"

namespace kiln::test {
namespace {

using Allocation = BackendTest;
KILN_TEST_ON(MainBackends(), Allocation);

TEST_P(Allocation, IsCounted) {
  const AllocationCounter allocations(context_);
  const Decoder decoder(context_, PyrowaveStream(64, 64));
  EXPECT_GT(allocations.count(), 0);
}

TEST_P(Allocation, NoneOnceWarmWhateverTheBudget) {
  for (const kiln_pixel_format format : {KILN_FORMAT_YUV420P, KILN_FORMAT_BGRA, KILN_FORMAT_V210}) {
    const Image source = MakeImage(format, 320, 272);
    Image decoded(format, 320, 272);
    Encoder encoder(context_, PyrowaveStream(320, 272));
    Decoder decoder(context_, PyrowaveStream(320, 272));
    Buffer buffer(100'000);
    decoder.Decode(encoder.Encode(source, buffer, {.budget = 1000}), decoded);

    const AllocationCounter allocations(context_);
    for (size_t frame = 0; frame < 20; ++frame) {
      decoder.Decode(encoder.Encode(source, buffer, {.budget = 500 + frame * 7919 % 90'000}),
                     decoded);
    }
    EXPECT_EQ(allocations.count(), 0);
  }
}

TEST_P(Allocation, NoneInAThousandFramesOverALossyLink) {
  const kiln_stream_info stream = PyrowaveStream(128, 128);
  const Image source = MakeImage(KILN_FORMAT_NV12, 128, 128);
  Image decoded(KILN_FORMAT_NV12, 128, 128);
  Encoder encoder(context_, stream, {.max_block_size = 300});
  Packetiser packetiser(context_, stream, 300);
  Assembler assembler(context_, stream, {.conceal = 1});
  Decoder decoder(context_, stream);
  Buffer buffer(10'000);

  std::optional<AllocationCounter> allocations;
  uint32_t concealed = 0;
  for (uint32_t number = 0; number < 1000; ++number) {
    if (number == 1) allocations.emplace(context_);
    const kiln_packets sent =
        packetiser.Split(encoder.Encode(source, buffer, {.budget = 200 + number * 7919 % 9000}));
    for (uint32_t i = 0; i < sent.count; ++i) {
      if ((number + i) % 17 != 16)
        assembler.Push({sent.packets[i].data, sent.packets[i].size}, number);
    }
    const kiln_reception frame = assembler.Take(0.5);
    if (frame.readiness != KILN_NOT_READY) decoder.Decode({frame.data, frame.size}, decoded);
    concealed += frame.blocks_concealed;
  }
  EXPECT_EQ(allocations->count(), 0);
  EXPECT_GT(concealed, 0);
}

TEST(ProresAllocation, NoneOnceWarmWhateverTheBudget) {
  const Context context({.threads = 3});
  const kiln_stream_info stream{
      .codec = KILN_CODEC_PRORES, .width = 640, .height = 272, .alpha_depth = 8};
  const Image source = MakeImage(KILN_FORMAT_RGBA, 640, 272);
  Image decoded(KILN_FORMAT_RGBA, 640, 272);
  Encoder encoder(context, stream);
  Decoder decoder(context, stream);
  Buffer buffer(encoder.Describe().max_frame_size);
  decoder.Decode(encoder.Encode(source, buffer), decoded);

  const AllocationCounter allocations(context);
  for (size_t frame = 0; frame < 20; ++frame) {
    decoder.Decode(encoder.Encode(source, buffer, {.budget = 5000 + frame * 79'190 % 400'000}),
                   decoded);
  }
  EXPECT_EQ(allocations.count(), 0);
}

}  // namespace
}  // namespace kiln::test
