// Trims, joins, rewraps and new labels, of which FFmpeg reads the results.

#include "tool/footage_shell.hpp"

namespace kiln::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Copying : public FootageTest {
 protected:
  static void MakeClip(const std::string& path, const std::string& rate = "25", double seconds = 2,
                       int sample_rate = 48000, const std::string& options = "") {
    Ffmpeg(Pictures(rate, seconds) + Noise(sample_rate, seconds, path[0]) +
           "-c:v prores_ks -profile:v lt -c:a pcm_s24le -timecode 01:00:00:00 " + options + " " +
           path);
  }

  static Buffer FramesIn(const std::string& path, int first, int end) {
    Ffmpeg("-i " + path + " -map 0:v -c copy -bsf:v 'noise=drop=not(between(n\\," +
           std::to_string(first) + "\\," + std::to_string(end - 1) + "))' -f rawvideo frames");
    return ReadFile("frames");
  }

  static Buffer SamplesIn(const std::string& path, int first, int end) {
    return SoundOf(
        path, 0,
        "-af atrim=start_sample=" + std::to_string(first) + ":end_sample=" + std::to_string(end));
  }

  static Buffer Joined(std::initializer_list<Buffer> parts) {
    Buffer whole;
    for (const Buffer& part : parts) whole.insert(whole.end(), part.begin(), part.end());
    return whole;
  }
};

TEST_F(Copying, ATrimByFrameOrByTimecodeKeepsTheBytesTheSamplesAndTheTimecode) {
  MakeClip("a.mov", "30000/1001");
  for (const std::string range :
       {"--start 7 --end 43", "--start 7 --frames 36", "--start 01:00:00:07 --end 01:00:01:13"}) {
    SCOPED_TRACE(range);
    EXPECT_THAT(Sh("framekiln copy a.mov -fo out.mov " + range),
                Exits(0, "copied 36 frames (1.20 s)"));
    EXPECT_TRUE(FramesOf("out.mov") == FramesIn("a.mov", 7, 43));
    // A frame lasts for 1601.6 samples.
    EXPECT_TRUE(SoundOf("out.mov") == SamplesIn("a.mov", 11211, 68869));
    EXPECT_EQ(
        Probe("out.mov", "stream=codec_tag_string,r_frame_rate,start_time:stream_tags=timecode"),
        "apcs 30000/1001 0.000000 01:00:00:07");
  }
}

TEST_F(Copying, PartsOfAClipJoinBackToItsEverySample) {
  MakeClip("a.mov", "30000/1001", 3, 44100);
  Must(
      "for s in $(seq 10 7 80); do framekiln copy a.mov --start $s --frames 7 -o part$s.mov; done");
  EXPECT_THAT(Must("framekiln copy part*.mov -o joined.mov"), Not(HasSubstr("timecode")));
  Must("framekiln copy a.mov --start 10 --end 87 -o whole.mov");
  EXPECT_TRUE(FramesOf("joined.mov") == FramesIn("a.mov", 10, 87));
  EXPECT_TRUE(SoundOf("joined.mov") == SoundOf("whole.mov"));
  EXPECT_EQ(Probe("joined.mov", "packet=pts_time:stream_tags=timecode"),
            Probe("whole.mov", "packet=pts_time:stream_tags=timecode"));
}

TEST_F(Copying, PartsOfAClipWithVariableTimingKeepTheirTimes) {
  Ffmpeg(Pictures() + Noise(48000, 2) +
         "-vf 'settb=1/1000,setpts=N*40+N*N' -fps_mode passthrough -enc_time_base:v 1/1000 in.mp4");
  Must("framekiln encode in.mp4 -o whole.mov");
  Must(
      "for s in 00 08 16 24; do framekiln copy whole.mov --start $s --frames 8 -o part$s.mov; "
      "done");
  Must("framekiln copy part*.mov -o joined.mov");
  EXPECT_EQ(Probe("joined.mov", "packet=pts_time"), Probe("whole.mov", "packet=pts_time"));
  EXPECT_TRUE(SoundOf("joined.mov") == SoundOf("whole.mov"));
}

TEST_F(Copying, EachClipsSoundStartsWithItsFirstFrame) {
  const std::string codecs = "-c:v prores_ks -c:a pcm_s24le ";
  Ffmpeg(Pictures() + Noise(48000, 0.3, 1) + codecs + "short.mov");
  Ffmpeg(Pictures() + Noise(48000, 4, 2) + codecs + "long.mkv");
  Ffmpeg("-itsoffset 0.4 " + Pictures() + Noise(48000, 1.4, 3) + "-fps_mode passthrough " + codecs +
         "late.mov");
  Must("framekiln copy short.mov long.mkv late.mov long.mkv -o out.mov");
  EXPECT_EQ(Probe("out.mov", "stream=avg_frame_rate,duration,nb_frames"), "25/1 4.000000 100");
  EXPECT_TRUE(
      SoundOf("out.mov") ==
      Joined({SoundOf("short.mov", 0, "-af apad=whole_len=48000"), SamplesIn("long.mkv", 0, 48000),
              SamplesIn("late.mov", 19200, 67200), SoundOf("long.mkv")}));
}

TEST_F(Copying, RoundingDoesNotAddUpOverManyClips) {
  Ffmpeg(Pictures("30000/1001") + Noise() + "-frames:v 1 -c:v prores_ks one.mov");
  Ffmpeg("-i one.mov " + Noise() +
         "-map 0:v -map 1 -c:v copy -af atrim=end_sample=1602 -c:a pcm_s24le a.mov");
  Must("ulimit -n 64; framekiln copy $(yes a.mov | head -n 300) -o out.mov");
  EXPECT_EQ(FrameCount("out.mov"), 300);
  EXPECT_NEAR(std::stod(Probe("out.mov", "stream=duration_ts", "a")), 300 * 1601.6, 1.01);
}

TEST_F(Copying, ARangeAndNewSoundApplyToTheWholeJoin) {
  MakeClip("a.mov");
  MakeClip("b.mov");
  EXPECT_THAT(Must("framekiln copy a.mov b.mov --start 40 --end 01:00:02:10 -o out.mov"),
              HasSubstr("b.mov does not keep its own"));
  EXPECT_TRUE(FramesOf("out.mov") == Joined({FramesIn("a.mov", 40, 50), FramesIn("b.mov", 0, 10)}));
  EXPECT_TRUE(SoundOf("out.mov") ==
              Joined({SamplesIn("a.mov", 76800, 96000), SamplesIn("b.mov", 0, 19200)}));
  EXPECT_EQ(Probe("out.mov", "stream_tags=timecode"), "01:00:01:15");

  Ffmpeg("-i b.mov -an -c copy mute.mov");
  Ffmpeg(Noise(48000, 4, 9) + "-c:a pcm_s24le mix.wav");
  Must("framekiln copy a.mov mute.mov --sound mix.wav --timecode 10:00:00:00 -o mixed.mov");
  EXPECT_TRUE(SoundOf("mixed.mov") == SoundOf("mix.wav"));
  EXPECT_EQ(Probe("mixed.mov", "stream=nb_frames:stream_tags=timecode"), "100 10:00:00:00");
  Must("framekiln copy a.mov mute.mov --sound none -o silent.mov");
  EXPECT_EQ(Probe("silent.mov", "stream=index", "a"), "");
}

TEST_F(Copying, ANameInBracketsIsOneFile) {
  MakeClip("a.mov");
  Must("cp a.mov '[Day 1,2]'");
  EXPECT_THAT(Sh("framekiln copy '[Day 1,2]' a.mov -o out.mov"), Exits(0, "copied 100 frames"));
}

TEST_F(Copying, ClipsThatDifferAreRefusedWithTheDifferenceNamed) {
  MakeClip("a.mov", "25", 0.2);
  const std::pair<const char*, const char*> cases[] = {
      {"-s 64x64 -vf setsar=1", "size: it has 64x64, and a.mov has 96x64"},
      {"-profile:v hq", "profile: it has Apple ProRes 422 HQ, and a.mov has Apple ProRes 422 LT"},
      {"-r 24", "frame rate: it has 24/1, and a.mov has 25/1"},
      {"-flags +ildct -vf setfield=tff", "field order"},
      {"-vf setsar=4/3", "pixel aspect: it has 4:3, and a.mov has 1:1"},
      {"-vf setparams=color_trc=smpte2084", "colour transfer (see --transfer): it has smpte2084"},
      {"-an", "sound (see --sound): it has 0 tracks, and a.mov has 1 track"},
      {"-ar 44100", "it has 24-bit mono at 44100 Hz, and a.mov has 24-bit mono at 48000 Hz"},
      {"-ac 2", "it has 24-bit stereo"}};
  for (const auto& [options, difference] : cases) {
    MakeClip("b.mov", "25", 0.2, 48000, options);
    EXPECT_THAT(Sh("framekiln copy a.mov a.mov b.mov -o out.mov"),
                testing::FieldsAre(1, AllOf(HasSubstr("b.mov: cannot be joined to a.mov"),
                                            HasSubstr(difference))));
  }
  EXPECT_THAT(Files(), ElementsAre("a.mov", "b.mov"));
}

TEST_F(Copying, EveryContainerGivesBackTheSameFramesSoundAndLabels) {
  MakeClip("a.mov", "24000/1001", 2.002, 48000,
           "-ac 2 -vf setparams=color_primaries=bt2020:color_trc=arib-std-b67:colorspace=bt2020nc");
  const std::string labels =
      "stream=codec_tag_string,color_space,color_transfer,color_primaries,r_frame_rate:stream_tags="
      "timecode";
  for (const std::string middle : {"b.mkv", "b.mxf"}) {
    SCOPED_TRACE(middle);
    Must("framekiln copy a.mov -o " + middle + " && framekiln copy " + middle + " -fo c.mov");
    for (const std::string& path : {middle, std::string("c.mov")}) {
      EXPECT_TRUE(FramesOf(path) == FramesOf("a.mov"));
      EXPECT_TRUE(SoundOf(path) == SoundOf("a.mov"));
    }
    EXPECT_EQ(Probe("c.mov", labels), Probe("a.mov", labels));
  }
  Must("framekiln copy a.mov -o - | framekiln copy - -o piped.mov");
  EXPECT_TRUE(FramesOf("piped.mov") == FramesOf("a.mov"));
  EXPECT_TRUE(SoundOf("piped.mov") == SoundOf("a.mov"));

  EXPECT_THAT(Must("framekiln copy a.mov -o bare.icpf"),
              HasSubstr("does not keep the input's sound, timecode"));
  EXPECT_TRUE(ReadFile("bare.icpf") == FramesOf("a.mov"));
  EXPECT_THAT(Must("framekiln copy bare.icpf --frame-rate 23.976 -o wrapped.mov"),
              HasSubstr("guess"));
  EXPECT_EQ(Probe("wrapped.mov", "stream=codec_tag_string,r_frame_rate"), "apcs 24000/1001");
}

TEST_F(Copying, NewColourLabelsReachTheContainerAndEveryFrame) {
  MakeClip("a.mov", "25", 0.2, 48000,
           "-vf setparams=color_primaries=bt709:color_trc=bt709:colorspace=bt709");
  const std::string samples = " -map 0:v -f md5 -";
  for (const std::string output : {"b.mov", "b.mkv", "b.mxf"}) {
    SCOPED_TRACE(output);
    Must("framekiln copy a.mov --primaries bt2020 --transfer pq -o " + output);
    EXPECT_EQ(Must("ffprobe -v error -select_streams v -show_entries "
                   "frame=color_space,color_primaries,color_transfer -of csv=p=0 " +
                   output + " | uniq -c | xargs"),
              "5 bt709,bt2020,smpte2084\n");
    const nlohmann::json facts = Info(output);
    EXPECT_EQ(facts["color_in_container"], facts["color_in_frames"]);
    EXPECT_EQ(facts["color_in_container"]["transfer"], "smpte2084");
    EXPECT_EQ(Must("ffmpeg -v error -i " + output + samples),
              Must("ffmpeg -v error -i a.mov" + samples));
  }
  // Labels that only the container has stay there.
  Patch("a.mov", "c.mov", "nclc", 4, std::string("\0\x09\0\x12\0\x09", 6));
  Must("framekiln copy c.mov -o d.mov");
  EXPECT_EQ(Info("d.mov")["color_in_container"]["transfer"], "arib-std-b67");
  EXPECT_TRUE(FramesOf("d.mov") == FramesOf("a.mov"));
  EXPECT_THAT(Must("framekiln copy c.mov -o d.icpf"), HasSubstr("colour labels"));
}

TEST_F(Copying, PyrowaveIsTrimmedJoinedAndRelabelledToo) {
  MakeVideo("in.y4m", "", "160x96", 12);
  Must(
      "framekiln encode in.y4m -o a.pwv1 && framekiln copy a.pwv1 --end 5 -o b.pwv1 && "
      "framekiln copy a.pwv1 --start 00:00:00:05 -o - > c.pwv1 && framekiln copy b.pwv1 c.pwv1 -o "
      "d.pwv1");
  EXPECT_EQ(Info("b.pwv1")["frames"], 5);
  EXPECT_TRUE(ReadFile("d.pwv1") == ReadFile("a.pwv1"));

  Must(
      "framekiln copy a.pwv1 --transfer pq --primaries bt2020 -o hdr.pwv1 && framekiln verify "
      "--strict hdr.pwv1");
  EXPECT_EQ(Info("hdr.pwv1")["color"]["transfer"], "smpte2084");
  EXPECT_EQ(Must("framekiln decode hdr.pwv1 -q --format raw -o - | cksum"),
            Must("framekiln decode a.pwv1 -q --format raw -o - | cksum"));
  EXPECT_THAT(Sh("framekiln copy a.pwv1 --matrix bt601 -o no.pwv1"), Exits(1, "cannot signal"));
  EXPECT_THAT(Sh("framekiln copy a.pwv1 hdr.pwv1 -o no.pwv1"), Exits(1, "primaries"));
  EXPECT_THAT(Sh("framekiln copy a.pwv1 -o no.mov"),
              Exits(1, "holds PyroWave, which a .mov file cannot hold"));
  EXPECT_THAT(Files(), Not(testing::Contains(testing::StartsWith("no."))));
}

TEST_F(Copying, BadInputIsNamedBeforeAnyOutputAndNoInputIsReplaced) {
  MakeClip("a.mov");
  MakeClip("b.mov");
  MakeVideo("c.mp4");
  const Buffer before = ReadFile("b.mov");
  EXPECT_THAT(Sh("framekiln copy c.mp4 -o out.mov"), Exits(1, "c.mp4: holds h264"));
  EXPECT_THAT(Sh("framekiln copy a.mov c.mp4 -o out.mov"), Exits(1, "c.mp4: holds h264"));
  EXPECT_THAT(Sh("framekiln copy a.mov missing.mov -o out.mov"),
              Exits(1, "missing.mov: cannot open"));
  EXPECT_THAT(Sh("framekiln copy a.mov --start 50 -o out.mov"), Exits(1, "has only 50 frames"));
  EXPECT_THAT(Sh("framekiln copy a.mov --end 02:00:00:00 -o out.mov"), Exits(1, "02:00:00:00"));
  EXPECT_THAT(Sh("framekiln copy a.mov -o out.mp4"),
              Exits(2, "cannot tell what to write to out.mp4"));
  EXPECT_THAT(Sh("cat a.mov | framekiln copy a.mov - -o out.mov"),
              Exits(1, "only files can be joined"));
  for (const std::string inputs : {"b.mov", "b.mov a.mov", "a.mov b.mov", "a.mov --sound b.mov"})
    EXPECT_THAT(Sh("framekiln copy " + inputs + " -fo ./b.mov"), Exits(1, "input")) << inputs;
  EXPECT_TRUE(ReadFile("b.mov") == before);
  EXPECT_THAT(Files(), ElementsAre("a.mov", "b.mov", "c.mp4"));
}

TEST_F(Copying, ADamagedFrameKeepsItsPlaceAndAChangeOfSizeEndsTheCopy) {
  MakeClip("a.mov");
  const Buffer original = ReadFile("a.mov");
  std::string text(original.begin(), original.end());
  text[text.rfind("icpf", text.size() / 2)] = 'x';
  WriteFile("b.mov", Buffer(text.begin(), text.end()));
  EXPECT_THAT(Sh("framekiln copy b.mov -o out.mov"),
              Exits(1, "is damaged, and is copied as it is"));
  EXPECT_TRUE(FramesOf("out.mov") == FramesOf("b.mov"));
  EXPECT_TRUE(SoundOf("out.mov") == SoundOf("a.mov"));

  MakeClip("small.mov", "25", 1, 48000, "-s 64x64");
  WriteFile("both.icpf", Joined({FramesOf("a.mov"), FramesOf("small.mov")}));
  EXPECT_THAT(Sh("framekiln copy both.icpf -o first.mov"),
              Exits(1, "changes its size from 96x64 to 64x64 at frame 50"));
  EXPECT_TRUE(FramesOf("first.mov") == FramesOf("a.mov"));
  Must("framekiln copy both.icpf --start 50 -o rest.mov");
  EXPECT_TRUE(FramesOf("rest.mov") == FramesOf("small.mov"));
}

TEST_F(Copying, TheGuidesCommandsAllWork) {
  MakeClip("clip.mov", "25", 4);
  Ffmpeg(Noise(48000, 4, 9) + "mix.wav");
  Must("head -c $(($(stat -c %s clip.mov) * 3 / 4)) clip.mov > broken.mov");
  Must("sed -n '/^```sh/,/^```$/{/```/!p}' $SOURCE/docs/editing.md > jobs.sh && bash -e jobs.sh");
  EXPECT_TRUE(FramesOf("joined.mov") == FramesIn("clip.mov", 0, 75));
  EXPECT_TRUE(SoundOf("joined.mov") == SamplesIn("clip.mov", 0, 144000));
  EXPECT_TRUE(SoundOf("final.mov") == SoundOf("mix.wav"));
  EXPECT_GT(FrameCount("saved.mov"), 70);
}

}  // namespace
}  // namespace kiln::test
