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
  EXPECT_THAT(Sh("framekiln encode %d.dpx -o out.mov"), Exits(1, "cannot be decoded"));
  EXPECT_EQ(Info("out.mov")["frames"], 4);
}

TEST_F(OddInput, AY4mRateIsNotGuessed) {
  const auto info = [](const std::string& rate) {
    return Sh("printf 'YUV4MPEG2 W2 H2 " + rate + "\\nFRAME\\nabcdef' | framekiln info -");
  };
  for (const std::string rate : {"F30", "F29.97:1", "F30000/1001", "F-30:1"})
    EXPECT_THAT(info(rate), Exits(1, rate + " is not a ratio"));
  EXPECT_THAT(info("F30000:1001\\r"), Exits(0, "30000/1001"));
}

TEST_F(OddInput, ACleanApertureThatCropsIsNamed) {
  // FFmpeg gives uncompressed video one of the full size.
  Ffmpeg(Pictures("25", 0.2) + "-c:v v210 full.mov");
  EXPECT_THAT(Must("framekiln encode full.mov -o a.mov"), Not(HasSubstr("clean aperture")));
  Patch("full.mov", "cropped.mov", "clap", 4, "\0\0\0\x58"s);
  EXPECT_THAT(Must("framekiln encode cropped.mov -o b.mov"), HasSubstr("clean aperture"));
}

TEST_F(OddInput, TagsThatAreDroppedAreNamed) {
  Ffmpeg(Pictures() + Noise() +
         "-c:a pcm_s16le -metadata scene=12 -metadata:s:a language=fra in.mkv");
  EXPECT_THAT(Must("framekiln encode in.mkv -o out.mkv"), Not(HasSubstr("tags")));
  EXPECT_THAT(Must("framekiln encode in.mkv -o out.mov"), HasSubstr("tags such as SCENE"));
  EXPECT_THAT(Must("framekiln encode in.mkv -o out.mxf"), HasSubstr("tags such as language"));
  EXPECT_THAT(Must("framekiln decode in.mkv -o out.y4m"), HasSubstr("tags such as SCENE"));
}

}  // namespace
}  // namespace kiln::test
