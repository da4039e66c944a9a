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
  Ffmpeg("-i flat.mov -c copy -metadata:s:v rotate=90 in.mov");
  Must("framekiln encode in.mov -o out.mov && framekiln encode in.mov -o later.mov --start 2");
  EXPECT_EQ(Probe("out.mov",
                  "stream=sample_aspect_ratio:stream_tags=timecode:stream_side_data=rotation:"
                  "format_tags=title"),
            "4:3 00:59:59;28 90 Dawn");
  EXPECT_EQ(Probe("later.mov", "stream_tags=timecode"), "01:00:00;00");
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
              HasSubstr("does not keep the input's sound, pixel aspect, rotation, timecode, tags "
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
