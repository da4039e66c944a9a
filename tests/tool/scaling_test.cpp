// --size and --crop, and the rotation and the clean aperture of outputs that have no label for
// them.

#include "tool/edit_shell.hpp"

namespace kiln::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Scaling = EditTest;

TEST_F(Scaling, EveryKindOfInputIsCroppedAndScaledAsFfmpegDoesIt) {
  MakeSmooth("prores.mov");
  MakeSmooth("h264.mov", "-c:v libx264 -qp 0 -pix_fmt yuv420p");
  Must("framekiln encode prores.mov -o wave.pwv1 --bytes-per-frame 1M");
  for (const std::string input : {"prores.mov", "h264.mov", "wave.pwv1"}) {
    for (const auto& [options, filters] :
         {std::pair<std::string, std::string>{"--size 120x", "scale=120:80"},
          {"--size x200", "scale=300:200"},
          {"--size half", "scale=96:64"},
          {"--crop 100x60+30+20", "crop=100:60:30:20"},
          {"--crop 100x60+30+20 --size 64x48", "crop=100:60:30:20,scale=64:48"}}) {
      const std::string original = input == "h264.mov" ? input : "prores.mov";
      Must("framekiln encode " + input + " -fo out.mov " + options + " && framekiln decode " +
           input + " -fo %d.png " + options);
      EXPECT_GT(PsnrAgainst("out.mov", original, filters), 38) << input << options;
      EXPECT_GT(PsnrAgainst("%d.png", original, filters), 38) << input << options;
    }
  }
}

TEST_F(Scaling, ACropAloneKeepsItsSamples) {
  MakeSmooth("in.mkv", "-c:v ffv1 -pix_fmt yuv420p");
  EXPECT_EQ(Must("framekiln decode in.mkv --crop 100x60+30+20 -qo - --format raw | cksum"),
            Must("ffmpeg -v error -i in.mkv -vf crop=100:60:30:20 -f rawvideo - | cksum"));
}

TEST_F(Scaling, TheDocumentedProxyHasAllThatRelinkingNeeds) {
  MakeSmooth(
      "clip.mov",
      "-c:v prores_ks -timecode 10:00:00:07 -metadata:s:v reel_name=A001 -color_trc arib-std-b67 "
      "-vf setsar=4/3,setparams=colorspace=bt709:color_primaries=bt709:color_trc=arib-std-b67",
      "1440x120");
  EXPECT_THAT(RunRecipe("One proxy"), Not(HasSubstr("does not keep")));
  EXPECT_EQ(Probe("proxy.mov", "stream=profile,width,height,display_aspect_ratio"),
            "Proxy 1280 106 16:1");
  const std::string kept =
      "stream=color_transfer,color_space,r_frame_rate,nb_frames:stream_tags=timecode";
  EXPECT_EQ(Probe("proxy.mov", kept), Probe("clip.mov", kept));
  EXPECT_EQ(Probe("proxy.mov", "stream_tags=reel_name", "d"), "A001");
  EXPECT_TRUE(SoundOf("proxy.mov") == SoundOf("clip.mov"));
}

TEST_F(Scaling, ThePictureKeepsItsShape) {
  MakeSmooth("in.mov");
  for (const std::string output : {"out.mov", "out.mkv", "out.y4m"}) {
    Must((output == "out.y4m" ? "framekiln decode" : "framekiln encode") +
         (" in.mov --size 64x64 -o " + output));
    EXPECT_EQ(Probe(output, "stream=width,height,display_aspect_ratio"), "64 64 3:2") << output;
  }
  EXPECT_THAT(Must("framekiln decode out.mov -o still.png --frames 1 --size 90x"),
              Not(HasSubstr("aspect")));
  EXPECT_EQ(SizeOf("still.png"), "90 60");
}

TEST_F(Scaling, AMatrixThatIsGuessedFromTheSizeSurvivesIt) {
  Ffmpeg(Flat("0xC83CF0", "1280x32") + "-vf scale=out_color_matrix=bt709,format=yuv444p in.y4m");
  Must(
      "framekiln encode in.y4m -o small.mov --size 64x && framekiln encode in.y4m -o filtered.mov "
      "--filter scale=64:2");
  Must(
      "framekiln encode in.y4m -o large.mov && framekiln encode large.mov -o half.mov --size half");
  for (const std::string output : {"small.mov", "filtered.mov", "half.mov"})
    EXPECT_THAT(LastPixel(output), IsColor(0xC8, 0x3C, 0xF0)) << output;
}

TEST_F(Scaling, FieldsStayApart) {
  const std::string fields =
      "-f lavfi -i "
      "\"color=s=96x68:r=25:d=0.2,format=yuv422p,geq=lum='50+150*mod(Y,2)':cb=128:cr=128\" ";
  Ffmpeg(fields + "-vf setfield=tff -c:v prores_ks -flags +ildct prores.mov");
  Ffmpeg(fields + "-vf setfield=tff fields.y4m");
  Ffmpeg(fields + "-c:v prores_ks unmarked.mov");
  for (const std::string input : {"prores.mov", "fields.y4m", "unmarked.mov --field-order top"}) {
    for (const auto& [size, expected] : {std::pair<std::string, std::string>{"60x40", "60:40"},
                                         {"half", "48:34"},
                                         {"quarter", "24:18"}}) {
      Must("framekiln encode " + input + " -fo out.mov --size " + size);
      EXPECT_EQ(Info("out.mov")["field_order"], "top field first");
      EXPECT_GT(PsnrAgainst("out.mov", "fields.y4m", "scale=" + expected + ":interl=1"), 40)
          << input << size;
    }
  }
  EXPECT_THAT(Sh("framekiln encode prores.mov -o a.mov --size 60x41"),
              Exits(1, "even count of rows, not 41"));
  EXPECT_THAT(Sh("framekiln encode prores.mov -o a.mov --crop 60x40+0+1"),
              Exits(1, "whole pairs of rows"));
}

TEST_F(Scaling, AMovieKeepsItsRotationAndItsAperture) {
  MakeSmooth("flat.mov");
  AddRotation("flat.mov", "turned.mov");
  AddAperture("turned.mov", "in.mov");
  const auto aperture_after = [](const std::string& options) {
    EXPECT_THAT(Must("framekiln encode in.mov -fo out.mov " + options), Not(HasSubstr("input's")));
    EXPECT_EQ(Probe("out.mov", "stream_side_data=rotation"), "-90");
    return Info("out.mov")["clean_aperture"].dump();
  };
  EXPECT_EQ(aperture_after("--size half"), R"({"height":48.0,"width":80.0,"x":2.0,"y":-2.0})");
  EXPECT_EQ(aperture_after("--size 120x"), R"({"height":60.0,"width":100.0,"x":2.5,"y":-2.5})");
  EXPECT_EQ(aperture_after("--crop 100x60+0+0"),
            R"({"height":48.0,"width":80.0,"x":10.0,"y":6.0})");
  EXPECT_EQ(aperture_after("--crop 100x60+30+20"), "null");
}

TEST_F(Scaling, OtherOutputsHaveThemAppliedButPlanesDoNot) {
  for (const std::string codec : {"prores_ks -profile:v 3", "libx264 -qp 0 -pix_fmt yuv420p"}) {
    MakeSmooth("flat.mov", "-c:v " + codec);
    AddRotation("flat.mov", "turned.mov");
    AddAperture("turned.mov", "in.mov");
    const std::string shown = "format=yuv444p12,crop=160:96:20:12,transpose=clock";
    EXPECT_THAT(Must("framekiln decode in.mov -fo %d.png"),
                HasSubstr("clean aperture (crop) and rotation applied"));
    EXPECT_GT(PsnrAgainst("%d.png", "flat.mov", shown), 40) << codec;
    Must("framekiln decode in.mov -fo %d.png --crop 60x100+6+20 --size 30x");
    EXPECT_GT(PsnrAgainst("%d.png", "flat.mov", shown + ",crop=60:100:6:20,scale=30:50"), 38)
        << codec;

    Must(
        "framekiln encode in.mov -fo out.mxf && framekiln encode in.mov -fo out.pwv1 && framekiln "
        "decode out.pwv1 -fo %d.png");
    EXPECT_GT(PsnrAgainst("out.mxf", "flat.mov", shown), 38) << codec;
    EXPECT_EQ(Probe("out.mxf", "stream=profile"), "HQ");
    EXPECT_EQ(SizeOf("0.png"), "96 160");

    EXPECT_THAT(Must("framekiln decode in.mov -fo out.y4m"), HasSubstr("rotation, clean aperture"));
    Must("framekiln decode flat.mov -qo - | cmp - out.y4m");
  }
}

TEST_F(Scaling, ImagesAreTurnedEveryWayAsFfmpegTurnsThem) {
  MakeSmooth("flat.mov", "-c:v png", "70x38");
  constexpr uint32_t kOne = 0x10000;
  constexpr uint32_t kMinusOne = 0xFFFF0000;
  for (const uint32_t first : {kOne, kMinusOne}) {
    for (const uint32_t second : {kOne, kMinusOne}) {
      for (const std::string& matrix :
           {model::Words({first, 0, 0, 0, second}), model::Words({0, first, 0, second, 0})}) {
        ChangeAtoms("flat.mov", "in.mov",
                    [&](model::Atom& root) { root.First("tkhd").body.replace(40, 20, matrix); });
        Must(
            "framekiln decode in.mov -fo whole.png --frames 1 && framekiln decode in.mov -fo "
            "part.png --frames 1 --crop 20x10+3+5");
        const std::string sum = " -frames:v 1 -pix_fmt rgb24 -f rawvideo - | cksum";
        EXPECT_EQ(Must("ffmpeg -v error -i whole.png" + sum),
                  Must("ffmpeg -v error -i in.mov" + sum));
        EXPECT_EQ(Must("ffmpeg -v error -i part.png" + sum),
                  Must("ffmpeg -v error -i in.mov -vf crop=20:10:3:5" + sum));
      }
    }
  }
}

TEST_F(Scaling, WhatDoesNotFitIsRefusedBeforeAnyOutput) {
  MakeSmooth("in.mov");
  const auto encode = [](const std::string& options) {
    return Sh("framekiln encode in.mov -o out.mov " + options);
  };
  EXPECT_THAT(encode("--crop 100x100+93+0"),
              Exits(1, "--crop 100x100+93+0 reaches outside its picture of 192x128"));
  EXPECT_THAT(encode("--size 9000x9000"), Exits(1, "over the limit"));
  for (const std::string size : {"x", "0x10", "720p", "10x-2"})
    EXPECT_THAT(encode("--size " + size), Exits(2, size + " is not a size"));
  for (const std::string crop : {"0x10+0+0", "10x10", "10:10:0:0"})
    EXPECT_THAT(encode("--crop " + crop), Exits(2, crop + " is not a size and a corner"));
  EXPECT_THAT(Files(), ElementsAre("in.mov"));
}

}  // namespace
}  // namespace kiln::test
