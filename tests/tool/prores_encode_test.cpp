// Our ProRes files, as FFmpeg and the verifier see them.

#include "tool/prores_shell.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;

class ProresWriting : public ProresShellTest {
 protected:
  static std::string Ffprobe(const std::string& path, const std::string& entries) {
    return Must("ffprobe -v error -select_streams v -show_entries stream=" + entries +
                " -of csv=p=0 " + path + " | head -n 1 | tr -d '\\n'");
  }
};

TEST_F(ProresWriting, TakesTheGpuOnlyWhenAskedByName) {
  MakeVideo("in.y4m", "-pix_fmt yuv422p10le -vf setfield=tff", "176x96", 3);
  EXPECT_THAT(Sh("framekiln encode in.y4m -o cpu.mov"), Exits(0, "thread"));
  EXPECT_THAT(Must("framekiln encode in.y4m -o gpu.mov --device vulkan"),
              testing::Not(testing::HasSubstr("thread")));
  Must("framekiln verify gpu.mov && framekiln compare in.y4m gpu.mov --min-psnr 50");
  ExpectAsFfmpeg("gpu.mov");
  EXPECT_THAT(Must("framekiln decode gpu.mov -o gpu.y4m --device vulkan"),
              testing::Not(testing::HasSubstr("thread")));
  Must("framekiln compare gpu.mov gpu.y4m --min-psnr 66");
  EXPECT_THAT(Sh("framekiln encode in.y4m -o best.mov --device vulkan --effort best"),
              Exits(1, "on the CPU"));
}

TEST_F(ProresWriting, EveryProfileInEveryContainer) {
  MakeVideo("in.mkv",
            "-c:v ffv1 -vf format=yuv422p12le,"
            "setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc=smpte2084",
            "350x200", 2);
  for (const auto& [profile, seen] : {std::pair{"proxy", "Proxy,yuv422p10le"},
                                      {"lt", "LT,yuv422p10le"},
                                      {"standard", "Standard,yuv422p10le"},
                                      {"hq", "HQ,yuv422p10le"},
                                      {"4444", "4444,yuv444p12le"},
                                      {"4444xq", "XQ,yuv444p12le"}}) {
    for (const std::string file : {"a.mov", "a.mxf", "a.mkv"}) {
      SCOPED_TRACE(file + " " + profile);
      Must("framekiln encode in.mkv -fo " + file + " --profile " + profile);
      EXPECT_EQ(
          Ffprobe(file, "profile,pix_fmt,color_space,color_transfer,color_primaries,r_frame_rate"),
          seen + std::string(",bt2020nc,smpte2084,bt2020,30000/1001"));
      EXPECT_THAT(Sh("framekiln verify --strict " + file), Exits(0, "2 of 2 frames conform"));
      EXPECT_EQ(Info(file)["frame_rate"], "30000/1001");
      EXPECT_THAT(Sh("framekiln compare in.mkv " + file + " --min-psnr 28"), Exits(0));
      ExpectAsFfmpeg(file);
    }
  }
}

TEST_F(ProresWriting, TheDefaultProfileKeepsWhatTheSourceHas) {
  MakeVideo("plain.y4m");
  MakeVideo("full.y4m", "-pix_fmt yuv444p");
  MakeVideo("matte.png", "-vf 'format=rgba,geq=r=X:g=Y:b=128:a=X*Y' -pix_fmt rgba", "90x50", 1);
  Must(
      "for name in plain.y4m full.y4m matte.png; do framekiln encode $name -o ${name%.*}.mov; "
      "done");
  EXPECT_EQ(Info("plain.mov")["profile"], "Apple ProRes 422 HQ");
  EXPECT_EQ(Info("plain.mov")["encoder_id"], "kiln");
  EXPECT_EQ(Info("full.mov")["profile"], "Apple ProRes 4444");
  EXPECT_EQ(Ffprobe("matte.mov", "profile,pix_fmt"), "4444,yuva444p12le");
  EXPECT_THAT(Must("framekiln decode matte.mov -o back.png --pixel-format rgba && framekiln "
                   "compare matte.png back.png --min-psnr 50"),
              HasSubstr("PSNR A: inf"));
  EXPECT_THAT(Sh("framekiln encode matte.png -o opaque.mov --profile hq"),
              Exits(0, "does not keep the input's alpha"));
  for (const std::string bits : {"8", "16"}) {
    Must("framekiln encode matte.png -fo a.mov --alpha " + bits +
         " && framekiln verify --strict a.mov");
    ExpectAsFfmpeg("a.mov");
  }
}

TEST_F(ProresWriting, InterlacedSourcesStayInterlaced) {
  for (const auto& [field, seen] :
       {std::pair{"tff", "top field first"}, {"bff", "bottom field first"}}) {
    MakeVideo(field + std::string(".y4m"), std::string("-pix_fmt yuv420p -vf setfield=") + field,
              "720x486", 2);
    for (const std::string file : {"a.mov", "a.mkv"}) {
      Must(std::string("framekiln encode ") + field + ".y4m -fo " + file +
           " && framekiln verify --strict " + file);
      EXPECT_EQ(Info(file)["field_order"], seen);
      ExpectAsFfmpeg(file);
    }
  }
  MakeVideo("odd.y4m", "-pix_fmt yuv444p -vf setfield=tff", "64x33");
  EXPECT_THAT(Sh("framekiln encode odd.y4m -o odd.mov"), Exits(1, "even height"));
}

TEST_F(ProresWriting, MxfRefusesWhatItWouldGetWrong) {
  MakeVideo("interlaced.y4m", "-pix_fmt yuv422p -vf setfield=tff");
  MakeVideo("slow.y4m", "-pix_fmt yuv422p -r 15");
  EXPECT_THAT(Sh("framekiln encode interlaced.y4m -o a.mxf"), Exits(1, "write .mov instead"));
  EXPECT_THAT(Sh("framekiln encode slow.y4m -o a.mxf"),
              Exits(1, "15 frames a second; write .mov instead"));
  EXPECT_THAT(Files(), testing::ElementsAre("interlaced.y4m", "slow.y4m"));
  for (const std::string rate : {"24000/1001", "24", "25", "30", "48", "50", "60000/1001", "60"}) {
    Must("ffmpeg -v error -y -r " + rate +
         " -i slow.y4m in.y4m && framekiln encode in.y4m -fo a.mxf");
    EXPECT_THAT(Ffprobe("a.mxf", "r_frame_rate"), testing::StartsWith(rate));
  }
}

TEST_F(ProresWriting, OptionsReachTheFrames) {
  MakeVideo("in.y4m", "-pix_fmt yuv422p10le", "352x64", 1);
  Must("framekiln encode in.y4m -o a.mov --slice-width 2 --weights flat --bytes-per-frame 4000");
  EXPECT_THAT(Sh("framekiln verify a.mov"),
              Exits(0, "advice: frame 0: slices are not 8 macroblocks wide"));
  EXPECT_THAT(Sh("framekiln verify a.mov --strict"), Exits(1));
  EXPECT_LE(Info("a.mov")["frame_bytes"]["max"], 4000);
  ExpectAsFfmpeg("a.mov");
  Must("framekiln encode in.y4m -o a.icpf --weights 9$(printf ',9%.0s' $(seq 63))");
  const Buffer frame = ReadFile("a.icpf");
  EXPECT_THAT(Buffer(&frame[28], &frame[156]), testing::Each(9));
  EXPECT_THAT(Sh("framekiln encode in.y4m -o b.mov --weights 4,4"), Exits(2, "64 weights"));
  EXPECT_THAT(Sh("framekiln encode in.y4m -o b.pwv1 --profile hq"), Exits(2, ".mov"));
  EXPECT_THAT(Sh("framekiln encode in.y4m -o - --format mkv | framekiln decode - --format null"),
              Exits(0, "decoded 1 frame"));
}

TEST_F(ProresWriting, AMoviePast4GiBIsWrittenAndReadWhole) {
  // Noise at the finest scale takes about 50 MB a frame. Only the last frame is another picture.
  Must(
      "head -c 49766400 /dev/urandom > noise && { echo 'YUV4MPEG2 W3840 H2160 F25:1 C444p16';"
      " for i in $(seq 96); do echo FRAME; cat noise; done; echo FRAME; head -c 49766400 /dev/zero "
      "| tr '\\0' @; } |"
      " framekiln encode - -o big.mov --profile 4444xq --bytes-per-frame 1G");
  EXPECT_GT(std::filesystem::file_size("big.mov"), uint64_t{1} << 32);
  EXPECT_EQ(Ffprobe("big.mov", "nb_frames"), "97");
  Must("framekiln decode big.mov --start 96 -o last.yuv --pixel-format yuv444p");
  EXPECT_EQ(Must("tr -d @ < last.yuv | wc -c; wc -c < last.yuv"), "0\n24883200\n");
}

}  // namespace
}  // namespace kiln::test
