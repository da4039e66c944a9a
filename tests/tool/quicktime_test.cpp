// FFmpeg and GStreamer agree with us about the movies that we read and write.

#include <map>
#include <numeric>
#include <set>

#include "framekiln/movie.hpp"
#include "tool/footage_shell.hpp"

namespace kiln::test {
namespace {

using model::Atom;
using model::Words;
using testing::HasSubstr;

class QuickTime : public FootageTest {
 protected:
  // What qtdemux gives on a pad, whose kind is video or audio.
  static Buffer Demuxed(const std::string& path, const std::string& pad) {
    Must("GST_REGISTRY=$PWD/registry gst-launch-1.0 -v filesrc location=" + path +
         " ! qtdemux name=d d." + pad + "_0 ! queue ! filesink location=demuxed > caps");
    return ReadFile("demuxed");
  }

  static void ExpectAgreement(const std::string& path) {
    SCOPED_TRACE(path);
    const Movie movie(Context(), path);
    const kiln_movie_info info = movie.Describe();
    Buffer frames;
    std::string times;
    for (uint64_t i = 0; i < info.frame_count; ++i) {
      std::ranges::copy(movie.Read(i), std::back_inserter(frames));
      times += (i > 0 ? " " : "") + std::to_string(movie.Locate(i).time.start);
    }
    EXPECT_TRUE(FramesOf(path) == frames);
    EXPECT_EQ(Probe(path, "packet=pts"), times);
    EXPECT_EQ(Probe(path, "stream_tags=timecode"), TimecodeAt(info, 0));
    const nlohmann::json facts = Info(path);
    EXPECT_EQ(Probe(path, "stream=r_frame_rate"), facts["frame_rate"].get<std::string>());
    EXPECT_EQ(Probe(path, "stream=color_primaries"),
              facts["color"]["primaries"].get<std::string>());
    EXPECT_EQ(Probe(path, "frame=color_space -read_intervals %+#1"),
              facts["color"]["matrix"].get<std::string>());
    EXPECT_TRUE(Demuxed(path, "video") == frames);
    EXPECT_THAT(Must("cat caps"),
                HasSubstr("framerate=(fraction)" + facts["frame_rate"].get<std::string>()));
    if (info.sound_count == 0) return;

    Buffer samples(info.sound[0].end * SampleBytes(info.sound[0]));
    movie.ReadSound(0, 0, std::span(samples));
    constexpr const char* kFormats[] = {"s16le", "s24le", "s32le", "f32le"};
    Ffmpeg("-i " + path + " -map 0:a:0 -f " + kFormats[info.sound[0].format] + " sound");
    EXPECT_TRUE(ReadFile("sound") == samples);
    if (Probe(path, "stream=codec_name", "a:0").ends_with("le")) {
      EXPECT_TRUE(Demuxed(path, "audio") == samples);
    }
  }

  // Six channels of which only the second is heard, under this `chan` atom.
  static void MakeSurround(const std::string& path, const std::string& video,
                           const std::string& chan) {
    Ffmpeg(Pictures() + "-f lavfi -i 'aevalsrc=0|0.5|0|0|0|0:c=5.1:s=48000:d=1' " + video +
           " -c:a pcm_s16le -movflags faststart plain.mov");
    Patch("plain.mov", path, "chan", 8, chan);
  }

  // The layout, and the speakers that are heard, as FFmpeg names them.
  static std::string Heard(const std::string& path) {
    const std::map<std::string, std::vector<std::string>> layouts{
        {"3.0", {"FL", "FR", "FC"}},
        {"quad", {"FL", "FR", "BL", "BR"}},
        {"5.1(side)", {"FL", "FR", "FC", "LFE", "SL", "SR"}},
        {"7.1", {"FL", "FR", "FC", "LFE", "BL", "BR", "SL", "SR"}}};
    std::string layout = Probe(path, "stream=channel_layout", "a");
    if (!layouts.contains(layout)) return layout;
    const std::vector<std::string>& speakers = layouts.at(layout);
    const Buffer sound = SoundOf(path);
    std::set<std::string> sounding;
    for (size_t at = 0; at < sound.size(); ++at) {
      if (sound[at] != 0) sounding.insert(speakers[at / 3 % speakers.size()]);
    }
    std::string heard = layout + ":";
    for (const std::string& speaker : sounding) heard += " " + speaker;
    return heard;
  }

  static void MakeRamp() {
    std::vector<uint16_t> ramp(48000);
    std::iota(ramp.begin(), ramp.end(), 0);
    WriteFile("ramp", {reinterpret_cast<const uint8_t*>(ramp.data()), 2 * ramp.size()});
  }
};

TEST_F(QuickTime, OthersReadApplesMoviesAsWeDo) {
  KILN_REQUIRE_VECTORS()
  int movies = 0;
  for (const auto& entry : std::filesystem::directory_iterator(Vectors() / "prores")) {
    if (entry.path().extension() != ".mov") continue;
    ExpectAgreement(entry.path());
    ++movies;
  }
  EXPECT_GE(movies, 11);
}

TEST_F(QuickTime, OthersReadOurMoviesAsWeDo) {
  for (const std::string pcm :
       {"pcm_s16le -ac 1", "pcm_s24le -ac 2", "pcm_s32le -ac 6", "pcm_f32le -ar 96000"}) {
    Ffmpeg(Pictures("30000/1001", 3) + Noise(48000, 3) +
           "-c:v ffv1 -vf "
           "setsar=40/33,setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709 "
           "-timecode '00:59:59;28' -c:a " +
           pcm + " in.mkv");
    Must("framekiln encode in.mkv -fo out.mov");
    ExpectAgreement("out.mov");
    EXPECT_TRUE(SoundOf("out.mov") == SoundOf("in.mkv"));
  }
  Demuxed("out.mov", "video");
  EXPECT_THAT(Must("cat caps"), testing::AllOf(HasSubstr("colorimetry=(string)bt709"),
                                               HasSubstr("pixel-aspect-ratio=(fraction)40/33")));
}

TEST_F(QuickTime, WeReadEveryKindOfPcmAndFragments) {
  for (const std::string pcm :
       {"u8", "s8", "s16be", "s24be", "s24le", "s32be", "f32be", "f64le", "mulaw", "alaw",
        "s16le -ar 192000", "s16le -movflags empty_moov -frag_duration 200000"}) {
    SCOPED_TRACE(pcm);
    Ffmpeg(Pictures() + Noise() + "-c:v prores_aw -ac 2 -c:a pcm_" + pcm + " in.mov");
    Must("framekiln encode in.mov -fo out.mov");
    EXPECT_EQ(FrameCount("out.mov"), 25);
    const auto in_16_bits = [](const std::string& path) {
      return Must("ffmpeg -v error -i " + path + " -vn -f s16le - | cksum");
    };
    if (pcm != "f64le") {
      EXPECT_EQ(in_16_bits("out.mov"), in_16_bits("in.mov"));
    }
    EXPECT_EQ(Probe("out.mov", "stream=duration", "a"), "1.000000");
  }
}

TEST_F(QuickTime, CompressedSoundBesideProresIsDecoded) {
  for (const std::string codec : {"aac", "alac", "adpcm_ima_qt", "ac3"}) {
    Ffmpeg(Pictures() + Noise() + "-c:v prores_aw -ac 2 -c:a " + codec + " in.mov");
    Must("framekiln encode in.mov -fo out.mov");
    const std::string trim = "-af atrim=end_sample=47000";
    EXPECT_TRUE(SoundOf("out.mov", 0, trim) == SoundOf("in.mov", 0, trim)) << codec;
    EXPECT_NEAR(std::stod(Probe("out.mov", "stream=duration", "a")), 1, 0.04) << codec;
  }
}

TEST_F(QuickTime, EachSignalKeepsItsSpeaker) {
  for (const std::string video : {"-c:v prores_aw", "-c:v mpeg4"}) {
    // Film order is L C R Ls Rs LFE.
    MakeSurround("in.mov", video, Words({123 << 16 | 6, 0}));
    for (const std::string job : {"framekiln encode in.mov", "cat in.mov | framekiln encode -"}) {
      Must(job + " -fo out.mov && " + job + " -fo out.mkv");
      for (const std::string output : {"out.mov", "out.mkv"})
        EXPECT_EQ(Heard(output), "5.1(side): FC") << job << video;
    }
  }
  for (const auto& [layout, signals, speaker] :
       {std::array<std::string, 3>{"7.1", "0|0|0|0|0|0|t|0", "SL"},
        {"7.1", "0|0|0|0|0|t|0|0", "BR"},
        {"quad", "0|0|t|0", "BL"},
        {"3.0", "0|0|t", "FC"}}) {
    Ffmpeg(Pictures() + "-f lavfi -i 'aevalsrc=" + signals + ":d=1:c=" + layout +
           "' -c:a flac in.mkv");
    Must("framekiln encode in.mkv -fo out.mov && framekiln encode out.mov -fo out.mkv");
    for (const std::string output : {"out.mov", "out.mkv"}) {
      EXPECT_EQ(Heard(output), layout + ": " + speaker);
      EXPECT_TRUE(SoundOf(output) == SoundOf("in.mkv")) << output;
    }
  }
  // Apple's 7.1 has the sides before the rears.
  Ffmpeg(Pictures() +
         "-f lavfi -i 'aevalsrc=0|0|0|0|0.5|0|0|0:c=7.1:s=48000:d=1' -c:v prores_aw -c:a pcm_s16le "
         "plain.mov");
  ChangeAtoms("plain.mov", "apple.mov", [](Atom& root) {
    std::string& description = root.All("stsd")[1]->body;
    description.replace(description.find("chan") + 8, 8, Words({128 << 16 | 8, 0}));
  });
  Must("framekiln encode apple.mov -fo out.mov");
  EXPECT_EQ(Heard("out.mov"), "7.1: SL");
  EXPECT_THAT(Must("framekiln encode apple.mov -o out.mxf"), HasSubstr("labels of speakers"));
}

TEST_F(QuickTime, EditsCutSoundToTheSample) {
  MakeRamp();
  for (const std::string codecs : {"-c:v prores_aw -c:a pcm_s16le", "-c:v mjpeg -c:a pcm_s16be",
                                   "-c:v prores_aw -c:a alac", "-c:v mjpeg -c:a alac"}) {
    Ffmpeg(Pictures() + "-f s16le -ar 48000 -ac 1 -i ramp " + codecs + " whole.mov");
    Edit("whole.mov", "in.mov", {{18, 23}, {3, 8}, {11, 16}});
    Must("framekiln encode in.mov -fo out.mov");
    const std::string expected = Must(
        "for frame in 18 3 11; do tail -c +$((3840 * frame + 1)) ramp | head -c 19200 || true; "
        "done | cksum");
    EXPECT_EQ(Must("ffmpeg -v error -i out.mov -vn -f s16le - | cksum"), expected) << codecs;
    EXPECT_EQ(FrameCount("out.mov"), 15) << codecs;
  }
}

TEST_F(QuickTime, EveryFrameKeepsItsTimecode) {
  const auto timecode_from = [](const std::string& input, int start) {
    Must("framekiln encode " + input + " -fo part.mov --start " + std::to_string(start));
    return Probe("part.mov", "stream_tags=timecode");
  };
  for (const std::string video : {"-c:v prores_aw", "-c:v libx264 -g 5"}) {
    Ffmpeg(Pictures() + video + " -timecode 01:00:00:00 whole.mov");
    Edit("whole.mov", "trimmed.mov", {{10, 15}, {20, 25}});
    EXPECT_EQ(timecode_from("trimmed.mov", 0), "01:00:00:10") << video;
    Must("mv part.mov copy.mov");
    for (const std::string input : {"trimmed.mov", "copy.mov"})
      EXPECT_EQ(timecode_from(input, 6), "01:00:00:21") << video;
    EXPECT_THAT(Must("framekiln encode trimmed.mov -fo out.mkv"), HasSubstr("jumps in timecode"));
  }

  // The recorder dropped frames 5 and 6.
  Ffmpeg(Pictures() +
         "-vf 'select=not(between(n\\,5\\,6))' -fps_mode passthrough -c:v prores_aw gaps.mkv");
  Ffmpeg("-i gaps.mkv -c copy -metadata timecode=01:00:00:00 dropped.mkv");
  Must("framekiln encode dropped.mkv -o dropped.mov");
  for (const std::string input : {"dropped.mkv", "dropped.mov"})
    EXPECT_EQ(timecode_from(input, 10), "01:00:00:12");

  // The labels count 30 while the video has 60, and its first is number 20 of its second.
  Ffmpeg(Pictures("60") + "-c:v prores_aw -timecode 00:00:00:20 sixty.mov");
  ChangeAtoms("sixty.mov", "half.mov", [](Atom& root) {
    root.All("stsd")[1]->body.replace(32, 9, Words({30, 1}) + "\x1E");
  });
  EXPECT_EQ(timecode_from("half.mov", 7), "00:00:00:23");
  Must("mv part.mov odd.mov && framekiln encode odd.mov -o odd.mkv");
  EXPECT_EQ(timecode_from("odd.mov", 1), "00:00:00:24");
  EXPECT_EQ(Probe("odd.mkv", "format_tags=timecode"), "00:00:00:47");
}

TEST_F(QuickTime, ALongFilmKeepsItsTimecodeInEveryContainer) {
  // Its ticks pass 31 bits after 100 minutes.
  Ffmpeg("-f lavfi -i color=s=16x16:r=24000/1001:d=6000 -c:v mpeg2video film.ts");
  for (const std::string output : {"out.mov", "out.mkv", "out.mxf"}) {
    Must("framekiln encode film.ts -o " + output);
    EXPECT_EQ(FrameCount(output), 143857) << output;
  }
  Must("framekiln encode out.mov -o end.mov --start 143856");
  EXPECT_EQ(Probe("end.mov", "stream_tags=timecode"), "01:39:54:00");
}

TEST_F(QuickTime, AWeekOfTimeLapseFits) {
  Ffmpeg("-f lavfi -i color=s=16x16:r=25 -frames:v 337 -c:v ffv1 quick.mkv");
  Ffmpeg(
      "-i quick.mkv -c copy -bsf:v 'setts=ts=N*1800000' -metadata timecode=01:00:00:00 week.mkv");
  for (const std::string output : {"out.mov", "out.mkv"}) {
    Must("framekiln encode week.mkv -o " + output);
    EXPECT_THAT(Probe(output, "packet=pts_time"), testing::EndsWith(" 604800.000000")) << output;
  }
  Must("framekiln encode out.mov -o end.mov --start 335");
  EXPECT_EQ(Probe("end.mov", "stream_tags=timecode"), "00:30:00:00");
}

}  // namespace
}  // namespace kiln::test
