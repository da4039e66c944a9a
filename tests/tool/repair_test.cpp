// Recordings that have lost their index or their end. FFmpeg compares what is saved with the whole.

#include "tool/footage_shell.hpp"

namespace kiln::test {
namespace {

using model::Words;
using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

// How a camera lays out its file. It writes the sound of some frames, and then those frames.
struct Camera {
  size_t frames_a_chunk;
  size_t sound_alignment;
  size_t frame_alignment;
  bool writes_sound_last = false;
};

class Repairing : public FootageTest {
 protected:
  // The pictures and the sound differ with the seed, as do the sizes of the frames.
  static void Record(const std::string& path, double seconds, int seed,
                     const std::string& rate = "25",
                     const std::string& sound = "-map 1 -ac 2 -c:a pcm_s24le") {
    Ffmpeg(Pictures(rate, seconds) + Noise(48000, seconds, seed) +
           Noise(48000, seconds, seed + 10) + "-vf noise=alls=" + std::to_string(4 * seed) +
           ":allf=t -map 0 " + sound + " -c:v prores_ks -profile:v standard -q:v 8 -timecode 0" +
           std::to_string(seed) + ":00:00:00 " + path);
  }

  static std::string TextOf(const std::string& path) {
    const Buffer bytes = ReadFile(path);
    return {bytes.begin(), bytes.end()};
  }
  static void WriteText(const std::string& path, const std::string& text) {
    WriteFile(path, Buffer(text.begin(), text.end()));
  }

  // As a recorder that is stopped leaves it: with no index, and no size for its data.
  static void Stop(const std::string& from, const std::string& to, double share) {
    std::string file = TextOf(from);
    file.replace(file.find("mdat") - 4, 4, Words({0}));
    file.resize(static_cast<size_t>(share * static_cast<double>(file.rfind("moov") - 4)));
    WriteText(to, file);
  }

  static void DropIndex(const std::string& from, const std::string& to) {
    ChangeAtoms(from, to, [](model::Atom& root) { root.children.pop_back(); });
  }

  // Lays out one of FFmpeg's movies anew, whose tracks are 29.97 Hz video, two of 24-bit mono, and
  // timecode. Padding is not zero, since a camera may leave anything there.
  static void LayOut(const std::string& path, const Camera& camera) {
    const Buffer frames = FramesOf(path);
    const Buffer sound[] = {SoundOf(path, 0), SoundOf(path, 1)};
    ChangeAtoms(path, path, [&](model::Atom& root) {
      constexpr size_t kDataOffset = 36;
      std::string& data = root.First("mdat").body;
      data.resize(4);  // The timecode.
      std::vector<std::pair<uint64_t, uint64_t>> chunks[3];
      const auto add = [&](int track, std::span<const uint8_t> bytes, size_t samples,
                           size_t alignment) {
        data.append((alignment - (kDataOffset + data.size()) % alignment) % alignment, '\x55');
        chunks[track].emplace_back(kDataOffset + data.size(), samples);
        data.append(bytes.begin(), bytes.end());
      };
      const auto add_sound = [&](size_t first_frame) {
        const auto start_of = [&](size_t frame) {
          return std::min((frame * 8008 + 2) / 5, sound[0].size() / 3);
        };
        const size_t count = start_of(first_frame + camera.frames_a_chunk) - start_of(first_frame);
        for (const int track : {0, 1})
          add(1 + track, std::span(sound[track]).subspan(3 * start_of(first_frame), 3 * count),
              count, camera.sound_alignment);
      };
      const model::Atom& sizes = root.First("stsz");
      for (size_t frame = 0, offset = 0; frame < sizes.Field(8);
           offset += sizes.Field(12 + 4 * frame++)) {
        const size_t within = frame % camera.frames_a_chunk;
        if (!camera.writes_sound_last && within == 0) add_sound(frame);
        add(0, std::span(frames).subspan(offset, sizes.Field(12 + 4 * frame)), 1,
            camera.frame_alignment);
        if (camera.writes_sound_last && within + 1 == camera.frames_a_chunk)
          add_sound(frame - within);
      }
      for (const int track : {0, 1, 2}) SetChunks(*root.All("trak")[track], chunks[track]);
    });
  }

  static void SetChunks(model::Atom& track,
                        const std::vector<std::pair<uint64_t, uint64_t>>& chunks) {
    track.First("stsc").body = track.First("stco").body = Words({0, chunks.size()});
    for (uint64_t number = 1; const auto& [offset, samples] : chunks) {
      track.First("stsc").body += Words({number++, samples, 1});
      track.First("stco").body += Words({offset});
    }
  }

  static bool StartsWith(const Buffer& whole, const Buffer& part) {
    return part.size() <= whole.size() &&
           std::ranges::equal(part, std::span(whole).first(part.size()));
  }

  // Every frame that is whole in the broken file is saved, and the sound that is saved is exact and
  // lacks no more than this of their time.
  static void ExpectStartOf(const std::string& whole, const std::string& broken, int tracks,
                            double seconds_short) {
    const std::string count =
        "ffprobe -v error -select_streams v -show_entries packet=pos,size -of csv=p=0 " + whole +
        " | awk -F, -v end=$(stat -c %s " + broken + ") '$1 + $2 <= end' | wc -l";
    EXPECT_EQ(FrameCount("saved.mov"), std::stoi(Must(count)));
    EXPECT_TRUE(StartsWith(FramesOf(whole), FramesOf("saved.mov")));
    const double seconds = std::stod(Probe("saved.mov", "stream=duration"));
    for (int track = 0; track < tracks; ++track) {
      EXPECT_TRUE(StartsWith(SoundOf(whole, track), SoundOf("saved.mov", track))) << track;
      EXPECT_GE(std::stod(Probe("saved.mov", "stream=duration", "a:" + std::to_string(track))),
                seconds - seconds_short);
    }
    const std::string labels = "stream=codec_tag_string,r_frame_rate:stream_tags=timecode";
    EXPECT_EQ(Probe("saved.mov", labels), Probe(whole, labels));
  }
};

TEST_F(Repairing, WithoutAGoodClipTheFramesAreSavedAndTheAssumptionsNamed) {
  Record("whole.mov", 2, 1, "24");
  DropIndex("whole.mov", "broken.mov");
  const Buffer before = ReadFile("broken.mov");
  EXPECT_THAT(Must("framekiln repair broken.mov -o saved.mov"),
              AllOf(HasSubstr("recovered 48 frames"), HasSubstr("576000 bytes between the frames"),
                    HasSubstr("give --like"), HasSubstr("assumed the profile")));
  EXPECT_TRUE(FramesOf("saved.mov") == FramesOf("whole.mov"));
  EXPECT_THAT(
      Must("framekiln repair broken.mov -fo saved.mov --frame-rate 23.976 --timecode 02:00:00:00"),
      Not(HasSubstr("frames a second")));
  EXPECT_EQ(Probe("saved.mov", "stream=codec_tag_string,r_frame_rate:stream_tags=timecode"),
            "apcn 24000/1001 02:00:00:00");

  // No code in a frame's header stands for this rate.
  Record("odd.mov", 1, 1, "12");
  EXPECT_THAT(Must("head -c -100 odd.mov > cut.mov && framekiln repair cut.mov -fo saved.mov"),
              HasSubstr("assumed 25 frames a second"));
  EXPECT_THAT(Sh("framekiln repair broken.mov -fo broken.mov"), Exits(1, "is the input"));
  EXPECT_THAT(Sh("framekiln repair broken.mov --like whole.mov -fo whole.mov"), Exits(1, "input"));
  EXPECT_TRUE(ReadFile("broken.mov") == before);
}

TEST_F(Repairing, FfmpegsSoundAndTimecodeAreSavedWithAGoodClip) {
  const std::pair<const char*, int> cases[] = {
      {"-map 1 -ac 2 -c:a pcm_s24le", 1},
      {"-map 1 -c:a pcm_s16be", 1},
      {"-map 1 -map 2 -c:a pcm_s24le", 2},
      {"-map 1 -map 2 -ac:a:0 6 -c:a:0 pcm_s16le -c:a:1 pcm_f32le", 2}};
  for (const auto& [sound, tracks] : cases) {
    SCOPED_TRACE(sound);
    Record("good.mov", 1, 1, "30000/1001", sound);
    Record("whole.mov", 5, 2, "30000/1001", sound);
    DropIndex("whole.mov", "broken.mov");
    EXPECT_THAT(Must("framekiln repair broken.mov --like good.mov -fo saved.mov"),
                AllOf(HasSubstr("recorded like good.mov"),
                      HasSubstr("from the timecode 02:00:00:00"), Not(HasSubstr("left out"))));
    ExpectStartOf("whole.mov", "broken.mov", tracks, 0.01);
    EXPECT_TRUE(SoundOf("saved.mov", tracks - 1) == SoundOf("whole.mov", tracks - 1));
    for (const double share : {0.43, 0.77}) {
      Stop("whole.mov", "broken.mov", share);
      Must("framekiln repair broken.mov --like good.mov -fo saved.mov");
      ExpectStartOf("whole.mov", "broken.mov", tracks, 0.05);
    }
  }
}

TEST_F(Repairing, TracksWhosePacketsDoNotLineUpAreNeverMixed) {
  const std::string sound = "-map 1 -map 2 -filter:a:1 asetnsamples=1365 -c:a pcm_s24le";
  Record("good.mov", 2, 1, "24000/1001", sound);
  Record("whole.mov", 20, 2, "24000/1001", sound);
  Stop("whole.mov", "broken.mov", 0.9);
  EXPECT_THAT(Must("framekiln repair broken.mov --like good.mov -o saved.mov"),
              Not(HasSubstr("left out")));
  ExpectStartOf("whole.mov", "broken.mov", 2, 0.05);

  // A resampler's packets vary in length, so they are known only as far as the good clip goes.
  const std::string resampled = "-map 1 -map 2 -ar:a:1 44100 -c:a pcm_s24le";
  Record("good.mov", 3, 1, "24000/1001", resampled);
  Record("whole.mov", 6, 2, "24000/1001", resampled);
  Stop("whole.mov", "broken.mov", 0.9);
  EXPECT_THAT(Must("framekiln repair broken.mov --like good.mov -fo saved.mov"),
              HasSubstr("left out"));
  ExpectStartOf("whole.mov", "broken.mov", 2, 2.6);
}

TEST_F(Repairing, ACamerasSoundIsSavedWhateverItsChunksAndPadding) {
  const std::string sound = "-map 1 -map 2 -c:a pcm_s24le";
  Record("good-source.mov", 2.002, 1, "30000/1001", sound);
  Record("whole-source.mov", 5.005, 2, "30000/1001", sound);
  for (const Camera& camera : {Camera{15, 1, 1},
                               {15, 4096, 4096},
                               {1, 512, 512},
                               {1, 1, 1, true},
                               {30, 1, 4096, true},
                               {2, 1024, 1}}) {
    SCOPED_TRACE(testing::Message() << camera.frames_a_chunk << " " << camera.sound_alignment << " "
                                    << camera.frame_alignment);
    Must("cp good-source.mov good.mov && cp whole-source.mov whole.mov");
    LayOut("good.mov", camera);
    LayOut("whole.mov", camera);
    ASSERT_TRUE(SoundOf("whole.mov", 1) == SoundOf("whole-source.mov", 1));
    for (const double share : {0.52, 0.81, 1.0}) {
      SCOPED_TRACE(share);
      Stop("whole.mov", "broken.mov", share);
      EXPECT_THAT(Must("framekiln repair broken.mov --like good.mov -fo saved.mov"),
                  Not(HasSubstr("left out")));
      ExpectStartOf(
          "whole.mov", "broken.mov", 2,
          camera.writes_sound_last ? 0.034 * static_cast<double>(camera.frames_a_chunk) : 0.001);
    }
  }
}

TEST_F(Repairing, OurOwnMoviesAreSavedThoughTheyWereFinishedAndThenCut) {
  const std::string sound = "-map 1 -map 2 -ar 44100 -c:a pcm_s16le";
  Record("a.mov", 2, 1, "30000/1001", sound);
  Record("b.mov", 24, 2, "30000/1001", sound);
  Must("framekiln encode a.mov -o good.mov && framekiln encode b.mov -o whole.mov");
  for (const std::string kept : {"-300", "$(($(stat -c %s whole.mov) * 9 / 10))"}) {
    EXPECT_THAT(
        Must(
            "head -c " + kept +
            " whole.mov > broken.mov && framekiln repair broken.mov --like good.mov -fo saved.mov"),
        Not(HasSubstr("left out")));
    ExpectStartOf("whole.mov", "broken.mov", 2, kept == "-300" ? 0.034 : 0.55);
  }
}

TEST_F(Repairing, AKilledRecordingGetsBackTheFramesThatItsIndexLacks) {
  Ffmpeg(Pictures() + "-frames:v 20 in.y4m");
  Must("framekiln encode in.y4m -o whole.mov && mkfifo pipe");
  // The recording is killed once it has all 20 frames, of which its index lists 14.
  Must(
      "framekiln encode pipe --threads 1 -o take.mov & exec 3> pipe; cat in.y4m >&3; "
      "for i in {1..3000}; do [ \"$(grep -aso icpf take.mov | wc -l)\" = 20 ] && break; sleep 0.1; "
      "done; kill -9 $!; wait $! || true");
  ASSERT_EQ(FrameCount("take.mov"), 14);
  EXPECT_THAT(Must("framekiln repair take.mov -o saved.mov"),
              AllOf(HasSubstr("found 6 frames after the last that the index lists"),
                    Not(HasSubstr("assumed"))));
  EXPECT_TRUE(FramesOf("saved.mov") == FramesOf("whole.mov"));
  EXPECT_EQ(Probe("saved.mov", "packet=pts_time"), Probe("whole.mov", "packet=pts_time"));
}

TEST_F(Repairing, AFileThatKeptItsIndexNeedsNoGoodClip) {
  Record("whole.mov", 4, 1, "25", "-map 1 -c:a pcm_s24le -movflags faststart");
  Must("head -c $(($(stat -c %s whole.mov) * 6 / 10)) whole.mov > broken.mov");
  EXPECT_THAT(Must("framekiln repair broken.mov -o saved.mov"),
              AllOf(HasSubstr("of the 100 that it had"), Not(HasSubstr("assumed"))));
  ExpectStartOf("whole.mov", "broken.mov", 1, 0.05);
  EXPECT_THAT(Must("framekiln repair whole.mov -fo saved.mov"),
              HasSubstr("has its index and all its frames"));
  ExpectStartOf("whole.mov", "whole.mov", 1, 0.001);

  for (const std::string kind : {"mkv", "mxf"}) {
    Ffmpeg("-i whole.mov -c copy -r 25 whole." + kind);
    Must("head -c $(($(stat -c %s whole." + kind + ") / 2)) whole." + kind + " > broken." + kind);
    EXPECT_THAT(Sh("framekiln verify broken." + kind), Exits(1, "framekiln repair"));
    EXPECT_THAT(Must("framekiln repair broken." + kind + " -fo saved.mov"),
                HasSubstr("the file is cut off in frame"));
    EXPECT_GT(FrameCount("saved.mov"), 40);
    EXPECT_TRUE(StartsWith(FramesOf("whole.mov"), FramesOf("saved.mov")));
    EXPECT_TRUE(StartsWith(SoundOf("whole.mov"), SoundOf("saved.mov")));
  }
  MakeVideo("in.y4m");
  Must("framekiln encode in.y4m -o whole.pwv1 && head -c -9 whole.pwv1 > broken.pwv1");
  EXPECT_THAT(Sh("framekiln info broken.pwv1"), Exits(1, "framekiln repair"));
  Must("framekiln repair broken.pwv1 -o saved.pwv1 && framekiln verify saved.pwv1");
  EXPECT_EQ(Info("saved.pwv1")["frames"], 4);
  EXPECT_TRUE(StartsWith(ReadFile("whole.pwv1"), ReadFile("saved.pwv1")));
}

TEST_F(Repairing, SoundStaysInStepAfterAStretchThatIsDestroyed) {
  const std::string sound = "-map 1 -map 2 -c:a pcm_s24le";
  Record("good.mov", 2.002, 1, "30000/1001", sound);
  Record("whole.mov", 5.005, 2, "30000/1001", sound);
  for (const char* path : {"good.mov", "whole.mov"}) LayOut(path, {15, 1, 1});
  Stop("whole.mov", "broken.mov", 1);
  std::string file = TextOf("broken.mov");
  size_t at = 0;
  for (int frame = 0; frame <= 36; ++frame) {
    at = file.find("icpf", at + 1);
    if (frame >= 32) file.replace(at, 4, "lost");
  }
  WriteText("broken.mov", file);
  EXPECT_THAT(Must("framekiln repair broken.mov --like good.mov -o saved.mov"),
              AllOf(HasSubstr("first before frame 32"), HasSubstr("recovered 145 frames")));
  // The last 90 frames have the sound that they had.
  const Buffer saved = SoundOf("saved.mov", 1);
  const Buffer whole = SoundOf("whole.mov", 1);
  ASSERT_EQ(saved.size(), 3 * 145 * 8008 / 5);
  constexpr size_t kTail = 3 * 90 * 8008 / 5;
  EXPECT_TRUE(std::ranges::equal(std::span(saved).last(kTail), std::span(whole).last(kTail)));
}

TEST_F(Repairing, AFileWhoseStartAndIndexAreBlankedKeepsItsLaterSoundInStep) {
  const std::string sound = "-map 1 -map 2 -c:a pcm_s24le";
  Record("good.mov", 2.002, 1, "30000/1001", sound);
  Record("whole.mov", 3.003, 2, "30000/1001", sound);
  for (const char* path : {"good.mov", "whole.mov"}) LayOut(path, {15, 1, 1});
  std::string file = TextOf("whole.mov");
  std::fill(file.begin() + static_cast<ptrdiff_t>(file.rfind("moov") + 4), file.end(), 0);
  size_t at = 0;
  for (int frame = 0; frame < 5; ++frame) at = file.find("icpf", at + 1);
  std::fill(file.begin() + 40, file.begin() + static_cast<ptrdiff_t>(at + 4), 1);
  WriteText("broken.mov", file);
  EXPECT_THAT(Must("framekiln repair broken.mov --like good.mov -o saved.mov"),
              AllOf(HasSubstr("first before frame 0"), HasSubstr("recovered 85 frames")));
  // The first chunk is lost, so ten frames are silent.
  Buffer expected = SoundOf("whole.mov");
  expected.erase(expected.begin(), expected.begin() + 3 * 8008);
  std::fill_n(expected.begin(), 3 * 2 * 8008, 0);
  EXPECT_TRUE(SoundOf("saved.mov") == expected);
}

TEST_F(Repairing, AClipOfOtherSettingsIsRefusedAndOtherCommandsPointHere) {
  Record("whole.mov", 3, 1);
  Stop("whole.mov", "broken.mov", 0.9);
  for (const std::string command :
       {"info", "verify", "decode --format null", "copy -o saved.mov", "encode -o saved.mov"})
    EXPECT_THAT(Sh("framekiln " + command + " broken.mov"), Exits(1, "framekiln repair"))
        << command;

  const std::pair<const char*, const char*> cases[] = {
      {"-map 1 -ac 2 -c:a pcm_s24le -s 64x64",
       "the frames are 96x64, but the good clip's are 64x64"},
      {"-map 1 -c:a pcm_s24le", "not sound as the good clip has it"},
      {"-map 1 -ac 2 -c:a pcm_s16le", "not sound as the good clip has it"}};
  for (const auto& [options, message] : cases) {
    Record("other.mov", 2, 2, "25", options);
    EXPECT_THAT(Sh("framekiln repair broken.mov --like other.mov -o saved.mov"), Exits(1, message));
  }
  MakeVideo("other.mp4");
  EXPECT_THAT(Sh("framekiln repair broken.mov --like other.mp4 -o saved.mov"),
              Exits(1, "other.mp4: is not a QuickTime file of ProRes"));
  EXPECT_THAT(Sh("framekiln repair broken.mov --like broken.mov -o saved.mov"),
              Exits(1, "no index"));
  EXPECT_THAT(Sh("head -c 2000 other.mp4 > cut.mp4; framekiln repair cut.mp4 -o saved.mov"),
              Exits(1, "no whole frame of ProRes"));
  EXPECT_THAT(Sh("framekiln repair <(cat broken.mov) -o saved.mov"), Exits(1, "needs a file"));
  EXPECT_THAT(Files(), Not(Contains("saved.mov")));
}

}  // namespace
}  // namespace kiln::test
