// Reading movies from slow sources, from many threads, with edits, and with indexes that lie.

#include <future>
#include <numeric>
#include <set>

#include "model/atoms.hpp"
#include "support/backends.hpp"
#include "support/coding.hpp"
#include "support/recordings.hpp"

namespace kiln::test {
namespace {

using model::Atom;
using model::Words;
using testing::ElementsAre;

// As a browser has a file: only the blocks that it has fetched.
struct FetchedFile {
  static constexpr size_t kBlock = 512;

  static kiln_status Read(void* opaque, uint64_t offset, void* buffer, size_t size, size_t* count) {
    FetchedFile& file = *static_cast<FetchedFile*>(opaque);
    *count =
        std::min<size_t>(size, file.bytes.size() - std::min<size_t>(offset, file.bytes.size()));
    const size_t before = file.fetched.size();
    for (size_t at = offset; at < offset + *count; at += kBlock - at % kBlock)
      file.fetched.insert(at / kBlock);
    if (file.fetched.size() != before) return KILN_ERROR_NOT_READY;
    if (*count != 0) std::copy_n(&file.bytes[offset], *count, static_cast<uint8_t*>(buffer));
    return KILN_OK;
  }

  Buffer bytes;
  std::set<size_t> fetched;
};

template <class Call>
auto OnceFetched(Call call) {
  for (;;) {
    try {
      return call();
    } catch (const Error& error) {
      if (error.status() != KILN_ERROR_NOT_READY) throw;
    }
  }
}

class MovieReading : public testing::Test {
 protected:
  // Ten frames at 25 a second, and a ramp of 100 samples for each. Its ticks are 100 a frame.
  MovieReading() {
    const kiln_sound_track track{.format = KILN_SOUND_S16, .sample_rate = 2500, .channels = 1};
    const kiln_timecode timecode{"01:00:00:00"};
    Recorder recorder(
        context_, kiln_stream_info{},
        {.timecode_count = 1, .timecodes = &timecode, .sound = &track, .sound_count = 1});
    std::vector<int16_t> ramp(1000);
    std::iota(ramp.begin(), ramp.end(), 1);
    recorder.WriteSound(0, std::span(ramp));
    Image image(KILN_FORMAT_YUV444P, 16, 16);
    for (int i = 0; i < 10; ++i) {
      image.SetCodes({{{16, 16, 100.0 + i}, {16, 16, 128}, {16, 16, 128}}});
      recorder.Encode(image);
    }
    root_ = Atom::Parse(recorder.Finish());
  }

  Movie Open() { return OpenBytes(context_, file_ = root_.Write()); }

  // Each frame's number in the recording, and its timecode.
  static std::vector<std::string> Shown(const Movie& movie) {
    std::vector<std::string> shown;
    Image image(KILN_FORMAT_YUV444P, 16, 16);
    for (uint64_t i = 0; i < movie.frame_count(); ++i) {
      movie.Decode(i, image);
      shown.push_back(std::to_string(static_cast<int>(image.Get(0).values[0]) - 100) + " " +
                      TimecodeAt(movie.Describe(), movie.Locate(i).time.start).substr(9));
    }
    return shown;
  }

  Context context_{{.threads = 2}};
  Atom root_;
  Buffer file_;
};

TEST_F(MovieReading, EditsChooseFramesSamplesAndTimecodes) {
  for (Atom* track : root_.All("trak")) track->SetEdits({{100, -1}, {200, 700}, {200, 100}});
  const Movie movie = Open();
  EXPECT_THAT(Shown(movie), ElementsAre("7 07", "8 08", "1 01", "2 02"));
  EXPECT_EQ(movie.Locate(0).time.start, 100);
  std::vector<int16_t> samples(502);
  movie.ReadSound(0, 0, std::span(samples));
  EXPECT_THAT((std::array{samples[99], samples[100], samples[299], samples[300], samples[499],
                          samples[500]}),
              ElementsAre(0, 701, 900, 101, 300, 0));
}

TEST_F(MovieReading, AFrameThatAnEditCutsIntoIsLeftOutAndTheRestKeepTheirTimecodes) {
  for (Atom* track : root_.All("trak")) track->SetEdits({{230, 570}});
  const Movie movie = Open();
  EXPECT_THAT(Shown(movie), ElementsAre("6 06", "7 07"));
  EXPECT_EQ(movie.Locate(0).time.start, 0);
}

TEST_F(MovieReading, ATableThatClaimsTooMuchIsRefused) {
  for (const auto& [type, count_at] :
       {std::pair{"stsz", 8}, {"stco", 4}, {"stts", 4}, {"stsc", 4}, {"elst", 4}}) {
    const Atom whole = root_;
    root_.First(type).body.replace(count_at, 4, Words({0x7FFFFFFF}));
    EXPECT_THAT([&] { Open(); },
                FailsWith(KILN_ERROR_CORRUPT, std::string(type) + " claims 2147483647 entries"));
    root_ = whole;
  }
}

TEST_F(MovieReading, AReferenceToAnotherFileIsNotFollowed) {
  const std::string elsewhere = Words({0, 1, 22}) + "url " + Words({0}) + "other.mov" + '\0';
  root_.All("dref")[1]->body = elsewhere;
  EXPECT_EQ(Open().Describe().sound[0].format, KILN_SOUND_UNREADABLE);
  root_.All("dref")[0]->body = elsewhere;
  EXPECT_THAT([&] { Open(); }, FailsWith(KILN_ERROR_UNSUPPORTED, "in another file"));
}

TEST_F(MovieReading, ProresIsFoundBehindAnotherVideoTrack) {
  Atom other = root_.First("trak");
  other.First("stsd").body.replace(12, 4, "avc1");
  Atom& moov = root_.First("moov");
  moov.children.insert(moov.children.begin() + 1, other);
  const kiln_movie_info info = Open().Describe();
  EXPECT_THAT(std::tuple(info.frame_count, info.video_track_count, info.unread),
              testing::FieldsAre(10, 2, KILN_UNREAD_VIDEO));
  EXPECT_THAT(
      [&] { Movie(context_, {.video_track = 1, .data = file_.data(), .size = file_.size()}); },
      FailsWith(KILN_ERROR_UNSUPPORTED, "codec avc1"));
}

TEST_F(MovieReading, TheContainersColourAndAlphaModeReachThePicture) {
  Image image(KILN_FORMAT_RGBA, 16, 16);
  image.SetCodes({{{16, 16, 128}, {16, 16, 64}, {16, 16, 0}}});
  image.Set(3, {16, 16, 128});
  image.color = {};
  Recorder recorder(context_, kiln_stream_info{}, {.alpha_mode = KILN_ALPHA_PREMULTIPLIED});
  recorder.Encode(image);
  root_ = Atom::Parse(recorder.Finish());
  root_.First("trak").Extend({"colr", std::string("nclc\0\11\0\20\0\2", 10)});
  Open().Decode(0, image);
  EXPECT_TRUE(Matches(image, {{{16, 16, 255}, {16, 16, 128}, {16, 16, 0}}}, 1));
  EXPECT_THAT(std::tuple(image.color.primaries, image.color.transfer, image.color.matrix),
              testing::FieldsAre(9, 16, 1));
}

TEST_F(MovieReading, ARateThatItsTicksRoundIsFoundAgain) {
  // 23.976 at 600 ticks a second has one frame in 40 of 26 ticks.
  const AnyMovie made(0, 1, 1);
  kiln_stream_info stream = made.stream;
  std::tie(stream.rate_numerator, stream.rate_denominator) = std::pair(24000, 1001);
  Recorder recorder(context_, stream, {.ticks_per_second = 600});
  for (int i = 0; i < 200; ++i) recorder.Write(made.frames[0]);
  root_ = Atom::Parse(recorder.Finish());
  EXPECT_EQ(Open().Describe().stream->rate_denominator, 1001);
}

TEST_F(MovieReading, ManyThreadsDecodeAtOnce) {
  const Movie movie = Open();
  std::vector<std::future<std::vector<std::string>>> threads(4);
  for (auto& thread : threads) thread = std::async(std::launch::async, Shown, std::cref(movie));
  for (auto& thread : threads)
    EXPECT_THAT(thread.get(), testing::AllOf(testing::SizeIs(10), testing::Contains("9 09")));
}

TEST_F(MovieReading, ASourceMayFetchItsBytesBetweenCalls) {
  // Finished and killed QuickTime, PWV1, and bare frames.
  for (const uint32_t seed : {2, 5, 3, 7}) {
    const AnyMovie made(seed, 400, 20);
    const WriteLog log = made.Record();
    FetchedFile file{log.StateAfter(seed == 5 ? log.writes_by_frame[350] : SIZE_MAX)};
    const Movie movie = OnceFetched([&] {
      return Movie(context_, {.read = FetchedFile::Read, .opaque = &file, .is_lazy = 1});
    });
    EXPECT_LT(file.fetched.size() * FetchedFile::kBlock, file.bytes.size() / 8) << seed;
    for (const size_t frame : {300, 7})
      EXPECT_EQ(OnceFetched([&] { return movie.Read(frame); }), made.frames[frame]) << seed;
    EXPECT_THAT([&] { OnceFetched([&] { return movie.Read(400); }); },
                FailsWith(KILN_ERROR_INVALID_ARGUMENT, "no frame 400"));
  }
}

TEST_F(MovieReading, EvenAnEmptyFrameMustLieInTheFile) {
  root_.First("stsz").body = Words({0, 0, 10}) + std::string(40, '\0');
  root_.First("stco").body.replace(8, 4, Words({1 << 30}));
  EXPECT_THAT([&] { return Open().Locate(0); }, FailsWith(KILN_ERROR_CORRUPT, "cut off"));
}

TEST_F(MovieReading, ACutFrameCountsAndFails) {
  for (const uint32_t seed : {3, 7}) {
    const AnyMovie made(seed, 3, 1);
    file_ = made.Record().StateAfter(SIZE_MAX);
    file_.pop_back();
    const Movie movie = OpenBytes(context_, file_);
    EXPECT_EQ(movie.frame_count(), 3);
    EXPECT_THAT([&] { return movie.Read(2); }, FailsWith(KILN_ERROR_CORRUPT, "into frame 2"));
  }
  root_.children.pop_back();
  EXPECT_THAT([&] { Open(); }, FailsWith(KILN_ERROR_CORRUPT, "no index"));
}

}  // namespace
}  // namespace kiln::test
