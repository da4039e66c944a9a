// Colour, alpha and geometry as files state them, or leave them unstated.

#include "tool/footage_shell.hpp"

namespace kiln::test {
namespace {

using namespace std::string_literals;
using model::Atom;
using model::Words;
using testing::HasSubstr;
using testing::Not;

class Labels : public FootageTest {
 protected:
  // By way of each of our codecs, and directly.
  static void ExpectShows(const std::string& input, const auto& color) {
    Must("framekiln encode " + input + " -fo a.mov && framekiln encode " + input + " -fo a.pwv1");
    for (const std::string& path : {input, "a.mov"s, "a.pwv1"s}) {
      Must("framekiln decode " + path + " --frames 1 -fo shown.png");
      EXPECT_THAT(LastPixel("shown.png"), color) << input << " by way of " << path;
    }
  }

  // An uncompressed 16x16 image of one RGBA colour, with these further tags in order.
  static void WriteTiff(const std::string& path, const std::string& pixel, int orientation,
                        int extra_sample) {
    std::string file = "MM\0*"s + Words({1040});
    for (int i = 0; i < 256; ++i) file += pixel;
    file += Words({0x80008, 0x80008}) + "\0\14"s;
    const auto tag = [&](uint64_t number, uint64_t value) {
      file += Words({number << 16 | 3, 1, value << 16});
    };
    tag(256, 16), tag(257, 16);
    file += Words({258 << 16 | 3, 4, 1032});
    tag(259, 1), tag(262, 2), tag(273, 8), tag(274, orientation), tag(277, 4), tag(278, 16),
        tag(279, 1024), tag(284, 1);
    tag(338, extra_sample);
    file += Words({0});
    WriteFile(path, Buffer(file.begin(), file.end()));
  }

  // A PNG with only this chunk before its pixels. FFmpeg does not check its sum.
  static void WritePng(const std::string& path, const std::string& type, const std::string& body) {
    Ffmpeg(Flat("red") + "-frames:v 1 -pix_fmt rgb24 plain.png");
    const Buffer plain = ReadFile("plain.png");
    std::string file(plain.begin(), plain.end());
    constexpr size_t kAfterHeader = 33;
    file.replace(kAfterHeader, file.find("IDAT") - 4 - kAfterHeader,
                 Words({body.size()}) + type + body + Words({0}));
    WriteFile(path, Buffer(file.begin(), file.end()));
  }

  static std::string DescriptionOf(const std::string& path) {
    return Atom::Parse(ReadFile(path)).First("stsd").body;
  }
};

TEST_F(Labels, GreyImagesAreFullRange) {
  Must(R"(head -c 8192 /dev/zero | tr '\0' '\20' > grey)");
  const std::string grey = "-f rawvideo -s 64x32 -color_range pc -pix_fmt ";
  for (const std::string name : {"in.png", "in.tiff", "in.dpx", "in.pgm", "in.tga"}) {
    Ffmpeg(grey + "gray -i grey -frames:v 1 " + name);
    ExpectShows(name, IsColor(16, 16, 16));
  }
  Ffmpeg(grey + "gray -i grey -frames:v 1 -c:v ljpeg -pix_fmt yuvj444p in.jpg");
  ExpectShows("in.jpg", IsColor(16, 16, 16));
  Must(R"(printf '\0\0\377\377%.0s' {1..2048} > black)");
  Ffmpeg(grey + "ya16be -i black alpha.png");
  ExpectShows("alpha.png", IsColor(0, 0, 0));
  Ffmpeg(Flat("white") + "-frames:v 1 -pix_fmt monow in.pbm");
  ExpectShows("in.pbm", IsColor(255, 255, 255));
}

TEST_F(Labels, AnUnstatedMatrixGoesByOneRule) {
  for (const auto& [size, matrix] :
       {std::pair{"720x576"s, "bt601"s}, {"1280x536", "bt709"}, {"1024x768", "bt709"}}) {
    const std::string unlabelled = Flat("0xC83CF0", size) + "-vf scale=out_color_matrix=" + matrix +
                                   ",format=yuv444p,setparams=colorspace=unknown ";
    Ffmpeg(unlabelled + "-c:v libx264 -qp 1 in.mp4");
    ExpectShows("in.mp4", IsColor(200, 60, 240));
    Ffmpeg(unlabelled + "-c:v prores_ks in.mov");
    ExpectShows("in.mov", IsColor(200, 60, 240));
    EXPECT_EQ(Info("in.mov")["color"]["matrix"], "unknown");
  }
  Ffmpeg(Flat("0xC83CF0", "720x576") + "-pix_fmt yuv420p in.dv");
  ExpectShows("in.dv", IsColor(200, 60, 240));
  Ffmpeg(Flat("0xC83CF0", "1920x1080") + "-frames:v 1 -q:v 1 in.jpg");
  ExpectShows("in.jpg", IsColor(200, 60, 240));
}

TEST_F(Labels, Y4mCarriesOursAndKeepsTheSamplesOfOthers) {
  Ffmpeg(Flat("0xC83CF0", "1280x64") +
         "-vf "
         "scale=out_color_matrix=bt601,format=yuv422p10le,setparams=colorspace=smpte170m:color_"
         "primaries=smpte170m:color_trc=iec61966-2-1 -c:v prores_ks in.mov");
  EXPECT_THAT(Must("framekiln decode in.mov -o ours.y4m"),
              HasSubstr("other programs will not read"));
  ExpectShows("ours.y4m", IsColor(200, 60, 240));
  EXPECT_EQ(Probe("a.mov", "stream=color_space,color_transfer,color_primaries"),
            "smpte170m iec61966-2-1 smpte170m");
  EXPECT_EQ(Probe("ours.y4m", "stream=pix_fmt,color_range"), "yuv422p10le tv");

  MakeVideo("theirs.y4m");
  EXPECT_THAT(Must("framekiln encode theirs.y4m -o theirs.pwv1 --bytes-per-frame 1M | tail -n 1"),
              HasSubstr("BT.709 is a guess"));
  EXPECT_THAT(Must("framekiln encode theirs.y4m -fo a.pwv1 --matrix bt709"),
              Not(HasSubstr("guess")));
  Must("framekiln decode theirs.pwv1 -o back.y4m");
  EXPECT_THAT(Must("ffmpeg -i back.y4m -i theirs.y4m -lavfi psnr -f null -"),
              testing::ContainsRegex("average:(inf|[6-9][0-9]\\.)"));
}

TEST_F(Labels, AContainersFullRangeHolds) {
  for (const std::string name : {"in.mkv", "in.mxf"}) {
    Ffmpeg(Flat("0x101010") +
           "-vf scale=out_color_matrix=bt709:out_range=pc,format=yuv422p10le -color_range pc "
           "-colorspace bt709 -c:v prores_aw -profile:v 3 " +
           name);
    ExpectShows(name, IsColor(16, 16, 16));
    EXPECT_THAT(LastPixel("a.mov"), IsColor(16, 16, 16));
  }
}

TEST_F(Labels, MatricesThatCannotBeConvertedAreRefused) {
  for (const std::string matrix : {"ycgco", "bt2020c"}) {
    Ffmpeg(Pictures() + "-vf format=yuv444p,setparams=colorspace=" + matrix + " -c:v ffv1 in.mkv");
    Must("framekiln encode in.mkv -fo in.mov");
    EXPECT_EQ(Probe("in.mov", "stream=color_space"), matrix);
    for (const std::string job :
         {"decode in.mkv -o %d.png", "decode in.mov -o %d.png", "encode in.mov -o out.pwv1"})
      EXPECT_THAT(Sh("framekiln " + job), Exits(1, "cannot convert colours")) << job;
  }
}

TEST_F(Labels, PremultipliedAlphaIsStraightenedOrItsFlagKept) {
  WriteTiff("in.tif", "\x80\x40\0\x80"s, 1, 1);
  Must("framekiln encode in.tif -o tiff.mov && framekiln encode in.tif -o opaque.mov --alpha none");
  EXPECT_THAT(LastPixel("tiff.mov"), IsColor(255, 128, 0, 128));
  EXPECT_THAT(LastPixel("opaque.mov"), IsColor(128, 64, 0));

  for (const std::string codec : {"prores_ks -pix_fmt yuva444p10le", "qtrle"}) {
    Ffmpeg(Flat("0x804000@0.5") + "-c:v " + codec + " plain.mov");
    ChangeAtoms("plain.mov", "in.mov",
                [](Atom& root) { root.First("vmhd").body.replace(4, 2, "\1\2"); });
    Must(
        "framekiln encode in.mov -fo out.mov && framekiln encode in.mov -fo out.mkv && framekiln "
        "decode out.mov -fo %d.png");
    EXPECT_EQ(Atom::Parse(ReadFile("out.mov")).First("vmhd").Field(4, 2), 0x102);
    EXPECT_EQ(Info("out.mov")["alpha_mode"], "premultiplied");
    for (const std::string output : {"out.mkv", "4.png"})
      EXPECT_THAT(LastPixel(output), IsColor(255, 128, 0, 128)) << codec << output;

    for (const std::string edit : {"--size half", "--size 40x", "--filter hflip"}) {
      Must("framekiln encode in.mov -fo edit.mov " + edit +
           " && framekiln encode in.mov -fo opaque.mov --alpha none " + edit);
      EXPECT_FALSE(Info("edit.mov").contains("alpha_mode")) << codec << edit;
      EXPECT_THAT(LastPixel("edit.mov"), IsColor(255, 128, 0, 128)) << codec << edit;
      EXPECT_THAT(LastPixel("opaque.mov"), IsColor(128, 64, 0)) << codec << edit;
    }
  }
}

TEST_F(Labels, AvifKeepsItsAlpha) {
  Ffmpeg(Flat("0xFF8000@0.5") + "-frames:v 1 in.png");
  for (const auto& [arguments, frames] : {std::pair{"in.png"s, 1},
                                          {"--premultiply in.png", 1},
                                          {"-d 10 -y 420 in.png", 1},
                                          {"in.png in.png", 2}}) {
    Must("avifenc -s 10 --min 0 --max 0 " + arguments + " in.avif");
    EXPECT_THAT(Must("framekiln encode in.avif -fo out.mov"), Not(HasSubstr("other video")));
    EXPECT_THAT(LastPixel("out.mov"), IsColor(255, 128, 0, 128)) << arguments;
    EXPECT_EQ(FrameCount("out.mov"), frames) << arguments;
  }
}

TEST_F(Labels, ThoseOfAMovieAreKeptShownOrNamed) {
  const std::vector<Atom> atoms{{"gama", Words({157286})},
                                {"colr", "prof0123456789abcdefRGB XYZ "},
                                {"logs", "com.apple.rec2020.apple-log"},
                                {"clap", Words({88, 1, 60, 1, 1, 2, 0, 1})}};
  for (const std::string video : {"prores_ks", "mjpeg"}) {
    Ffmpeg(Pictures() + "-c:v " + video + " plain.mov");
    ChangeAtoms("plain.mov", "in.mov", [&](Atom& root) {
      root.First("trak").Extend({"colr", "nclc\0\1\0\2\0\1"s});
      for (const Atom& atom : atoms) root.First("trak").Extend(atom);
    });
    EXPECT_THAT(Must("framekiln encode in.mov -fo out.mov"), Not(HasSubstr("not keep")));
    for (const Atom& atom : atoms)
      EXPECT_THAT(DescriptionOf("out.mov"), HasSubstr(atom.type + atom.body)) << video;
    EXPECT_THAT(DescriptionOf("out.mov"), HasSubstr("nclc\0\1\0\2"s));
    const nlohmann::json facts = Info("out.mov");
    EXPECT_THAT(std::tuple(facts["gamma"], facts["icc_profile_bytes"], facts["log_curve"],
                           facts["clean_aperture"]["x"]),
                testing::FieldsAre(2.4, 24, "com.apple.rec2020.apple-log", 0.5));
    EXPECT_THAT(Must("framekiln encode in.mov -fo out.mxf"),
                testing::AllOf(HasSubstr("clean aperture (crop) applied"),
                               HasSubstr("gamma, log curve, ICC profile")));
  }
}

TEST_F(Labels, MatroskasCropBecomesACleanAperture) {
  Ffmpeg(Pictures() + "-c:v prores_ks -aspect 3 -write_crc32 0 plain.mkv");
  // The size on the screen gives way to crops of the top and the bottom.
  Patch("plain.mkv", "in.mkv", "\x54\xB0\x81", 0, "\x54\xBB\x81\x06\x54\xAA\x81\x02");
  Must("framekiln encode in.mkv -o out.mov");
  EXPECT_THAT(DescriptionOf("out.mov"), HasSubstr("clap" + Words({96, 1, 56, 1, 0, 2, 4, 2})));
}

TEST_F(Labels, ThoseOfImagesReachTheMovie) {
  const auto labels_of = [](const std::string& image) {
    Must("framekiln encode " + image + " -fo out.mov");
    return Probe("out.mov", "stream=color_space,color_transfer,color_primaries");
  };
  WritePng("nothing.png", "tEXt", "a\0b"s);
  EXPECT_EQ(labels_of("nothing.png"), "bt709 bt709 bt709");
  WritePng("srgb.png", "sRGB", "\0"s);
  EXPECT_EQ(labels_of("srgb.png"), "bt709 iec61966-2-1 bt709");
  WritePng("pq.png", "cICP", "\x09\x10\0\1"s);
  EXPECT_EQ(labels_of("pq.png"), "bt2020nc smpte2084 bt2020");
  WritePng("gamma.png", "gAMA", Words({45455}));
  // Newer versions of FFmpeg know a gamma of 2.2 by BT.470's name.
  EXPECT_THAT(labels_of("gamma.png"), testing::AnyOf("bt709 unknown bt709", "bt709 bt470m bt709"));
  EXPECT_THAT(DescriptionOf("out.mov"), HasSubstr("gama" + Words({144179})));
}

TEST_F(Labels, EveryOrientationShowsAsFfmpegTurnsIt) {
  // By TIFF's orientation, from 2.
  int orientation = 2;
  for (const std::string turn : {"hflip", "hflip,vflip", "vflip", "transpose=cclock_flip",
                                 "transpose=clock", "transpose=clock_flip", "transpose=cclock"}) {
    WriteTiff("in.tif", "\0\0\0\xFF"s, orientation++, 2);
    Patch("in.tif", "in.tif", "MM", 8, std::string(4 * 5, '\xFF'));
    Must("framekiln encode in.tif -fo out.mov");
    EXPECT_EQ(
        Must("ffmpeg -v error -i out.mov -f rawvideo - | cksum"),
        Must("ffmpeg -v error -noautorotate -i out.mov -vf " + turn + " -f rawvideo - | cksum"))
        << turn;
  }
  EXPECT_THAT(Must("framekiln encode in.tif -o out.pwv1"), HasSubstr("rotation"));
}

TEST_F(Labels, EachFieldKeepsItsChromaInAnImage) {
  std::string file = "YUV4MPEG2 W64 H32 F25:1 It C420mpeg2\nFRAME\n";
  file.append(64 * 32 + 32 * 16, '\x80');
  for (int row = 0; row < 16; ++row) file.append(32, row % 2 == 1 ? '\xC8' : '\x38');
  WriteFile("in.y4m", Buffer(file.begin(), file.end()));
  Must("framekiln decode in.y4m -o out.png");
  EXPECT_THAT(LastPixel("out.png", "-vf crop=2:1:0:15"), IsColor(245, 72, 130));
  EXPECT_THAT(LastPixel("out.png", "-vf crop=2:1:0:16"), IsColor(15, 189, 130));
}

}  // namespace
}  // namespace kiln::test
