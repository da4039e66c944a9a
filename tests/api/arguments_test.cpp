#include <numeric>

#include "framekiln/pyrowave.h"
#include "support/backends.hpp"
#include "support/coding.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;

TEST(Arguments, NullPointersAreNamed) {
  EXPECT_EQ(kiln_context_create(nullptr, nullptr), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_STREQ(kiln_last_error(), "context is null");
  EXPECT_EQ(kiln_decode(nullptr, nullptr, 0, nullptr), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_STREQ(kiln_last_error(), "decoder is null");

  Decoder decoder(Context(), PyrowaveStream(16, 16));
  Image image(KILN_FORMAT_YUV420P, 16, 16);
  EXPECT_EQ(kiln_decode(decoder.get(), nullptr, 8, &image), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_STREQ(kiln_last_error(), "frame is null");
  kiln_context_destroy(nullptr);
  kiln_decoder_destroy(nullptr);
  kiln_encoder_destroy(nullptr);
}

TEST(Arguments, StructsOfOlderAndNewerCallersWork) {
  kiln_context* context = nullptr;
  kiln_context_options older{.threads = 2, .instruction_set = "beyond the older struct"};
  EXPECT_EQ(kiln_context_create(&older, &context), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_THAT(kiln_last_error(), HasSubstr("struct_size"));
  older.struct_size = offsetof(kiln_context_options, max_side);
  ASSERT_EQ(kiln_context_create(&older, &context), KILN_OK);
  kiln_context_destroy(context);

  struct {
    kiln_context_options known;
    uint64_t unknown;
  } newer{{.struct_size = sizeof newer}, 0};
  ASSERT_EQ(kiln_context_create(&newer.known, &context), KILN_OK);
  kiln_context_destroy(context);
  newer.unknown = 1;
  EXPECT_EQ(kiln_context_create(&newer.known, &context), KILN_ERROR_UNSUPPORTED);
}

TEST(Arguments, StreamsThatTheFormatLacksAreRefused) {
  const auto making = [](kiln_stream_info stream) { return [=] { Decoder(Context(), stream); }; };
  EXPECT_THAT(making(PyrowaveStream(0, 16)), FailsWith(KILN_ERROR_INVALID_ARGUMENT, "1 to 16384"));
  EXPECT_THAT(making(PyrowaveStream(15, 16)), FailsWith(KILN_ERROR_INVALID_ARGUMENT, "even"));
  EXPECT_THAT(making(PyrowaveStream(16, 16, KILN_CHROMA_422)),
              FailsWith(KILN_ERROR_INVALID_ARGUMENT, "4:2:0 or 4:4:4"));
  EXPECT_THAT(making(PyrowaveStream(16, 16, KILN_CHROMA_420, 7)),
              FailsWith(KILN_ERROR_INVALID_ARGUMENT, "bit depth of 7"));
  EXPECT_THAT(making({.width = 16, .height = 16}),
              FailsWith(KILN_ERROR_INVALID_ARGUMENT, "unknown codec"));
}

TEST(Arguments, PicturesPastTheLimitsAreRefused) {
  EXPECT_THAT([] { Decoder(Context(), PyrowaveStream(16384, 16384)); },
              FailsWith(KILN_ERROR_OVER_LIMIT, "67108864 pixels"));
  EXPECT_THAT([] { Encoder(Context({.max_side = 100}), PyrowaveStream(102, 2)); },
              FailsWith(KILN_ERROR_OVER_LIMIT, "100 pixels a side"));
  EXPECT_NO_THROW(Decoder(Context({.max_pixels = 200}), PyrowaveStream(100, 2)));
}

TEST(Arguments, PicturesMustFitTheirPlanesAndTheStream) {
  const Context context;
  const kiln_stream_info stream = PyrowaveStream(32, 16);
  Image image = MakeImage(KILN_FORMAT_YUV420P, 32, 16);
  const Buffer frame = Encode(context, stream, image);
  Decoder decoder(context, stream);
  const auto decoding = [&](auto change) {
    return [&, change] {
      kiln_picture picture = image;  // NOLINT(cppcoreguidelines-slicing)
      change(picture);
      decoder.Decode(frame, picture);
    };
  };
  EXPECT_THAT(decoding([](kiln_picture& p) { --p.planes[2].size; }),
              FailsWith(KILN_ERROR_BUFFER_TOO_SMALL, "plane 2"));
  EXPECT_THAT(decoding([](kiln_picture& p) { p.planes[0].stride = 31; }),
              FailsWith(KILN_ERROR_INVALID_ARGUMENT, "stride of 31"));
  EXPECT_THAT(decoding([](kiln_picture& p) { p.planes[1].data = nullptr; }),
              FailsWith(KILN_ERROR_INVALID_ARGUMENT, "plane 1"));
  EXPECT_THAT(decoding([](kiln_picture& p) { p.width = 30; }),
              FailsWith(KILN_ERROR_INVALID_ARGUMENT, "30x16"));
  EXPECT_THAT(decoding([](kiln_picture& p) { p.format = KILN_FORMAT(KILN_LAYOUT_V210, 8); }),
              FailsWith(KILN_ERROR_INVALID_ARGUMENT, "8 bits"));
}

TEST(Arguments, TheBufferMustHoldTheBudget) {
  Encoder encoder(Context(), PyrowaveStream(32, 16));
  const Image image = MakeImage(KILN_FORMAT_YUV420P, 32, 16);
  Buffer buffer(1000);
  EXPECT_THAT([&] { return encoder.Encode(image, buffer, {.budget = 1001}); },
              FailsWith(KILN_ERROR_BUFFER_TOO_SMALL, "1001"));
  buffer.resize(encoder.Describe().max_frame_size);
  EXPECT_FALSE(encoder.Encode(image, buffer, {.budget = SIZE_MAX}).empty());
}

}  // namespace
}  // namespace kiln::test
