// What the library finds in a movie that is cut off anywhere, and how it relabels coded frames.

#include "framekiln/prores.h"
#include "support/backends.hpp"
#include "support/coding.hpp"
#include "support/recordings.hpp"

namespace kiln::test {
namespace {

class Salvaging : public testing::Test {
 protected:
  Movie Salvage(std::span<const uint8_t> file, const Movie* good = nullptr) {
    return {context_,
            {.data = file.data(),
             .size = file.size(),
             .salvage = 1,
             .like = good != nullptr ? good->get() : nullptr}};
  }

  // A movie of this seed that has sound and a steady rate.
  static bool IsSteadyWithSound(const AnyMovie& made) {
    return !made.tracks.empty() && made.times.front().start == 0 &&
           std::ranges::all_of(made.times, [&](const kiln_frame_time& time) {
             return time.duration == made.times[0].duration;
           });
  }

  Context context_{{.threads = 1}};
};

TEST_F(Salvaging, AMovieThatIsCutAnywhereGivesEveryWholeFrameAndOnlyTrueSound) {
  int movies = 0;
  for (uint32_t seed = 0; seed < 30; ++seed) {
    const AnyMovie made(seed, 100, 20);
    if (!IsSteadyWithSound(made)) continue;
    ++movies;
    const Buffer file = made.Record().StateAfter(SIZE_MAX);
    const Movie good = OpenBytes(context_, file);
    const kiln_movie_packet first = good.Locate(0);
    for (size_t size = first.offset + first.size; size < file.size(); size += 211) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", cut at " << size);
      const Movie movie = Salvage(std::span(file).first(size), &good);
      const kiln_movie_info info = movie.Describe();
      uint64_t whole = 0;
      while (whole < 100 && good.Locate(whole).offset + good.Locate(whole).size <= size) ++whole;
      ASSERT_EQ(info.frame_count, whole);
      EXPECT_EQ(movie.Read(whole - 1), made.frames[whole - 1]);
      EXPECT_EQ(movie.Locate(whole - 1).time.start, made.times[whole - 1].start);
      EXPECT_EQ(info.salvage.assumed, KILN_ASSUMED_LIKE);
      for (uint32_t track = 0; track < info.sound_count; ++track) {
        // A cut in a gap leaves unknown where the second track starts, if the first has one more
        // sample.
        const auto certain =
            std::min<int64_t>(info.sound[track].end, 20 * (static_cast<int64_t>(whole) - 31));
        Buffer samples(std::max<int64_t>(certain, 0) * SampleBytes(made.tracks[track]));
        movie.ReadSound(track, 0, std::span(samples));
        EXPECT_TRUE(
            std::ranges::equal(samples, std::span(made.sound[track]).first(samples.size())));
        EXPECT_GE(info.sound[track].end, 20 * (static_cast<int64_t>(whole) - 32));
      }
    }
  }
  EXPECT_GE(movies, 3);
}

TEST_F(Salvaging, ARecordingThatIsKilledAtAnyMomentLosesNoFrameThatItTook) {
  for (const uint32_t seed : {0, 1, 3, 7}) {
    const AnyMovie made(seed, 70, 20);
    const WriteLog log = made.Record();
    for (size_t frame = 0; frame < made.frames.size(); ++frame) {
      const Buffer file = log.StateAfter(log.writes_by_frame[frame], 13);
      const Movie movie = Salvage(file);
      ASSERT_EQ(movie.frame_count(), frame + 1) << "seed " << seed;
      EXPECT_EQ(movie.Read(frame), made.frames[frame]);
    }
  }
}

TEST_F(Salvaging, WhatCannotBeSavedIsRefused) {
  const Buffer zeros(100'000);
  EXPECT_THAT([&] { Salvage(zeros); }, FailsWith(KILN_ERROR_CORRUPT, "no whole frame"));
  const Buffer pwv1 = AnyMovie(3, 2, 1).Record().StateAfter(SIZE_MAX);
  const Movie other = OpenBytes(context_, pwv1);
  EXPECT_THAT([&] { Salvage(zeros, &other); },
              FailsWith(KILN_ERROR_INVALID_ARGUMENT, "not ProRes in QuickTime"));
}

TEST(Relabelling, OnlyTheLabelsOfAFrameChange) {
  const Context context({.threads = 1});
  const Image image = MakeImage(KILN_FORMAT_YUV420P, 32, 16, Content::kScene, 1);
  for (const kiln_codec codec : {KILN_CODEC_PRORES, KILN_CODEC_PYROWAVE}) {
    const kiln_stream_info stream =
        Fit({.codec = codec, .color = {.primaries = 1, .transfer = 1, .matrix = 1}}, image);
    const Buffer original = Encode(context, stream, image);
    Buffer frame = original;
    Relabel({.codec = codec,
             .color = {.transfer = KILN_TRANSFER_PQ},
             .rate_numerator = 50,
             .rate_denominator = 1},
            frame);
    const kiln_stream_info found = Probe(codec, frame);
    EXPECT_THAT(found.color, testing::FieldsAre(1, KILN_TRANSFER_PQ, 1, testing::_, testing::_));
    EXPECT_EQ(found.rate_numerator, codec == KILN_CODEC_PRORES ? 50 : 0);
    EXPECT_TRUE(std::ranges::equal(std::span(frame).subspan(24), std::span(original).subspan(24)));

    frame = original;
    EXPECT_THAT([&] { Relabel({.codec = codec, .color = {.matrix = 7}}, frame); },
                FailsWith(KILN_ERROR_UNSUPPORTED, "matrix 7"));
    EXPECT_THAT([&] { Relabel({.codec = codec}, std::span(frame).first(7)); },
                FailsWith(KILN_ERROR_CORRUPT, ""));
    EXPECT_EQ(frame, original);
  }
}

TEST(ProfileGuess, GoesByTheMatricesOrElseByTheSize) {
  const Context context({.threads = 1});
  const Image image = MakeImage(KILN_FORMAT_YUV444P, 256, 128, Content::kNoise, 1);
  for (int number = KILN_PROFILE_PROXY; number <= KILN_PROFILE_4444_XQ; ++number) {
    const kiln_stream_info stream =
        Fit({.codec = KILN_CODEC_PRORES, .profile = static_cast<kiln_profile>(number)}, image);
    for (const uint32_t is_flat : {0, 1}) {
      const Buffer frame = Encode(context, stream, image, 0, {.flat_weights = is_flat});
      EXPECT_EQ(kiln_prores_guess_profile(frame.data(), frame.size()), number) << is_flat;
    }
  }
  EXPECT_EQ(kiln_prores_guess_profile(nullptr, 0), KILN_PROFILE_UNKNOWN);
}

}  // namespace
}  // namespace kiln::test
