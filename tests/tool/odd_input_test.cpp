// Files that FFmpeg's libraries treat in ways that are easy to overlook.

#include "tool/footage_shell.hpp"

namespace kiln::test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using testing::Not;
using OddInput = FootageTest;

TEST_F(OddInput, APlaylistOpensNoOtherFile) {
  Ffmpeg(Pictures() + "-f hls list.m3u8");
  Must("printf 'ffconcat version 1.0\\nfile list0.ts\\n' > list.mp4");
  for (const std::string list : {"list.m3u8", "list.mp4"})
    EXPECT_THAT(Sh("framekiln encode " + list + " -o out.mov"), Exits(1, "is a playlist"));
}

TEST_F(OddInput, CoverArtIsNoVideo) {
  Ffmpeg(Noise() + Pictures("1") + "-c:v png -disposition:v attached_pic song.m4a");
  EXPECT_THAT(Sh("framekiln encode song.m4a -o out.mov"), Exits(1, "holds no video"));
}

TEST_F(OddInput, SoundThatStartsAfterProbingIsKept) {
  for (const std::string input : {"in.ts", "in.mpg"}) {
    Ffmpeg(Pictures("25", 12) + "-itsoffset 10 " + Noise() + input);
    EXPECT_THAT(Must("framekiln encode " + input + " -fo out.mov"), Not(HasSubstr("not keep")));
    EXPECT_EQ(Probe("out.mov", "stream=codec_name", "a"), "pcm_s16le") << input;
    EXPECT_NEAR(std::stod(Probe("out.mov", "stream=duration", "a")), 11, 0.1) << input;
    EXPECT_EQ(Probe("out.mov", "stream=nb_frames"), "300") << input;
  }
}

TEST_F(OddInput, TracksThatAppearLaterAreNamed) {
  Ffmpeg(Pictures("25", 12) + "a.ts");
  Ffmpeg(Pictures() + Noise() + "-output_ts_offset 12 b.ts");
  EXPECT_THAT(Must("cat a.ts b.ts | framekiln encode - -o out.mov"),
              HasSubstr("tracks that appear part of the way through"));
}

TEST_F(OddInput, ATransportStreamGoesOnAfterALongHole) {
  Ffmpeg(Pictures("25", 12) + "a.ts");
  Ffmpeg(Pictures() + "-output_ts_offset 12 b.ts");
  EXPECT_THAT(Sh("head -c 188000 /dev/zero | cat a.ts - b.ts | framekiln encode - -o out.mov"),
              Exits(1, "is unreadable"));
  EXPECT_EQ(Info("out.mov")["frames"], 325);
}

TEST_F(OddInput, AnEmptyPacketIsPassedOver) {
  Ffmpeg(Pictures("25", 0.2) + "-c:v mpeg4 whole.mov");
  Patch("whole.mov", "in.mov", "stsz", 16 + 4 * 4, "\0\0\0\0"s);
  EXPECT_THAT(Sh("framekiln encode in.mov -o out.mov"), Exits(0, "4 frames"));
}

TEST_F(OddInput, AnImageThatCannotBeDecodedLosesOnlyItself) {
  Ffmpeg(Pictures("25", 0.2) + "%d.dpx");
  // A kind of pixel that FFmpeg does not know gets another code than bad data does.
  Patch("3.dpx", "3.dpx", "V1.0", 792, "\xEE");
  EXPECT_THAT(Sh("framekiln encode %d.dpx -o out.mov"), Exits(1, "3.dpx cannot be decoded"));
  EXPECT_EQ(Info("out.mov")["frames"], 4);
}

TEST_F(OddInput, ImagesThatWouldBeReadInPartAreNamed) {
  Ffmpeg(Pictures() + "%d.png");
  Must(": > 11.png");
  EXPECT_THAT(Sh("framekiln encode %d.png -o out.mov"), Exits(1, "11.png is empty"));

  // The directory is copied to the end as a second page.
  Ffmpeg(Pictures() + "-frames:v 1 one.tif");
  Buffer tiff = ReadFile("one.tif");
  const size_t directory = tiff[4] | tiff[5] << 8 | tiff[6] << 16;
  const Buffer page(&tiff[directory], &tiff[directory] + 2 + 12 * tiff[directory] + 4);
  for (int i = 0; i < 4; ++i) tiff[directory + page.size() - 4 + i] = tiff.size() >> 8 * i & 0xFF;
  tiff.insert(tiff.end(), page.begin(), page.end());
  WriteFile("two.tif", tiff);
  EXPECT_THAT(Sh("framekiln encode two.tif -o out.mov"), Exits(1, "two.tif: has several pages"));

  Ffmpeg(Flat("red", "128x128") + "-frames:v 1 -pix_fmt rgb24 whole.png");
  Must("avifenc -s 10 --grid 2x2 whole.png tiles.avif");
  EXPECT_THAT(Sh("framekiln encode tiles.avif -o out.mov"),
              Exits(1, "tiles.avif: is an image made of tiles"));
  EXPECT_FALSE(std::filesystem::exists("out.mov"));
}

TEST_F(OddInput, AFileThatIsShorterThanItSaysFails) {
  const std::vector<std::pair<std::string, int>> cuts{
      {"in.avi", 61}, {"in.gif", 70}, {"in.mkv", 97}, {"in.webm", 99},
      {"in.flv", 80}, {"in.wmv", 60}, {"in.mxf", 98}, {"in.apng", 70}};
  for (const auto& [name, percent] : cuts) {
    Ffmpeg(Pictures("25", 4) + (name == "in.webm" ? "-deadline realtime " : "") + name);
    Must("framekiln encode " + name + " -fo out.mov");
    // FFmpeg 5.1 cannot read a GIF from a pipe.
    if (name != "in.gif") Must("cat " + name + " | framekiln decode - --format null");
    std::filesystem::resize_file(name, std::filesystem::file_size(name) * percent / 100);
    EXPECT_THAT(Sh("framekiln encode " + name + " -fo out.mov"), Exits(1, "cut off")) << name;
    EXPECT_GT(FrameCount("out.mov"), 40) << name;
  }
}

TEST_F(OddInput, BareFramesMayHaveZerosBetweenThem) {
  Ffmpeg(Pictures() + "-frames:v 1 -c:v prores_ks -f rawvideo one.icpf");
  Must("for gap in 100 1 70000 3; do cat one.icpf; head -c $gap /dev/zero; done > in.icpf");
  for (const std::string input : {"framekiln decode in.icpf", "cat in.icpf | framekiln decode -"}) {
    Must(input + " -fo out.y4m");
    EXPECT_EQ(FrameCount("out.y4m"), 4);
  }
}

TEST_F(OddInput, ThePlaceOfAPhonesClipIsNotNamedAsLost) {
  Ffmpeg(Pictures() +
         "-metadata location=+48.8577+002.2950/ -metadata location-eng=+48.8577+002.2950/ in.mp4");
  EXPECT_THAT(Must("framekiln encode in.mp4 -o out.mov"), Not(HasSubstr("not keep")));
  EXPECT_EQ(Probe("out.mov", "format_tags=location"), "+48.8577+002.2950/");
}

TEST_F(OddInput, AY4mRateIsNotGuessed) {
  const auto info = [](const std::string& rate) {
    return Sh("printf 'YUV4MPEG2 W2 H2 " + rate + "\\nFRAME\\nabcdef' | framekiln info -");
  };
  for (const std::string rate : {"F30", "F29.97:1", "F30000/1001", "F-30:1"})
    EXPECT_THAT(info(rate), Exits(1, rate + " is not a ratio"));
  EXPECT_THAT(info("F30000:1001\\r"), Exits(0, "30000/1001"));
}

TEST_F(OddInput, ACleanApertureThatCropsIsKeptOrNamed) {
  // FFmpeg gives uncompressed video one of the full size.
  Ffmpeg(Pictures("25", 0.2) + "-c:v v210 full.mov");
  EXPECT_THAT(Must("framekiln encode full.mov -o a.mkv"), Not(HasSubstr("clean aperture")));
  Patch("full.mov", "cropped.mov", "clap", 4, "\0\0\0\x58"s);
  EXPECT_THAT(Must("framekiln encode cropped.mov -o b.mkv"), HasSubstr("clean aperture"));
  EXPECT_THAT(Must("framekiln encode cropped.mov -o b.mov"), Not(HasSubstr("clean aperture")));
  EXPECT_THAT(model::Atom::Parse(ReadFile("b.mov")).First("stsd").body,
              HasSubstr("clap" + model::Words({88, 1, 64, 1})));
}

TEST_F(OddInput, TagsThatAreDroppedAreNamed) {
  Ffmpeg(Pictures() + Noise() +
         "-c:a pcm_s16le -metadata scene=12 -metadata:s:a language=fra in.mkv");
  EXPECT_THAT(Must("framekiln encode in.mkv -o out.mkv"), Not(HasSubstr("tags")));
  EXPECT_THAT(Must("framekiln encode in.mkv -o out.mov"), Not(HasSubstr("tags")));
  EXPECT_EQ(Probe("out.mov", "format_tags=scene"), "12");
  EXPECT_THAT(Must("framekiln encode in.mkv -o out.mxf"), HasSubstr("tags such as language"));
  EXPECT_THAT(Must("framekiln decode in.mkv -o out.y4m"), HasSubstr("tags such as SCENE"));
}

}  // namespace
}  // namespace kiln::test
