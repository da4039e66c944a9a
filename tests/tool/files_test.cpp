// What the tool promises of files and of its command line, whatever the codec.

#include "support/files.hpp"
#include "tool/shell.hpp"

namespace kiln::test {
namespace {

using testing::ElementsAre;

using ToolFiles = ShellTest;

TEST_F(ToolFiles, AreReplacedOnlyByForceAndTheInputNever) {
  MakeVideo("in.y4m");
  Must("echo precious > out.pwv1; ln -s in.y4m link.y4m; cp in.y4m copy");
  EXPECT_THAT(Sh("framekiln encode in.y4m -o out.pwv1"), Exits(1, "--force"));
  EXPECT_EQ(Must("cat out.pwv1"), "precious\n");
  EXPECT_THAT(Sh("framekiln encode in.y4m -o out.pwv1 --force"), Exits(0));
  EXPECT_EQ(Must("head -c 4 out.pwv1"), "PWV1");
  EXPECT_THAT(Sh("framekiln decode in.y4m -o link.y4m --force"), Exits(1, "is the input"));
  EXPECT_THAT(Sh("framekiln decode - -o in.y4m --force < in.y4m"), Exits(1, "is the input"));
  EXPECT_EQ(ReadFile("in.y4m"), ReadFile("copy"));
}

TEST_F(ToolFiles, NumberedInputsAreNeverReplacedEither) {
  MakeVideo("%d.png", "-pix_fmt rgb24 -start_number 0");
  const Buffer first = ReadFile("0.png");
  EXPECT_THAT(Sh("framekiln decode %d.png -o ./%01d.png --force"), Exits(1, "is the input"));
  EXPECT_EQ(ReadFile("0.png"), first);
}

TEST_F(ToolFiles, AFailedWriteLeavesNothingAndHarmsNothing) {
  MakeVideo("in.y4m");
  Must("echo precious > out.y4m");
  EXPECT_THAT(Sh("ulimit -f 50; framekiln decode in.y4m -o out.y4m --force"),
              Exits(1, "File too large"));
  EXPECT_EQ(Must("cat out.y4m"), "precious\n");
  EXPECT_THAT(Files(), ElementsAre("in.y4m", "out.y4m"));
}

TEST_F(ToolFiles, AnInterruptLeavesNothingOfAJobThatCanBeRunAgain) {
  Must(
      "printf 'YUV4MPEG2 W1280 H720 F25:1\\n' > in.y4m; for i in $(seq 600); do echo FRAME >> "
      "in.y4m; truncate -s +1382400 in.y4m; done");
  EXPECT_THAT(Sh("framekiln encode in.y4m -o out.mov --effort best --threads 1 & until ls "
                 ".framekiln-* || ! kill -0 $!; do sleep 0.01; done; kill $!; wait $!"),
              Exits(143));
  EXPECT_THAT(Files(), ElementsAre("in.y4m"));
}

TEST_F(ToolFiles, NamesAreOnlyNames) {
  MakeVideo("take:2 é 100%d.Y4M", "-pix_fmt yuv420p -f yuv4mpegpipe");
  Must(
      "framekiln encode 'take:2 é 100%d.Y4M' -o 'http:A b.PWV1' && mv 'http:A b.PWV1' "
      "no-extension");
  EXPECT_THAT(Sh("framekiln decode no-extension -o 'pipe:1.y4m'"), Exits(0, "5 frames"));
  EXPECT_TRUE(std::filesystem::exists("pipe:1.y4m"));
}

TEST_F(ToolFiles, OtherPercentSignsAreNoPattern) {
  MakeVideo("in.y4m", "", "32x32", 2);
  for (const std::string pattern : {"100%done/##.png", "50% off/%02d.png", "My%20dog/%02d.png"}) {
    Must("framekiln decode in.y4m -o '" + pattern + "'");
    EXPECT_THAT(Files(pattern.substr(0, pattern.find('/'))), ElementsAre("00.png", "01.png"));
    EXPECT_EQ(Info("'" + pattern + "'")["frames"], 2);
  }
  for (const std::string name : {"My%20dog.png", "50%done.PNG", "100%5days.png"}) {
    Must("framekiln decode in.y4m --frames 1 -o " + name);
    EXPECT_TRUE(std::filesystem::exists(name));
  }
  Must("framekiln decode in.y4m -o shot%03dv2.png");
  EXPECT_TRUE(std::filesystem::exists("shot001v2.png"));
}

TEST_F(ToolFiles, ResultsThatCannotBePrintedAreAFailure) {
  MakeVideo("in.y4m");
  for (const std::string command : {"info in.y4m", "compare in.y4m in.y4m", "devices", "--help"})
    EXPECT_THAT(Sh("framekiln " + command + " > /dev/full"), Exits(1)) << command;
}

TEST_F(ToolFiles, HelpAndErrorsAreInWordsForPeople) {
  EXPECT_THAT(Sh("framekiln decode in.y4m --start 10:00:04"),
              Exits(2, "--start: 10:00:04 is not a frame's number"));
  EXPECT_THAT(Sh("framekiln encode in.y4m --profile best"),
              Exits(2, "best is not one of proxy, lt"));
  EXPECT_EQ(Must("for c in encode decode info verify compare quality bench help-file; do framekiln "
                 "$c --help; done | grep -E 'INT|FLOAT|TEXT|[{[]0' || true"),
            "");
}

TEST_F(ToolFiles, RedirectionsMayStartPartOfTheWayThroughAFile) {
  MakeVideo("in.y4m");
  Must("echo note > out; framekiln encode in.y4m --format mkv -o - >> out; tail -c +6 out > a.mkv");
  EXPECT_EQ(Info("a.mkv")["frames"], 5);
  Must("framekiln encode in.y4m -o b.mkv; echo note | cat - b.mkv > in");
  EXPECT_THAT(Sh("(read -r; framekiln decode - --format null) < in"), Exits(0, "5 frames"));
  EXPECT_THAT(Sh("framekiln encode in.y4m --format mov -o - >> out.mov"), Exits(1, "can seek"));
}

TEST_F(ToolFiles, NumbersPaddedWithZerosAreDecimal) {
  MakeVideo("in.y4m", "", "32x32", 20);
  Must("framekiln decode in.y4m -o %d.png --start 0010 --frames 01");
  EXPECT_THAT(Files(), ElementsAre("10.png", "in.y4m"));
}

TEST_F(ToolFiles, WrongUsageHasItsOwnStatus) {
  MakeVideo("in.y4m");
  for (const auto& [arguments, hint] :
       {std::pair{"", "Usage"},
        {"encode", "input is required"},
        {"encode in.y4m", "-o"},
        {"encode in.y4m -o a.avi", ".pwv1"},
        {"decode in.y4m -o a.avi", ".y4m"},
        {"encode in.y4m -o a.pwv1 --bitrate fast", "not an amount"},
        {"encode in.y4m -o a.pwv1 --bitrate 1M --bytes-per-frame 1k", "excludes"},
        {"encode in.y4m -o a.pwv1 --device gpu", "vulkan:N"},
        {"encode in.y4m -o a.pwv1 --frames 0", "--frames"},
        {"decode in.y4m -o a.y4m --pixel-format rgba", "cannot hold rgba"},
        {"decode in.y4m -o a.yuv --pixel-format yuv9", "yuv420p10le"}}) {
    EXPECT_THAT(Sh(std::string("framekiln ") + arguments), Exits(2, hint));
  }
  EXPECT_THAT(Files(), ElementsAre("in.y4m"));
  EXPECT_THAT(Sh("framekiln --help"), Exits(0, "Examples"));
}

TEST_F(ToolFiles, LimitsAndDevicesThatAreAskedForHold) {
  MakeVideo("in.y4m");
  EXPECT_THAT(Sh("framekiln encode in.y4m --format null --max-pixels 1000"),
              Exits(1, "limit of 1000 pixels"));
  EXPECT_THAT(Sh("framekiln encode in.y4m --format null --start 9"), Exits(1, "has only 5 frames"));
  const std::string without_driver =
      "VK_ICD_FILENAMES=none VK_DRIVER_FILES=none framekiln encode in.y4m --format null";
  EXPECT_THAT(Sh(without_driver + " --device vulkan"), Exits(1, "Vulkan"));
  EXPECT_THAT(Sh(without_driver + " --threads 1"), Exits(0, "on 1 thread"));
  EXPECT_EQ(Must(without_driver + " --quiet"), "");
}

}  // namespace
}  // namespace kiln::test
