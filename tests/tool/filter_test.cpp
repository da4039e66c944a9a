// --filter and --constant-rate, with the recipes of docs/proxies.md.

#include "tool/edit_shell.hpp"

namespace kiln::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Filter = EditTest;

TEST_F(Filter, GivesThePicturesThatFfmpegDoes) {
  Ffmpeg(Pictures() + "-c:v libx264 in.mp4");
  for (const std::string graph :
       {"hflip", "split[a][b];[b]negate[c];[a][c]hstack", "[in]crop=64:32,tmix=3[out]", "reverse",
        "trim=start_frame=3:end_frame=9", "format=yuv411p,format=yuv444p10le"}) {
    EXPECT_EQ(Must("framekiln decode in.mp4 -qo - --format raw --filter '" + graph + "' | cksum"),
              Must("ffmpeg -v error -i in.mp4 -vf '" + graph +
                   "' -fps_mode passthrough -f rawvideo - | cksum"))
        << graph;
  }
}

TEST_F(Filter, OneThatDoesNothingChangesNothing) {
  Ffmpeg(
      "-itsoffset 0.2 " + Pictures("30000/1001") + Noise() +
      R"(-vf 'select=not(between(n\,5\,7)),setsar=4/3' -fps_mode passthrough -c:v prores_ks -c:a pcm_s16le -timecode '00:59:59;28' in.mov)");
  Ffmpeg(Pictures() + "in.y4m");
  for (const std::string input : {"in.mov", "in.mov --start 7 --end 20", "in.y4m"}) {
    EXPECT_THAT(Sh("framekiln encode " + input + " -fo a.mov && framekiln encode " + input +
                   " -fo b.mov --filter null && cmp a.mov b.mov"),
                Exits(0))
        << input;
  }
}

TEST_F(Filter, TheOutputFollowsTheGraph) {
  MakeSmooth("in.mov", "-c:v prores_ks -timecode 01:00:00:10");
  Must(
      "framekiln encode in.mov -o out.mov --size half --filter "
      "'pad=120:64,setsar=2,fps=50,setfield=bff,setparams=color_trc=smpte2084'");
  EXPECT_EQ(Probe("out.mov",
                  "stream=width,height,sample_aspect_ratio,color_transfer,r_frame_rate,nb_frames:"
                  "stream_tags=timecode"),
            "120 64 2:1 smpte2084 50/1 10 01:00:00:20");
  EXPECT_EQ(Info("out.mov")["field_order"], "bottom field first");
  EXPECT_TRUE(SoundOf("out.mov") == SoundOf("in.mov"));

  Must("framekiln encode in.mov -o cut.mov --start 1 --filter trim=start_frame=1:end_frame=3");
  EXPECT_EQ(Probe("cut.mov", "stream=start_time,nb_frames:stream_tags=timecode"),
            "0.000000 2 01:00:00:12");
  EXPECT_TRUE(SoundOf("cut.mov") == SoundOf("in.mov", 0, "-af atrim=0.08:0.16"));

  Must("framekiln encode in.mov -o keyed.mov --filter chromakey=black");
  EXPECT_EQ(Probe("keyed.mov", "stream=profile"), "4444");
}

TEST_F(Filter, ColoursSurviveFiltersThatDoNotLabelThem) {
  Ffmpeg(Flat("0xC83CF0") +
         "-vf scale=out_color_matrix=bt709,format=yuv444p10le -colorspace bt709 -c:v ffv1 in.mkv");
  for (const std::string graph : {"format=gbrp10le", "format=gbrp10le,format=yuv422p10le",
                                  "split,hstack", "format=gbrpf32le", "format=yuvj444p"}) {
    Must("framekiln encode in.mkv -fo out.mov --filter " + graph);
    EXPECT_THAT(LastPixel("out.mov"), IsColor(0xC8, 0x3C, 0xF0)) << graph;
  }
}

TEST_F(Filter, GetsItsPicturesUpright) {
  MakeSmooth("flat.mov");
  AddRotation("flat.mov", "turned.mov");
  AddAperture("turned.mov", "in.mov");
  Must("framekiln encode in.mov -o out.mov --size 96x --filter hflip");
  EXPECT_GT(
      PsnrAgainst("out.mov", "flat.mov", "scale=96:64,format=yuv444p12,transpose=clock,hflip"), 38);
  EXPECT_EQ(Probe("out.mov", "stream_side_data=rotation"), "");
  EXPECT_EQ(Info("out.mov")["clean_aperture"].dump(),
            R"({"height":80.0,"width":48.0,"x":2.0,"y":2.0})");
  EXPECT_THAT(Must("framekiln encode in.mov -o small.mov --filter scale=64:96"),
              HasSubstr("does not keep the input's clean aperture"));
}

TEST_F(Filter, ABadGraphIsNamedBeforeAnyOutput) {
  MakeSmooth("in.mov");
  const auto encode = [](const std::string& graph) {
    return Sh("framekiln encode in.mov -o out.mov --filter '" + graph + "'");
  };
  EXPECT_THAT(encode("hflip,sharpn"), Exits(2, "No such filter: 'sharpn'"));
  EXPECT_THAT(encode("eq=gama=2"), Exits(2, "'gama'"));
  for (const std::string graph : {"split", "overlay", "testsrc", "volume=2"})
    EXPECT_THAT(encode(graph), Exits(2, graph + "\": must take one video and give one"));
  EXPECT_THAT(encode("lut3d=lost.cube"), Exits(2, "lost.cube"));
  EXPECT_THAT(encode("crop=500:500"), Exits(1, "cannot apply --filter to it: Invalid too big"));
  EXPECT_THAT(encode("select=0"), Exits(1, "has no frame left after --filter"));
  EXPECT_THAT(encode("scale=w=64+2*n:h=64:eval=frame"), Exits(1, "changes size"));
  EXPECT_THAT(Sh("framekiln encode in.mov -o out/ --filter sharpn"), Exits(2, "sharpn"));
  EXPECT_THAT(Files(), ElementsAre("in.mov"));
}

TEST_F(Filter, TheRecipeAppliesALut) {
  Ffmpeg(Flat("0xC83C78") +
         "-vf scale=out_color_matrix=bt2020,format=yuv422p10le,"
         "setparams=colorspace=bt2020nc:color_primaries=bt2020 -c:v prores_ks plain.mov");
  ChangeAtoms("plain.mov", "log.mov", [](model::Atom& root) {
    root.First("trak").Extend({"logs", "com.apple.rec2020.apple-log"});
  });
  // It swaps red and blue.
  Must("(echo LUT_3D_SIZE 2; printf '%s\\n' {0,1}\\ {0,1}\\ {0,1}) > look.cube");
  RunRecipe("Apply a LUT");
  EXPECT_THAT(LastPixel("graded.mov"), IsColor(0x78, 0x3C, 0xC8));
  EXPECT_EQ(Probe("graded.mov", "stream=profile,width,color_space,color_transfer,color_primaries"),
            "Proxy 32 bt709 bt709 bt709");
  EXPECT_FALSE(Info("graded.mov").contains("log_curve"));
}

TEST_F(Filter, TheRecipeToneMaps) {
  MakeSmooth("hdr.mov",
             "-c:v libx265 -pix_fmt yuv420p10le -colorspace bt2020nc -color_primaries bt2020 "
             "-color_trc smpte2084 "
             "-vf setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc=smpte2084 "
             "-x265-params log-level=none:max-cll=400,100");
  ASSERT_TRUE(Info("hdr.mov").contains("light_levels"));
  const bool has_zimg = Sh("ffmpeg -v error -filters | grep -c ' zscale '").status == 0;
  RunRecipe(has_zimg ? "Tone-map HDR to SDR" : "Tone-map without zimg");
  EXPECT_EQ(Probe("sdr.mov", "stream=color_space,color_transfer,color_primaries"),
            "bt709 bt709 bt709");
  EXPECT_FALSE(Info("sdr.mov").contains("light_levels"));
  const std::string graph =
      has_zimg
          ? "zscale=t=linear:npl=100,format=gbrpf32le,zscale=p=bt709,tonemap=hable:desat=0,"
            "zscale=t=bt709:m=bt709:r=limited,format=yuv422p10le"
          : "scale=out_transfer=bt709:out_primaries=bt709:out_color_matrix=bt709:intent=perceptual";
  EXPECT_GT(PsnrAgainst("sdr.mov", "hdr.mov", "scale=96:64," + graph), 32);
}

TEST_F(Filter, TheRecipeDeinterlaces) {
  for (const std::string order : {"tff", "bff"}) {
    Ffmpeg(
        Pictures("50") + Noise() + "-vf interlace=" + order +
        " -c:v prores_ks -profile:v 3 -flags +ildct -c:a pcm_s16le -timecode 01:00:00:03 tape.mov");
    Must("rm -f progressive.mov");
    RunRecipe("Deinterlace");
    EXPECT_EQ(Probe("progressive.mov",
                    "stream=field_order,r_frame_rate,duration,nb_frames:stream_tags=timecode"),
              "progressive 50/1 1.000000 50 01:00:00:06");
    EXPECT_GT(PsnrAgainst("progressive.mov", "tape.mov", "bwdif=mode=send_field:parity=" + order),
              40);
    EXPECT_TRUE(SoundOf("progressive.mov") == SoundOf("tape.mov"));
  }
}

TEST_F(Filter, TheRecipeBurnsInEachFramesTimecode) {
  Ffmpeg(
      "-f lavfi -i color=gray:s=640x360:r=30000/1001 -frames:v 4 -c:v prores_ks -timecode "
      "'00:00:59;28' clip.mov");
  RunRecipe("Burn in the timecode");
  const auto psnr_from = [](const std::string& frames) {
    return PsnrAgainst("review.mov", "clip.mov",
                       R"(scale=1280:720,drawtext=timecode='00\:00\:59\;)" + frames +
                           "':r=30000/1001:font=monospace:fontsize=h/"
                           "12:fontcolor=white:box=1:boxcolor=black:x=(w-tw)/2:y=h-2*lh");
  };
  EXPECT_GT(psnr_from("28"), 45);
  EXPECT_LT(psnr_from("27"), 40);
}

TEST_F(Filter, AConstantRateRepeatsAndDropsAsFfmpegDoes) {
  Ffmpeg(
      Pictures("60", 2) + Noise(48000, 2) +
      R"(-vf 'select=lt(n\,20)+gt(n\,70)*not(mod(n\,3))+eq(n\,119)' -fps_mode passthrough -c:v libx264 -bf 0 -c:a pcm_s16le -timecode 01:00:00:30 phone.mov)");
  Must("mv phone.mov phone.mp4");
  EXPECT_THAT(RunRecipe("Phone and screen recordings"), Not(HasSubstr("does not keep")));
  EXPECT_EQ(
      Probe("steady.mov", "stream=r_frame_rate,avg_frame_rate,nb_frames:stream_tags=timecode"),
      "30/1 30/1 60 01:00:00:15");
  EXPECT_TRUE(SoundOf("steady.mov") == SoundOf("phone.mp4"));
  Ffmpeg("-i phone.mp4 -vf fps=30 -c:v ffv1 -an theirs.mkv");
  Must("framekiln encode theirs.mkv -o theirs.mov --profile lt");
  EXPECT_TRUE(FramesOf("steady.mov") == FramesOf("theirs.mov"));

  Must(
      "framekiln encode phone.mp4 -o ntsc.mxf --constant-rate 29.97 --start 6 --timecode "
      "'10:00:00;29'");
  EXPECT_EQ(Probe("ntsc.mxf", "stream=r_frame_rate:format_tags=timecode"),
            "30000/1001 10:00:00;29");
  EXPECT_EQ(FrameCount("ntsc.mxf"), 57);
  EXPECT_TRUE(SoundOf("ntsc.mxf", 0, "-t 1") == SoundOf("phone.mp4", 0, "-af atrim=0.1:1.1"));
}

TEST_F(Filter, AClipShorterThanAFrameOfTheNewRateStillGivesOne) {
  Ffmpeg(Pictures("120") + "-frames:v 1 in.mov");
  Must("framekiln encode in.mov -o out.mov --constant-rate 24");
  EXPECT_EQ(Probe("out.mov", "stream=r_frame_rate,nb_frames"), "24/1 1");
}

TEST_F(Filter, WhatCameBeforeAChangeOrACutIsKept) {
  MakeVideo("a.h264", "", "96x64");
  MakeVideo("b.h264", "", "64x64");
  MakeVideo("whole.y4m");
  Must("cat a.h264 b.h264 > in.h264 && head -c -100 whole.y4m > cut.y4m");
  for (const std::string options : {"--filter tmix", "--size 32x"}) {
    EXPECT_THAT(Sh("framekiln encode in.h264 -fo out.mov " + options),
                Exits(1, "give --start 5 for the rest"));
    EXPECT_EQ(FrameCount("out.mov"), 5);
    EXPECT_THAT(Sh("framekiln encode - -fo out.mov < cut.y4m " + options), Exits(1, "is cut off"));
    EXPECT_EQ(FrameCount("out.mov"), 4);
  }
}

TEST_F(Filter, TimeIsKeptFarIntoAClip) {
  Ffmpeg("-f lavfi -i color=s=16x16:r=1:d=4000 -c:v ffv1 -metadata timecode=00:00:00:00 in.mkv");
  Must("framekiln encode in.mkv -o out.mov --start 3998 --constant-rate 25");
  EXPECT_EQ(Probe("out.mov", "stream=start_time,nb_frames:stream_tags=timecode"),
            "0.000000 50 01:06:38:00");

  Ffmpeg(Pictures("60000/1001") + "-timecode '00:01:00;08' drop.mov");
  Must("framekiln encode drop.mov -o slow.mov --constant-rate 29.97");
  EXPECT_EQ(Probe("slow.mov", "stream_tags=timecode"), "00:01:00;04");
}

}  // namespace
}  // namespace kiln::test
