// The plugin in real pipelines.

#include "tool/footage_shell.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;

class Gstreamer : public FootageTest {
 protected:
  static std::string Command(const std::string& pipeline, const std::string& environment = "") {
    return environment +
           " G_DEBUG=fatal-criticals GST_REGISTRY=$PWD/registry GST_PLUGIN_PATH=$TOOLS/gstreamer "
           "gst-launch-1.0 -v " +
           pipeline;
  }
  static std::string Launch(const std::string& pipeline) { return Must(Command(pipeline)); }
  static std::string Source(const std::string& caps) {
    return "videotestsrc num-buffers=5 pattern=ball ! "
           "video/x-raw,width=192,height=96,framerate=30000/1001," +
           caps;
  }
};

TEST_F(Gstreamer, QtdemuxToOurDecoderGivesTheToolsPictures) {
  MakeVideo("in.mov",
            "-c:v prores_ks -profile:v 3 -vf format=yuv422p10le,"
            "setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc=smpte2084",
            "192x96");
  for (const auto& [theirs, ours] :
       {std::pair<std::string, std::string>{"I422_10LE", "yuv422p10le"},
        {"v210", "v210"},
        {"UYVY", "uyvy422"},
        {"BGRA", "bgra"},
        {"NV12", "nv12"}}) {
    Launch("filesrc location=in.mov ! qtdemux ! kilnproresdec ! video/x-raw,format=" + theirs +
           " ! filesink location=got");
    Must("framekiln decode in.mov -fo expected.yuv --pixel-format " + ours);
    EXPECT_TRUE(ReadFile("got") == ReadFile("expected.yuv")) << ours;
  }
  EXPECT_THAT(Launch("filesrc location=in.mov ! qtdemux ! kilnproresdec ! fakesink"),
              testing::ContainsRegex("I422_10LE.*bt2100-pq"));
}

TEST_F(Gstreamer, OurEncoderToQtmuxGivesAMovieThatFfmpegReads) {
  for (const auto& [profile, device] : {std::pair<std::string, std::string>{"proxy", "cpu"},
                                        {"hq", "auto"},
                                        {"lt", "vulkan"},
                                        {"4444xq", "cpu"}}) {
    Launch(Source("format=I422_10LE,colorimetry=bt709") +
           " ! tee name=t ! queue ! filesink location=source t. ! queue ! kilnproresenc profile=" +
           profile + " device=" + device + " ! qtmux ! filesink location=out.mov");
    Launch("filesrc location=out.mov ! qtdemux ! kilnproresdec device=" + device +
           " ! video/x-raw,format=I422_10LE ! filesink location=ours");
    Must("framekiln verify --strict out.mov");
    EXPECT_THAT(
        Must("ffprobe -v error -show_entries stream=profile,r_frame_rate,nb_frames,color_space -of "
             "csv=p=0 out.mov | tr A-Z a-z"),
        HasSubstr((profile == "4444xq" ? "xq" : profile) + ",bt709,30000/1001,5"));
    Must(
        "ffmpeg -v error -y -f rawvideo -pix_fmt yuv422p10le -s 192x96 -i source -strict -1 "
        "source.y4m && ffmpeg -v error -xerror -y -i out.mov -strict -1 back.y4m && framekiln "
        "compare source.y4m back.y4m --min-psnr 45");
    Ffmpeg("-f rawvideo -pix_fmt yuv422p10le -s 192x96 -i ours -strict -1 ours.y4m");
    Must("framekiln compare source.y4m ours.y4m --min-psnr 45");
  }
}

TEST_F(Gstreamer, AlphaFieldsAndTheCapsProfileAreKept) {
  Launch(Source("format=RGBA") + " ! kilnproresenc ! qtmux ! filesink location=alpha.mov");
  EXPECT_EQ(Info("alpha.mov")["alpha"], true);
  EXPECT_THAT(Launch("filesrc location=alpha.mov ! qtdemux ! kilnproresdec ! fakesink"),
              testing::ContainsRegex("format=.string.(RGBA64_LE|A444_1[26]LE)"));

  Launch(Source("format=UYVY,interlace-mode=interleaved,field-order=top-field-first") +
         " ! kilnproresenc ! video/x-prores,variant=lt ! qtmux ! filesink location=fields.mov");
  EXPECT_EQ(Info("fields.mov")["field_order"], "top field first");
  EXPECT_EQ(Info("fields.mov")["profile"], "Apple ProRes 422 LT");
  EXPECT_THAT(Launch("filesrc location=fields.mov ! qtdemux ! kilnproresdec ! fakesink"),
              testing::ContainsRegex("x-raw.*top-field-first"));
}

TEST_F(Gstreamer, PyrowaveMakesARoundTripWithinItsBudget) {
  for (const auto& [caps, name] :
       {std::pair<std::string, std::string>{"I420", "yuv420p"}, {"Y444_10LE", "yuv444p10le"}}) {
    for (const std::string device : {"cpu", "vulkan"}) {
      Launch(
          Source("colorimetry=bt709,format=" + caps) +
          " ! tee name=t ! queue ! filesink location=source t. ! queue ! kilnpyrowaveenc "
          "bytes-per-frame=1500 device=" +
          device +
          " ! tee name=u ! queue ! filesink location=coded u. ! queue ! kilnpyrowavedec device=" +
          device + " ! filesink location=back");
      EXPECT_LE(ReadFile("coded").size(), 5 * 1500);
      Must("for f in source back; do ffmpeg -v error -y -f rawvideo -pix_fmt " + name +
           " -s 192x96 -i $f -strict -1 $f.y4m; done; framekiln compare source.y4m back.y4m "
           "--min-psnr 40");
    }
  }
}

TEST_F(Gstreamer, ADepthOf24MeansOpaqueBothWays) {
  Ffmpeg(Flat("red@0.5") + "-c:v prores_ks -pix_fmt yuva444p10le matte.mov");
  ChangeAtoms("matte.mov", "opaque.mov",
              [](model::Atom& root) { root.First("stsd").body[91] = 24; });
  for (const auto& [name, alpha] :
       {std::pair<std::string, int>{"matte.mov", 128}, {"opaque.mov", 255}}) {
    Launch("filesrc location=" + name +
           " ! qtdemux ! kilnproresdec ! video/x-raw,format=RGBA ! filesink location=got");
    EXPECT_NEAR(ReadFile("got").back(), alpha, 1) << name;
  }
  for (const auto& [format, depth] : {std::pair<std::string, int>{"Y444", 24}, {"RGBA", 32}}) {
    Launch(Source("format=" + format) + " ! kilnproresenc ! qtmux ! filesink location=out.mov");
    EXPECT_EQ(model::Atom::Parse(ReadFile("out.mov")).First("stsd").Field(90, 2), depth) << format;
  }
}

TEST_F(Gstreamer, StatedCapsHoldOverBlankColourBits) {
  // Full range with centred chroma leaves every bit zero, as upstream does.
  Launch(
      "videotestsrc num-buffers=1 ! "
      "video/x-raw,format=I420,width=64,height=64,colorimetry=1:3:7:1,chroma-site=jpeg ! "
      "kilnpyrowaveenc ! filesink location=frame");
  ASSERT_EQ(ReadFile("frame")[7], 0);
  const std::string text = Launch(
      "filesrc location=frame blocksize=100000 ! "
      "video/x-pyrowave,width=64,height=64,colorimetry=bt709,framerate=25/1 "
      "! kilnpyrowavedec ! fakesink");
  EXPECT_THAT(text, testing::ContainsRegex("x-raw[^\n]*colorimetry=.string.bt709"));
}

TEST_F(Gstreamer, FramesThatStopStatingTheirColourKeepIt) {
  const std::string source =
      Flat("0xC83CF0") +
      "-frames:v 1 -c:v prores_ks -f rawvideo -vf "
      "scale=out_color_matrix=bt2020,format=yuv422p10le,setparams=colorspace=";
  Ffmpeg(source + "bt2020nc 0.icpf");
  Ffmpeg(source + "unknown 1.icpf");
  Launch(
      "multifilesrc location=%d.icpf caps=video/x-prores,framerate=25/1 ! kilnproresdec ! "
      "video/x-raw,format=RGBA ! filesink location=got");
  const Buffer got = ReadFile("got");
  ASSERT_EQ(got.size(), 2 * 64 * 32 * 4);
  EXPECT_THAT(std::vector<int>(got.end() - 4, got.end()), IsColor(200, 60, 240));
}

TEST_F(Gstreamer, AListOfVariantsAndADoubledPrefixBothWork) {
  Launch(
      Source("format=UYVY") +
      " ! kilnproresenc ! 'video/x-prores,variant={lt,proxy}' ! qtmux ! filesink location=out.mov");
  EXPECT_EQ(Probe("out.mov", "stream=profile"), "LT");
  KILN_REQUIRE_VECTORS()
  Launch(
      "filesrc location=$VECTORS/prores/bars-1080i-bff.mkv ! matroskademux ! kilnproresdec ! "
      "filesink location=got");
  Must("framekiln decode $VECTORS/prores/bars-1080i-bff.mkv -qo - --format raw | cmp - got");
}

// The sink is told that every frame is ten seconds late, so nothing here depends on speed.
TEST_F(Gstreamer, LateFramesAreDroppedBeforeTheyAreDecoded) {
  Ffmpeg(Pictures() + "-c:v prores_ks plain.mov");
  Buffer bytes = ReadFile("plain.mov");
  std::ranges::find_end(bytes, std::string_view("icpf")).front() = 'x';
  WriteFile("in.mov", bytes);
  const std::string pipeline =
      "filesrc location=in.mov ! qtdemux ! kilnproresdec ! fakesink sync=true "
      "ts-offset=-10000000000 ";
  EXPECT_THAT(Launch(pipeline + "qos=false"), HasSubstr("frame 24 is left out"));
  EXPECT_THAT(Launch(pipeline + "qos=true"), testing::Not(HasSubstr("frame 24 is left out")));
}

TEST_F(Gstreamer, DecodebinChoosesOursWhenItIsGivenTheRank) {
  MakeVideo("in.mov", "-c:v prores_ks");
  const std::string pipeline = "filesrc location=in.mov ! decodebin ! fakesink";
  EXPECT_THAT(Must(Command(pipeline, "GST_PLUGIN_FEATURE_RANK=kilnproresdec:MAX")),
              HasSubstr("KilnProResDecoder"));
  EXPECT_THAT(Launch(pipeline), HasSubstr("avdec_prores"));
}

TEST_F(Gstreamer, DamageIsAWarningAndWhatCannotBeCodedAnError) {
  MakeVideo("in.y4m", "-pix_fmt yuv422p10le");
  Must("framekiln encode in.y4m -o in.mov");
  Buffer bytes = ReadFile("in.mov");
  std::ranges::find_end(bytes, std::string_view("icpf")).begin()[152 + 8 + 2 * 12 + 1] = 0;
  WriteFile("in.mov", bytes);
  EXPECT_THAT(Launch("filesrc location=in.mov ! qtdemux ! kilnproresdec ! filesink location=got"),
              HasSubstr("frame 4 is damaged"));
  EXPECT_EQ(ReadFile("got").size(), 5 * 160 * 96 * 4);
  // gst-launch misses an error that comes before its loop, and would then wait for the sink.
  EXPECT_THAT(Sh(Command(Source("format=P010_10LE,colorimetry=bt2100-hlg") +
                         " ! kilnpyrowaveenc ! fakesink async=false")),
              Exits(1, "(HLG)"));
}

}  // namespace
}  // namespace kiln::test
