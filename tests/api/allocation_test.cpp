#include <malloc.h>

#include <iostream>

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

TEST_P(Allocation, NoneOnceWarmWhileACropMoves) {
  Image source = MakeImage(KILN_FORMAT_YUV420P, 320, 272);
  Image decoded(KILN_FORMAT_YUV420P, 100, 60);
  for (const kiln_codec codec : {KILN_CODEC_PYROWAVE, KILN_CODEC_PRORES}) {
    const kiln_stream_info stream{.codec = codec, .width = 160, .height = 96};
    Encoder encoder(context_, stream);
    Decoder decoder(context_, stream);
    Buffer buffer(5000);
    const auto pan = [&] {
      for (uint32_t x = 0; x < 8; ++x) {
        source.crop = {x, x, 300, 200};
        decoder.SetCrop({{x, x, 150, 80}});
        decoder.Decode(encoder.Encode(source, buffer, {.budget = buffer.size()}), decoded);
        Check(kiln_picture_convert(context_.get(), &source, &decoded));
      }
    };
    pan();
    const AllocationCounter allocations(context_);
    pan();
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

// The driver's memory too, which is the heap's where it runs on the CPU.
size_t HeapInUse() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

void ExpectFlatOverTenThousandFrames(const Context& context, const kiln_stream_info& stream) {
  const Image source = MakeImage(KILN_FORMAT_RGBA, 32, 32);
  Image decoded(KILN_FORMAT_RGBA, 32, 32);
  Encoder encoder(context, stream);
  Decoder decoder(context, stream);
  Buffer buffer(4000);
  size_t when_warm = 0;
  for (size_t frame = 0; frame < 10'100; ++frame) {
    if (frame == 100) when_warm = HeapInUse();
    decoder.Decode(encoder.Encode(source, buffer, {.budget = 300 + frame * 7919 % 3000}), decoded);
  }
  // Less than the heap's smallest block a frame.
  EXPECT_LT(HeapInUse(), when_warm + 100'000);
}

TEST(LongRun, LeavesTheCpusMemoryFlat) {
  ExpectFlatOverTenThousandFrames(Context(), PyrowaveStream(32, 32));
  ExpectFlatOverTenThousandFrames(Context(),
                                  {.codec = KILN_CODEC_PRORES, .width = 32, .height = 32});
}

TEST(LongRun, LeavesVulkansMemoryFlat) {
  ExpectFlatOverTenThousandFrames(ContextFor(kVulkan), PyrowaveStream(32, 32));
}

TEST_P(Allocation, NoneForAPictureOverTheLimit) {
  const AllocationCounter allocations(context_);
  for (const kiln_codec codec : {KILN_CODEC_PYROWAVE, KILN_CODEC_PRORES}) {
    const kiln_stream_info huge{.codec = codec, .width = 16384, .height = 16384};
    const auto refusal = FailsWith(KILN_ERROR_OVER_LIMIT, "limit of 67108864 pixels");
    EXPECT_THAT([&] { Decoder(context_, huge); }, refusal);
    EXPECT_THAT([&] { Encoder(context_, huge); }, refusal);
    EXPECT_THAT([&] { Verify(context_, huge, Buffer(8)); }, refusal);
    EXPECT_THAT([&] { Assembler(context_, huge); }, refusal);
  }
  EXPECT_LT(allocations.bytes(), 100'000);
}

struct Mebibytes {
  double encoder;
  double decoder;
};

// Everything that making each codec and coding a frame allocates, less `staged` pictures.
Mebibytes MemoryOf(const Context& context, const kiln_stream_info& stream, kiln_pixel_format format,
                   size_t budget, int staged = 0) {
  Image picture(format, static_cast<int>(stream.width), static_cast<int>(stream.height));
  Buffer buffer(budget);
  std::span<uint8_t> frame;
  const auto measure = [&](auto work) {
    const AllocationCounter allocations(context);
    work();
    return static_cast<double>(allocations.bytes() - staged * picture.bytes().size()) / (1 << 20);
  };
  const Mebibytes used{measure([&] {
                         frame =
                             Encoder(context, stream).Encode(picture, buffer, {.budget = budget});
                       }),
                       measure([&] { Decoder(context, stream).Decode(frame, picture); })};
  std::cout << "encoder " << used.encoder << " MiB, decoder " << used.decoder << " MiB\n";
  return used;
}

TEST_P(Allocation, PyrowaveAt4kStaysWithinItsMemory) {
  const Mebibytes used = MemoryOf(ContextFor(GetParam(), 16), PyrowaveStream(3840, 2160),
                                  KILN_FORMAT_YUV420P, 1'200'000, GetParam() == kVulkan ? 2 : 0);
  EXPECT_LE(used.encoder, 80);
  EXPECT_LE(used.decoder, 32);
}

TEST(ProresAllocation, At4kStaysWithinItsMemory) {
  for (const uint32_t threads : {1, 16}) {
    const Mebibytes used = MemoryOf(Context({.threads = threads}),
                                    {.codec = KILN_CODEC_PRORES, .width = 3840, .height = 2160},
                                    KILN_FORMAT_YUV422P10, 4'000'000);
    EXPECT_LE(used.encoder, 64);
    EXPECT_LE(used.decoder, 2 * threads);
  }
}

TEST(Memory, GrowsNoFasterThanThePicture) {
  const Context context({.threads = 2});
  for (const kiln_codec codec : {KILN_CODEC_PYROWAVE, KILN_CODEC_PRORES}) {
    const Mebibytes usual = MemoryOf(context, {.codec = codec, .width = 1920, .height = 1080},
                                     KILN_FORMAT_YUV420P, 400'000);
    const Mebibytes tenfold = MemoryOf(context, {.codec = codec, .width = 6072, .height = 3416},
                                       KILN_FORMAT_YUV420P, 4'000'000);
    EXPECT_LE(tenfold.encoder, 10 * usual.encoder);
    EXPECT_LE(tenfold.decoder, 10 * usual.decoder);
  }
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
