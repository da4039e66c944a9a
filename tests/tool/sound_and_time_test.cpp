// Nothing is lost or shifted on the way to ProRes.

#include "tool/footage_shell.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;
using SoundAndTime = FootageTest;

TEST_F(SoundAndTime, EverySoundTrackComesThroughSampleForSample) {
  Ffmpeg(Pictures() + Noise() + Noise(44100, 1, 2) + Noise(96000, 1.5, 3) +
         "-map 0 -map 1 -map 2 -map 3 -c:a:0 flac -sample_fmt:a:0 s16 -c:a:1 pcm_s24be -ac:a:1 2 "
         "-c:a:2 pcm_f32le -metadata:s:a:1 language=fra in.mkv");
  for (const std::string output : {"out.mov", "out.mkv"}) {
    EXPECT_THAT(Must("framekiln encode in.mkv -o " + output),
                testing::Not(HasSubstr("does not keep")));
    EXPECT_EQ(Probe(output, "stream=codec_name,sample_rate,channels", "a"),
              "pcm_s16le 48000 1 pcm_s24le 44100 2 pcm_f32le 96000 1");
    EXPECT_EQ(Probe(output, "stream_tags=language", "a:1"), "fra");
    for (int track = 0; track < 3; ++track)
      EXPECT_TRUE(SoundOf(output, track) == SoundOf("in.mkv", track)) << output << track;
  }
}

TEST_F(SoundAndTime, CompressedSoundKeepsItsPlaceAndItsChannels) {
  Ffmpeg(Pictures() + Noise() + "-c:a aac -af 'pan=5.1|FL=c0|LFE=c0' in.mp4");
  Must(
      "framekiln encode in.mp4 -o a.mov && framekiln encode a.mov -o b.mxf && framekiln encode "
      "b.mxf -o c.mkv");
  EXPECT_EQ(Probe("a.mov", "stream=channel_layout,start_time", "a"), "5.1 0.000000");
  EXPECT_TRUE(SoundOf("a.mov") == SoundOf("in.mp4"));
  for (const std::string later : {"b.mxf", "c.mkv"}) {
    EXPECT_TRUE(SoundOf(later) == SoundOf("in.mp4", 0, "-af atrim=end_sample=48000")) << later;
    EXPECT_EQ(Info(later)["frames"], 25);
  }
}

TEST_F(SoundAndTime, MxfFillsShortSoundAndRefusesWhatItCannotHold) {
  Ffmpeg(Pictures("30000/1001", 6) + Noise() + "-c:a pcm_s16le in.mov");
  Must("framekiln encode in.mov -o out.mxf");
  EXPECT_EQ(Info("out.mxf")["frames"], 180);
  EXPECT_TRUE(SoundOf("out.mxf") == SoundOf("in.mov", 0, "-af apad=whole_len=288288"));
  Ffmpeg(Pictures() + Noise(44100) + "cd.mov");
  EXPECT_THAT(Sh("framekiln encode cd.mov -o cd.mxf"), Exits(1, "44100 Hz aac; write .mov"));
}

TEST_F(SoundAndTime, TracksThatStartLateStayLate) {
  Ffmpeg(Pictures() + "-itsoffset 0.5 " + Noise() + "-c:a pcm_s16le sound.mkv");
  Must("framekiln encode sound.mkv -o sound.mov");
  EXPECT_TRUE(SoundOf("sound.mov") == SoundOf("sound.mkv", 0, "-af adelay=500"));

  Ffmpeg("-itsoffset 0.4 " + Pictures() + Noise() +
         "-fps_mode passthrough -c:a pcm_s16le -output_ts_offset 3 video.mkv");
  Must("framekiln encode video.mkv -o video.mov && framekiln encode video.mov -o again.mov");
  for (const std::string output : {"video.mov", "again.mov"}) {
    EXPECT_EQ(Probe(output, "stream=start_time,nb_frames"), "0.400000 25");
    EXPECT_TRUE(SoundOf(output) == SoundOf("video.mkv"));
  }
}

TEST_F(SoundAndTime, ProresStartsWhereItsFirstTrackDoes) {
  for (const std::string input : {"in.mov", "in.mkv"}) {
    Ffmpeg("-itsoffset 0.4 " + Pictures() + Noise() +
           "-fps_mode passthrough -c:v prores_aw -c:a pcm_s16le -output_ts_offset 3 " + input);
    Must("framekiln encode " + input + " -fo out.mkv && framekiln encode out.mkv -fo out.mov");
    EXPECT_EQ(Probe("out.mov", "stream=start_time,nb_frames"), "0.400000 25") << input;
    EXPECT_TRUE(SoundOf("out.mov") == SoundOf(input)) << input;
  }
}

TEST_F(SoundAndTime, AnEditListsHiddenStartStaysHidden) {
  Ffmpeg(Pictures("25", 2) + Noise(48000, 2) + "-c:v libx264 -crf 5 -g 50 whole.mp4");
  Ffmpeg("-ss 0.8 -i whole.mp4 -c copy cut.mp4");
  Must("framekiln encode cut.mp4 -o out.mov");
  EXPECT_EQ(Probe("out.mov", "stream=start_time,nb_frames"), "0.000000 30");
  EXPECT_GT(PsnrInRgb("out.mov", "cut.mp4"), 25);
  EXPECT_TRUE(SoundOf("out.mov") == SoundOf("cut.mp4"));
}

TEST_F(SoundAndTime, RatesStayExactThoughMatroskaRoundsItsTimes) {
  for (const std::string rate : {"24000/1001", "30000/1001", "60/1"}) {
    for (const std::string input : {"in.mkv", "in.ts", "in.avi"}) {
      Ffmpeg(Pictures(rate, 3) + input);
      Must("framekiln encode " + input + " -fo out.mov");
      EXPECT_EQ(Probe("out.mov", "stream=r_frame_rate,avg_frame_rate,start_time"),
                rate + " " + rate + " 0.000000")
          << input;
    }
  }
}

TEST_F(SoundAndTime, VariableTimingIsKeptOrNamed) {
  Ffmpeg(Pictures() +
         "-vf 'settb=1/1000,setpts=N*40+N*N' -fps_mode passthrough -enc_time_base 1/1000 in.mp4");
  for (const std::string output : {"out.mov", "out.mkv"}) {
    Must("framekiln encode in.mp4 -o " + output);
    EXPECT_EQ(Probe(output, "frame=pts_time"), Probe("in.mp4", "frame=pts_time"));
    EXPECT_EQ(Info(output)["variable_timing"], true);
  }
  EXPECT_THAT(Sh("framekiln encode in.mp4 -o out.pwv1"), Exits(0, "variable timing"));
  EXPECT_THAT(Sh("framekiln encode in.mp4 -o out.mxf"), Exits(1, "write .mov"));
}

TEST_F(SoundAndTime, TimecodeRotationAspectAndTagsAreKept) {
  Ffmpeg(Pictures("30000/1001") + Noise() +
         "-vf setsar=4/3 -timecode '00:59:59;28' -metadata title=Dawn -metadata:s:v reel_name=A001 "
         "flat.mov");
  ChangeAtoms("flat.mov", "in.mov", [](model::Atom& root) {
    root.First("tkhd").body.replace(40, 20, model::Words({0, 0xFFFF0000, 0, 0x10000, 0}));
  });
  Must("framekiln encode in.mov -o out.mov && framekiln encode in.mov -o later.mov --start 2");
  EXPECT_EQ(Probe("out.mov",
                  "stream=sample_aspect_ratio:stream_tags=timecode:stream_side_data=rotation:"
                  "format_tags=title"),
            "4:3 00:59:59;28 90 Dawn");
  EXPECT_EQ(Probe("later.mov", "stream_tags=timecode"), "01:00:00;00");
  // FFmpeg 5.1's libraries cannot put a rotation into Matroska.
  const bool is_lost =
      Must("framekiln encode in.mov -o turned.mkv").find("rotation") != std::string::npos;
  EXPECT_EQ(Probe("turned.mkv", "stream_side_data=rotation"), is_lost ? "" : "90");
  const nlohmann::json facts = Info("out.mov");
  EXPECT_EQ(facts["timecode"], "00:59:59;28");
  EXPECT_EQ(facts["rotation"], 90);
  EXPECT_EQ(facts["sound"][0]["codec"], "pcm_s24le");

  Must(
      "framekiln encode flat.mov -o out.mxf && framekiln encode flat.mov -o out.mkv && framekiln "
      "encode flat.mov -o reel.mov");
  EXPECT_EQ(Probe("reel.mov", "stream_tags=reel_name", "d"), "A001");
  EXPECT_EQ(Probe("out.mxf", "stream_tags=reel_name:format_tags=comment_title"), "A001 Dawn");
  for (const std::string output : {"out.mxf", "out.mkv"})
    EXPECT_EQ(Info(output)["timecode"], "00:59:59;28");
  EXPECT_THAT(Must("framekiln encode in.mov -o out.pwv1"),
              HasSubstr("does not keep the input's sound, pixel aspect, timecode, reel, tags "
                        "such as title\n"));
}

TEST_F(SoundAndTime, TheDocumentedFarmJobGivesTheSameFramesAndSoundAsOneRun) {
  Ffmpeg(Pictures("30000/1001", 20) + Noise(44100, 20) + "-timecode 01:00:00:00 film.mp4");
  Must("framekiln encode film.mp4 -o whole.mov");
  Must(
      "sed -n '/^```sh/,/^```$/{/```/!p}' $SOURCE/docs/farm.md > job.sh && HOME=$PWD bash -e "
      "job.sh");
  EXPECT_TRUE(FramesOf("film.mov") == FramesOf("whole.mov"));
  EXPECT_TRUE(SoundOf("film.mov") == SoundOf("whole.mov"));
  EXPECT_EQ(Probe("film.mov", "packet=pts_time"), Probe("whole.mov", "packet=pts_time"));
  EXPECT_EQ(Info("film.mov")["timecode"], "01:00:00:00");
}

TEST_F(SoundAndTime, RangesOfLongGopInputsMatchOneRun) {
  for (const std::string input :
       {"-c:v libx264 -x264-params open-gop=1:b-adapt=0 open.mp4",
        "-c:v libx264 -x264-params intra-refresh=1 refresh.mp4",
        "-c:v libx265 -x265-params log-level=none:keyint=10:min-keyint=1 hevc.mkv",
        "-c:v libvpx-vp9 -deadline realtime vp9.webm", "-c:v mpeg2video -bf 2 mpeg2.ts"}) {
    SCOPED_TRACE(input);
    Ffmpeg(Pictures("25", 2) + "-g 10 " + input);
    const std::string name = input.substr(input.rfind(' ') + 1);
    const std::string decode = "framekiln decode " + name + " --format raw -o - ";
    Must(decode + "> all && (" + decode + "--frames 19 && " + decode +
         "--start 19 --frames 11 && " + decode + "--start 30 --frames 3 && " + decode +
         "--start 33) | cmp - all");
    EXPECT_EQ(Info(name)["frames"], 50);
  }
}

TEST_F(SoundAndTime, TheLastFramesOfAnOpenGroupAreNotLost) {
  Ffmpeg(
      "-f lavfi -i testsrc=s=320x240:r=30 -frames:v 90 -pix_fmt yuv420p -c:v libx264 -x264-params "
      "open-gop=1:keyint=12 in.mp4");
  EXPECT_EQ(Info("in.mp4")["frames"], 90);
  EXPECT_EQ(Must("framekiln decode in.mp4 --start 84 -qo - --format raw | cksum"),
            Must("ffmpeg -v error -i in.mp4 -f rawvideo - | tail -c $((6 * 115200)) | cksum"));
}

TEST_F(SoundAndTime, TracksThatStartBeforeZeroKeepAllTheirSound) {
  const std::string source = Pictures("25", 40) + Noise(48000, 40) + "-c:v mpeg2video ";
  // The clock of a transport stream wraps round at 95443.7 seconds.
  for (const auto& [options, plain] :
       {std::pair<std::string, std::string>{"-c:a mp2 -output_ts_offset 95412 in.ts",
                                            "-c:a mp2 plain.ts"},
        {"-c:a flac -output_ts_offset -1.2 -avoid_negative_ts disabled in.mkv",
         "-c:a flac plain.mkv"}}) {
    Ffmpeg(source + options);
    Ffmpeg(source + plain);
    const std::string extension = plain.substr(plain.rfind('.'));
    Must("framekiln encode in" + extension + " -fo out.mov && framekiln encode plain" + extension +
         " -fo plain.mov");
    EXPECT_NEAR(std::stod(Probe("out.mov", "stream=duration", "a")), 40, 0.05) << options;
    EXPECT_TRUE(SoundOf("out.mov") == SoundOf("plain.mov")) << options;
    EXPECT_EQ(Probe("out.mov", "stream=start_time,nb_frames"),
              Probe("plain.mov", "stream=start_time,nb_frames"));
  }
}

TEST_F(SoundAndTime, SoftPulldownGivesTheFilmsFrames) {
  Ffmpeg(
      "-f lavfi -i testsrc2=s=352x256:r=24000/1001 -frames:v 96 -vf setsar=10/11 -pix_fmt yuv420p "
      "-chroma_sample_location left film.y4m");
  Must(
      "mpeg2enc -v 0 -f 3 -b 4000 -p -o dvd.m2v < film.y4m && x264 --quiet --no-progress "
      "--pulldown 32 --fake-interlaced -o disc.264 film.y4m");
  Must(
      "x264 --quiet --no-progress --pulldown 32 -o disc.mkv film.y4m && mplex -v 0 -f 3 -o dvd.mpg "
      "dvd.m2v");
  Ffmpeg("-i disc.mkv -c copy disc.ts");
  for (const std::string input : {"dvd.m2v", "dvd.mpg", "disc.264", "disc.mkv", "disc.ts"}) {
    Must("framekiln encode " + input + " -fo out.mov");
    EXPECT_EQ(Probe("out.mov", "stream=field_order,r_frame_rate,avg_frame_rate,duration,nb_frames"),
              "progressive 24000/1001 24000/1001 4.004000 96")
        << input;
  }
}

TEST_F(SoundAndTime, MxfTakesRoundedRatesAndSoundThatStartsFirst) {
  for (const auto& [rate, input, exact] :
       {std::tuple<std::string, std::string, std::string>{"2997/125", "in.mov", "24000/1001"},
        {"2997/100", "in.mov", "30000/1001"},
        {"60000/1001", "in.mkv", "60000/1001"},
        {"25", "in.ts", "25/1"}}) {
    Ffmpeg(Pictures(rate, 3) + Noise(48000, 3) +
           (input == "in.ts" ? "" : "-c:v prores_aw -c:a pcm_s16le ") + input);
    Must("framekiln encode " + input + " -fo out.mxf");
    EXPECT_EQ(Probe("out.mxf", "stream=r_frame_rate"), exact);
    EXPECT_EQ(FrameCount("out.mxf"), FrameCount(input)) << input;
  }
  // MP2's decoder starts 481 samples before the video.
  EXPECT_THAT(Must("framekiln encode in.ts -fo out.mxf"),
              HasSubstr("sound from before the first frame"));
  Must("framekiln encode in.ts -o out.mov");
  EXPECT_TRUE(SoundOf("out.mxf", 0, "-af atrim=end_sample=9000") ==
              SoundOf("out.mov", 0, "-af atrim=start_sample=481:end_sample=9481"));
}

TEST_F(SoundAndTime, GroupsOfPicturesBeforeARangeAreNotDecoded) {
  Ffmpeg(Pictures("25", 4) + "-c:v libx264 -g 25 in.mp4");
  Ffmpeg("-i in.mp4 -c copy -bsf:v 'noise=amount=if(between(n\\,51\\,60)\\,50\\,0)' bad.mp4");
  EXPECT_THAT(Sh("framekiln decode bad.mp4 --format null"), Exits(1));
  Must(
      "framekiln decode in.mp4 --start 80 -o a.yuv && framekiln decode bad.mp4 --start 80 -o "
      "b.yuv");
  EXPECT_TRUE(ReadFile("a.yuv") == ReadFile("b.yuv"));
}

TEST_F(SoundAndTime, RangesOfIntraFrameInputsMatchOneRun) {
  Ffmpeg(Pictures() + Noise() + "-c:v mjpeg -c:a pcm_s16le in.avi");
  Ffmpeg(Pictures() + "%d.png");
  Must("framekiln encode in.avi -o in.mov");
  for (const std::string input : {"in.avi", "%d.png", "in.mov"}) {
    const std::string encode = "framekiln encode " + input + " -fo ";
    Must(encode + "all.icpf && " + encode + "a.icpf --frames 1 && " + encode +
         "b.icpf --start 1 --frames 6 && " + encode +
         "c.icpf --start 7 && cat [abc].icpf | cmp - all.icpf");
  }
  Must("framekiln encode in.avi -o part.mov --start 5 --frames 10");
  EXPECT_TRUE(SoundOf("part.mov") ==
              SoundOf("in.avi", 0, "-af atrim=start_sample=9600:end_sample=28800"));
}

}  // namespace
}  // namespace kiln::test
