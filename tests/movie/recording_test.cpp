// What a recorder writes: whole, killed at any moment, on a full disk, and for a week.

#include <filesystem>
#include <map>

#include "model/atoms.hpp"
#include "support/backends.hpp"
#include "support/coding.hpp"
#include "support/files.hpp"
#include "support/recordings.hpp"

namespace kiln::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;

template <class T>
Buffer BytesOf(const T& value) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(&value);
  return {bytes, bytes + sizeof value};
}

class Recording : public testing::Test {
 protected:
  // Returns how many frames it has.
  static size_t ExpectAStartOf(const AnyMovie& made, const Movie& movie) {
    const kiln_movie_info info = movie.Describe();
    const bool is_quicktime = made.container == KILN_CONTAINER_QUICKTIME;
    for (size_t i = 0; i < info.frame_count; ++i) {
      EXPECT_EQ(movie.Read(i), made.frames.at(i)) << i;
      if (!is_quicktime) continue;
      const int64_t start = movie.Locate(i).time.start;
      EXPECT_EQ(start, made.times[i].start) << i;
      EXPECT_EQ(TimecodeAt(info, start), TimecodeAt(made.Labels(), start)) << i;
    }
    for (uint32_t i = 0; i < info.sound_count; ++i) {
      Buffer samples(info.sound[i].end * SampleBytes(info.sound[i]));
      movie.ReadSound(i, 0, std::span(samples));
      EXPECT_TRUE(samples.size() <= made.sound[i].size() &&
                  std::equal(samples.begin(), samples.end(), made.sound[i].begin()));
    }
    return info.frame_count;
  }

  static void ExpectLabelsOf(const AnyMovie& made, const kiln_movie_info& info) {
    const kiln_movie_info& plain = made.plain;
    const kiln_stream_info& stream = *info.stream;
    EXPECT_THAT(
        std::tuple(stream.profile, stream.field_order, stream.alpha_depth, stream.aspect_numerator),
        FieldsAre(made.stream.profile, made.stream.field_order, made.stream.alpha_depth,
                  made.stream.aspect_numerator));
    EXPECT_THAT(std::tuple(info.rotation, info.is_mirrored, info.alpha_mode, info.gamma),
                FieldsAre(plain.rotation, plain.is_mirrored, plain.alpha_mode, plain.gamma));
    EXPECT_EQ(BytesOf(info.clean_aperture), BytesOf(plain.clean_aperture));
    EXPECT_EQ(BytesOf(info.hdr), BytesOf(plain.hdr));
    EXPECT_TRUE(std::ranges::equal(std::span(info.icc_profile, info.icc_profile_size),
                                   std::span(plain.icc_profile, plain.icc_profile_size)));
    EXPECT_STREQ(info.log_curve, plain.log_curve);
    EXPECT_STREQ(info.title, plain.title);
    EXPECT_STREQ(info.language, plain.language);
    EXPECT_STREQ(info.reel, made.timecodes.empty() ? "" : plain.reel);
    ASSERT_EQ(info.tag_count, made.tags.size());
    for (size_t i = 0; i < made.tags.size(); ++i) {
      EXPECT_STREQ(info.tags[i].key, made.tags[i].key);
      EXPECT_STREQ(info.tags[i].value, made.tags[i].value);
    }
  }

  static void ExpectTracksOf(const AnyMovie& made, const kiln_movie_info& info) {
    ASSERT_EQ(info.sound_count, made.tracks.size());
    for (size_t i = 0; i < made.tracks.size(); ++i) {
      const kiln_sound_track& got = info.sound[i];
      const kiln_sound_track& track = made.tracks[i];
      EXPECT_THAT(std::tuple(got.format, got.sample_rate, got.channels, got.is_disabled,
                             got.end * SampleBytes(got)),
                  FieldsAre(track.format, track.sample_rate, track.channels, track.is_disabled,
                            made.sound[i].size()));
      EXPECT_THAT(got.speakers, testing::ElementsAreArray(track.speakers));
      EXPECT_STREQ(got.language, track.language);
      EXPECT_STREQ(got.title, track.title);
    }
  }

  Context context_{{.threads = 2}};
};

TEST_F(Recording, AnyMovieComesBackWhole) {
  for (uint32_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    const AnyMovie made(seed, 5 + seed % 70, 100);
    const Buffer file = made.Record().StateAfter(SIZE_MAX);
    const Movie movie = OpenBytes(context_, file);
    EXPECT_EQ(ExpectAStartOf(made, movie), made.frames.size());
    const kiln_movie_info info = movie.Describe();
    EXPECT_THAT(
        std::tuple(info.container, info.stream->rate_numerator, info.stream->rate_denominator),
        FieldsAre(made.container, made.stream.rate_numerator, made.stream.rate_denominator));
    if (made.container != KILN_CONTAINER_QUICKTIME) continue;
    EXPECT_EQ(info.duration, made.times.back().start + made.times.back().duration);
    ExpectLabelsOf(made, info);
    ExpectTracksOf(made, info);
  }
}

TEST_F(Recording, AFinishedMovieIsAnOrdinaryOneWithNoTraceOfFragments) {
  const AnyMovie made(2, 300, 100);
  const Buffer file = made.Record().StateAfter(SIZE_MAX);
  model::Atom root = model::Atom::Parse(file);
  EXPECT_THAT(root.Types(), ElementsAre("ftyp", "wide", "mdat", "moov"));
  EXPECT_EQ(root.First("trak").First("hdlr").body.substr(8, 4), "vide");
  EXPECT_THAT(root.All("co64"), IsEmpty());
  for (const char* type : {"moof", "mvex", "stsd"})
    EXPECT_EQ(root.First("mdat").body.find(type), std::string::npos) << type;
}

TEST_F(Recording, KilledAtAnyMomentItKeepsAllButItsLastHalfSecond) {
  for (const uint32_t seed : {0, 1, 2, 4, 5, 6}) {
    const AnyMovie made(seed, 150, 20);
    const WriteLog log = made.Record();
    const size_t half_second = made.stream.rate_numerator / made.stream.rate_denominator / 2 + 1;
    for (size_t writes = log.writes_by_frame.front(); writes <= log.count(); ++writes) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", after " << writes << " writes");
      const size_t given =
          std::ranges::upper_bound(log.writes_by_frame, writes) - log.writes_by_frame.begin();
      const Buffer file = log.StateAfter(writes, writes % 2 * 13);
      const Movie movie = OpenBytes(context_, file);
      ASSERT_GE(movie.frame_count() + half_second, given);
      if (writes % 16 == 0) ExpectAStartOf(made, movie);
    }
  }
}

TEST_F(Recording, OnAFullDiskItKeepsEveryFrameThatFitted) {
  const AnyMovie made(2, 90, 20);
  const size_t whole = made.Record().StateAfter(SIZE_MAX).size();
  for (size_t capacity = whole / 3; capacity < whole; capacity += 397) {
    SCOPED_TRACE(capacity);
    WriteLog log;
    log.capacity = capacity;
    const size_t taken = made.RecordTo(log);
    const Buffer file = log.StateAfter(SIZE_MAX);
    EXPECT_GE(ExpectAStartOf(made, OpenBytes(context_, file)), taken);
  }
}

// A file of which the large writes are left out, and read as zeros.
struct SparseFile {
  static kiln_status Write(void* opaque, uint64_t offset, const void* data, size_t size) {
    SparseFile& file = *static_cast<SparseFile*>(opaque);
    const auto* bytes = static_cast<const uint8_t*>(data);
    file.size = std::max(file.size, offset + size);
    if (file.is_keeping) file.parts[offset].assign(bytes, bytes + size);
    return KILN_OK;
  }

  static kiln_status Read(void* opaque, uint64_t offset, void* buffer, size_t size, size_t* count) {
    const SparseFile& file = *static_cast<SparseFile*>(opaque);
    auto* to = static_cast<uint8_t*>(buffer);
    std::fill_n(to, *count = size, 0);
    for (const auto& [start, bytes] : file.parts) {
      const uint64_t first = std::max(start, offset);
      const uint64_t end = std::min(start + bytes.size(), offset + size);
      if (first < end) std::copy_n(&bytes[first - start], end - first, to + (first - offset));
    }
    return KILN_OK;
  }

  bool is_keeping = true;
  uint64_t size = 0;
  std::map<uint64_t, Buffer> parts;
};

// Its sound has more samples than 32 bits count, and its timecode more ticks.
TEST_F(Recording, AWeekWithSoundAndTimecodeGoesPast4GiB) {
  constexpr int64_t kMinutes = 7 * 24 * 60;
  constexpr int64_t kMinute = 60 * 24024;
  const AnyMovie made(0, 1, 1);
  kiln_stream_info stream = made.stream;
  std::tie(stream.rate_numerator, stream.rate_denominator) = std::pair(24000, 1001);
  const kiln_sound_track track{.format = KILN_SOUND_S16, .sample_rate = 8000, .channels = 1};
  const kiln_timecode timecode{"01:00:00:00"};
  SparseFile file;
  Recorder recorder(
      context_, stream,
      {.timecode_count = 1, .timecodes = &timecode, .sound = &track, .sound_count = 1},
      {.write = SparseFile::Write, .opaque = &file});
  std::vector<int16_t> second(8000);
  for (int64_t minute = 0; minute < kMinutes; ++minute) {
    file.is_keeping = minute == 0 || minute == kMinutes - 1;
    recorder.Write(made.frames[0], kiln_frame_time{minute * kMinute, kMinute});
    for (int i = 0; i < 60; ++i) {
      second.back() = static_cast<int16_t>(i);
      recorder.WriteSound(0, std::span(second));
    }
  }
  recorder.Finish();
  EXPECT_GT(file.size, uint64_t{1} << 33);

  const Movie movie(context_, {.read = SparseFile::Read, .opaque = &file, .size = file.size});
  const kiln_movie_info info = movie.Describe();
  EXPECT_EQ(info.frame_count, kMinutes);
  EXPECT_EQ(movie.Read(kMinutes - 1), made.frames[0]);
  EXPECT_EQ(info.sound[0].end, kMinutes * 60 * 8000);
  std::array<int16_t, 3> last{};
  movie.ReadSound(0, info.sound[0].end - 2, std::span(last.data(), last.size()));
  EXPECT_THAT(last, ElementsAre(0, 59, 0));
  EXPECT_EQ(info.timecode_count, 1);
  EXPECT_EQ(TimecodeAt(info, (kMinutes - 1) * kMinute), "00:59:00:00");
}

TEST_F(Recording, PicturesGoToAPathAndComeBackInAFewLines) {
  const auto path = std::filesystem::temp_directory_path() / u8"framekiln é 東.mov";
  std::filesystem::remove(path);
  const Image image = MakeImage(KILN_FORMAT_RGBA, 64, 48);
  {
    Recorder recorder(context_, path, {.rate_numerator = 24, .rate_denominator = 1});
    recorder.Encode(image);
    recorder.Encode(image);
  }
  EXPECT_THAT([&] { Recorder(context_, path, {}); }, FailsWith(KILN_ERROR_IO, "cannot create"));
  {
    const Movie movie(context_, path);
    Image back(KILN_FORMAT_RGBA, 64, 48);
    movie.Decode(1, back);
    EXPECT_GT(Psnr(back.Get(1), image.Get(1), 8), 35);
    EXPECT_EQ(back.Get(3).values, image.Get(3).values);
    EXPECT_EQ(movie.Describe().stream->profile, KILN_PROFILE_4444);
  }
  std::filesystem::remove(path);
  EXPECT_THAT([&] { Movie(context_, path); }, FailsWith(KILN_ERROR_IO, "cannot open"));
}

TEST_F(Recording, WhatWouldBeLostOrWrongIsRefused) {
  const auto refused = [](const char* text) {
    return FailsWith(KILN_ERROR_INVALID_ARGUMENT, text);
  };
  Recorder recorder(context_, kiln_stream_info{});
  EXPECT_THAT([&] { recorder.Finish(); }, refused("at least one frame"));
  const Image image = MakeImage(KILN_FORMAT_YUV420P, 16, 16);
  recorder.Encode(image, kiln_frame_time{5, 1});
  EXPECT_THAT([&] { recorder.Encode(image, kiln_frame_time{5, 1}); },
              refused("after the last one"));
  EXPECT_THAT([&] { recorder.Encode(MakeImage(KILN_FORMAT_RGBA, 16, 16)); }, refused("has alpha"));
  EXPECT_THAT([&] { recorder.Encode(MakeImage(KILN_FORMAT_YUV420P, 32, 16)); }, refused("32x16"));
  EXPECT_THAT([&] { recorder.WriteSound(0, std::span(image.bytes())); }, refused("no sound track"));
  for (const char* label : {"1:00", "01:00:00:25", "01:00:00;00", "01:60:00:00"}) {
    kiln_timecode timecode{};
    std::string_view(label).copy(timecode.label, 15);
    EXPECT_THAT(
        [&] {
          Recorder(context_, kiln_stream_info{}, {.timecode_count = 1, .timecodes = &timecode});
        },
        refused("timecode"));
  }
}

TEST(Timecode, DropFrameCountingSkipsTwoLabelsInNineMinutesOfTen) {
  const auto stream = Sized<kiln_stream_info>({.rate_numerator = 30000, .rate_denominator = 1001});
  const kiln_timecode midnight{"00:00:00;00"};
  const kiln_movie_info info{
      .stream = &stream, .ticks_per_second = 30000, .timecode_count = 1, .timecodes = &midnight};
  for (const auto& [frame, label] : {std::pair{1799, "00:00:59;29"},
                                     {1800, "00:01:00;02"},
                                     {17981, "00:09:59;29"},
                                     {17982, "00:10:00;00"},
                                     {107892, "01:00:00;00"},
                                     {-1, "23:59:59;29"}})
    EXPECT_EQ(TimecodeAt(info, int64_t{1001} * frame), label);
}

}  // namespace
}  // namespace kiln::test
