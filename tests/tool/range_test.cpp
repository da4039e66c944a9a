// Ranges by number and by timecode, and timecode and sound that replace the input's.

#include "tool/footage_shell.hpp"

namespace kiln::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Range : public FootageTest {
 protected:
  static std::string TimecodeOf(const std::string& path) {
    return Probe(path, "stream_tags=timecode");
  }

  // The options give the frames from `start` to `end`, from a file and from a pipe.
  static void ExpectFrames(const std::string& input, const std::string& options, int start,
                           int end) {
    const std::string expected =
        Must("ffmpeg -v error -i " + input + " -vf trim=start_frame=" + std::to_string(start) +
             ":end_frame=" + std::to_string(end) + " -fps_mode passthrough -f rawvideo - | cksum");
    const std::string rest = " -qo - --format raw " + options + " | cksum";
    EXPECT_EQ(Must("framekiln decode " + input + rest), expected) << options;
    EXPECT_EQ(Must("framekiln decode <(cat " + input + ")" + rest), expected) << options;
  }
};

TEST_F(Range, TakesNumbersAndTimecodes) {
  Ffmpeg(Pictures("25", 3) + "-c:v libx264 -g 10 -metadata timecode=10:00:00:05 in.mkv");
  ExpectFrames("in.mkv", "--start 3 --end 9", 3, 9);
  ExpectFrames("in.mkv", "--start 70 --end 1000", 70, 75);
  ExpectFrames("in.mkv", "--start 10:00:01:10 --end 10:00:02:00", 30, 45);
  ExpectFrames("in.mkv", "--start 10:00:00:05 --end 10:00:03:05", 0, 75);
  ExpectFrames("in.mkv", "--start 10:00:01:10 --end 33", 30, 33);
  ExpectFrames("in.mkv", "--start 10:00:03:04 --frames 9", 74, 75);
  ExpectFrames("in.mkv", "--start 12 --end 10:00:00:18", 12, 13);
}

TEST_F(Range, CountsThroughDroppedLabelsMidnightAndLostFrames) {
  Ffmpeg(Pictures("30000/1001") + "-c:v ffv1 -metadata 'timecode=00:00:59;20' drop.mkv");
  ExpectFrames("drop.mkv", "--start '00:01:00;02' --end 00:01:00:05", 10, 13);
  EXPECT_THAT(Sh("framekiln decode drop.mkv --format null --start '00:01:00;01'"),
              Exits(1, "--start 00:01:00;01 does not exist"));

  Ffmpeg(Pictures() + "-c:v ffv1 -metadata timecode=23:59:59:20 night.mkv");
  ExpectFrames("night.mkv", "--start 23:59:59:23 --end 00:00:00:04", 3, 9);

  Ffmpeg(Pictures() + R"(-vf 'select=not(between(n\,5\,7))' -fps_mode passthrough -c:v ffv1 )" +
         "-metadata timecode=01:00:00:00 gap.mkv");
  ExpectFrames("gap.mkv", "--start 01:00:00:10 --end 01:00:00:12", 7, 9);
  ExpectFrames("gap.mkv", "--start 01:00:00:02 --end 01:00:00:07", 2, 5);

  Ffmpeg(Pictures() + "-c:v ffv1 plain.mkv");
  ExpectFrames("plain.mkv", "--start 00:00:00:20 --end 00:00:01:00", 20, 25);
}

TEST_F(Range, FollowsJumps) {
  Ffmpeg(Pictures() + "-c:v prores_aw -timecode 01:00:00:00 whole.mov");
  Edit("whole.mov", "in.mov", {{15, 20}, {2, 8}, {15, 25}});
  const auto cut = [](const std::string& options) {
    Must("framekiln encode in.mov -fo out.mov " + options);
    return TimecodeOf("out.mov") + " " + std::to_string(FrameCount("out.mov"));
  };
  EXPECT_EQ(cut("--start 01:00:00:17 --end 01:00:00:20"), "01:00:00:17 3");
  EXPECT_EQ(cut("--start 01:00:00:17 --end 01:00:00:04"), "01:00:00:17 5");
  EXPECT_EQ(cut("--start 01:00:00:06 --end 01:00:00:17"), "01:00:00:06 4");
  EXPECT_EQ(cut("--start 01:00:00:20"), "01:00:00:20 5");
  EXPECT_THAT(Sh("framekiln encode in.mov -o gap.mov --start 01:00:00:10"),
              Exits(1, "or in one of their jumps"));
}

TEST_F(Range, CutsSoundAndTimecodeToItsFrames) {
  Ffmpeg(Pictures("25", 2) + Noise(48000, 2) +
         "-c:v prores_aw -c:a pcm_s24le -timecode 01:00:00:00 in.mov");
  Must("framekiln encode in.mov -o out.mov --start 01:00:00:20 --end 01:00:01:05");
  EXPECT_EQ(TimecodeOf("out.mov"), "01:00:00:20");
  EXPECT_EQ(FrameCount("out.mov"), 10);
  EXPECT_TRUE(SoundOf("out.mov") == SoundOf("in.mov", 0, "-af atrim=0.8:1.2"));
}

TEST_F(Range, RefusesWhatIsOutsideTheClipBeforeAnyOutput) {
  Ffmpeg(Pictures() + "-timecode 01:00:00:00 in.mp4");
  const auto decode = [](const std::string& options) {
    return Sh("framekiln decode in.mp4 -o out/%d.png " + options);
  };
  for (const std::string place :
       {"--start 00:59:59:24", "--start 01:00:01:00", "--end 01:00:01:01", "--end 01:00:00:00"}) {
    EXPECT_THAT(decode(place),
                Exits(1, place + " is outside the frames from 01:00:00:00 to 01:00:00:24"));
  }
  EXPECT_THAT(decode("--start 9 --end 01:00:00:05"), Exits(1, "from 01:00:00:09 to"));
  EXPECT_THAT(decode("--start 01:00:00:25"), Exits(1, "does not exist in its counting, at 25"));
  EXPECT_THAT(decode("--start 5 --end 5"), Exits(2, "--end 5 is not after the start"));
  EXPECT_THAT(decode("--end 5 --frames 2"), Exits(2, "excludes"));
  EXPECT_THAT(decode("--end 01:61:00:00"), Exits(2, "01:61:00:00 is not"));
  EXPECT_THAT(Files(), ElementsAre("in.mp4"));
}

TEST_F(Range, SaysThatItDoesNotGoByTheNumbersOfImages) {
  Ffmpeg(Pictures("25", 0.4) + "-start_number 1001 shot.%04d.png");
  EXPECT_THAT(Sh("framekiln encode shot.%04d.png -o out.mov --start 1004"),
              Exits(1, "for shot.1004.png give --start 3"));
  EXPECT_THAT(Sh("framekiln encode shot.####.png -o out.mov --end 1006"),
              Exits(1, "for shot.1006.png give --end 5"));
  Must("framekiln encode shot.%04d.png -o out.mov --start 3 --end 50");
  EXPECT_EQ(FrameCount("out.mov"), 7);
}

TEST_F(Range, ANewTimecodeLabelsTheFirstFrameWritten) {
  Ffmpeg(Pictures("30000/1001") + "-timecode 01:00:00:00 -metadata:s:v reel_name=A001 in.mov");
  Must("framekiln encode in.mov -o a.mov --start 01:00:00:07 --timecode '09:59:59;28'");
  EXPECT_EQ(TimecodeOf("a.mov"), "09:59:59;28");
  EXPECT_EQ(Info("a.mov")["reel"], "A001");
  Must("framekiln encode in.mov -o b.mxf --timecode 10:00:00:00");
  EXPECT_EQ(Probe("b.mxf", "format_tags=timecode"), "10:00:00:00");
  for (const std::string label : {"01:00:00:30", "00:01:00;00"}) {
    EXPECT_THAT(Sh("framekiln encode in.mov -o c.mov --timecode '" + label + "'"),
                Exits(1, "--timecode " + label + " does not exist"));
  }
  EXPECT_THAT(Sh("framekiln encode in.mov -o c.mov --timecode 1:00"), Exits(2, "1:00 is not"));
}

TEST_F(Range, SoundFromAnotherFileKeepsInStepWithTheInput) {
  Ffmpeg("-itsoffset 0.2 " + Pictures() + Noise() + "-fps_mode passthrough -c:a flac in.mkv");
  Ffmpeg("-i in.mkv -fps_mode passthrough -c:v prores_aw -c:a pcm_s16le in.mov");
  Ffmpeg(Noise(48000, 1, 7) + "-ac 2 -c:a pcm_s24le 'file:mix: 1.wav'");
  for (const std::string input : {"in.mkv", "in.mov"}) {
    const std::string encode = "framekiln encode " + input + " -fo out.mov --sound 'mix: 1.wav'";
    EXPECT_THAT(Must(encode), Not(HasSubstr("does not keep")));
    EXPECT_EQ(Probe("out.mov", "stream=start_time"), "0.000000");
    EXPECT_EQ(Probe("out.mov", "stream=codec_name,channels", "a"), "pcm_s24le 2");
    EXPECT_TRUE(SoundOf("out.mov") == SoundOf("'file:mix: 1.wav'"));
    Must(encode + " --start 5 --end 15");
    EXPECT_TRUE(SoundOf("out.mov") == SoundOf("'file:mix: 1.wav'", 0, "-af atrim=0.2:0.6"));
  }
}

TEST_F(Range, SoundOfAnyKindEndsWithTheVideo) {
  Ffmpeg(Pictures() + "%03d.png");
  for (const std::string sound : {"a.flac", "a.mp3", "a.m4a"}) {
    Ffmpeg(Noise(44100, 2) + sound);
    EXPECT_THAT(Must("framekiln encode %03d.png -fo out.mov --sound " + sound),
                HasSubstr("sound from after the last frame"));
    EXPECT_TRUE(SoundOf("out.mov") == SoundOf(sound, 0, "-af asetpts=N/SR/TB,atrim=0:1")) << sound;
  }
  Ffmpeg(Pictures() + Noise(48000, 0.5, 2) + Noise(48000, 1, 3) +
         "-map 0 -map 1 -map 2 -c:a pcm_s16le -metadata:s:a:1 language=fra two.mov");
  Must("framekiln encode %03d.png -o two.mkv --sound two.mov");
  EXPECT_EQ(Probe("two.mkv", "stream_tags=language", "a:1"), "fra");
  for (const int track : {0, 1})
    EXPECT_TRUE(SoundOf("two.mkv", track) == SoundOf("two.mov", track));
}

TEST_F(Range, SoundCanBeLeftOutAndItsFileIsChecked) {
  Ffmpeg(Pictures() + Noise() + "in.mp4");
  EXPECT_THAT(Must("framekiln encode in.mp4 -o mute.mov --sound none --frame-rate 24"),
              Not(HasSubstr("does not keep")));
  EXPECT_EQ(Probe("mute.mov", "stream=index", "a"), "");

  Must("echo words > notes.txt && cp in.mp4 mix.mov");
  const std::string encode = "framekiln encode in.mp4 -o out.mov --sound ";
  EXPECT_THAT(Sh(encode + "lost.wav"), Exits(1, "lost.wav: cannot open"));
  EXPECT_THAT(Sh(encode + "mute.mov"), Exits(1, "mute.mov: holds no sound"));
  EXPECT_THAT(Sh(encode + "notes.txt"), Exits(1, "notes.txt: cannot read it as sound"));
  EXPECT_THAT(Sh("framekiln encode in.mp4 -fo mix.mov --sound mix.mov"), Exits(1, "is an input"));
  EXPECT_THAT(Files(), ElementsAre("in.mp4", "mix.mov", "mute.mov", "notes.txt"));
}

}  // namespace
}  // namespace kiln::test
