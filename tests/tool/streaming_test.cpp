// The tool's simulated link, and the example programs.

#include <regex>

#include "support/files.hpp"
#include "tool/shell.hpp"

namespace kiln::test {
namespace {

using testing::ElementsAre;
using testing::Gt;
using testing::HasSubstr;

// Whole, partial and skipped.
std::array<int, 3> CountsIn(const std::string& text) {
  std::smatch counts;
  if (!std::regex_search(text, counts, std::regex(R"((\d+) whole, (\d+) partial, (\d+) skipped)")))
    throw std::runtime_error(text);
  return {std::stoi(counts[1]), std::stoi(counts[2]), std::stoi(counts[3])};
}

class LossyLink : public ShellTest {
 protected:
  void SetUp() override {
    ShellTest::SetUp();
    MakeVideo("in.y4m", "", "640x360", 40);
    Must(
        "framekiln encode in.y4m -o a.pwv1 --bytes-per-frame 30k --packet-size 1200 && framekiln "
        "decode a.pwv1 -o clean.y4m");
  }

  static double LumaPsnr(const std::string& file) {
    const std::string report = Must("framekiln compare clean.y4m " + file);
    return std::stod(report.substr(report.find("PSNR Y:") + 7));
  }
};

TEST_F(LossyLink, WithoutLossChangesNothing) {
  EXPECT_THAT(
      CountsIn(Must("framekiln decode a.pwv1 -o out.y4m --loss 0 --conceal --packet-size 300")),
      ElementsAre(40, 0, 0));
  EXPECT_EQ(ReadFile("out.y4m"), ReadFile("clean.y4m"));
}

TEST_F(LossyLink, RepeatsTheLastFrameForOneThatCannotBeShown) {
  const std::array counts =
      CountsIn(Must("framekiln decode a.pwv1 -o out.y4m --loss 0.04 --seed 3"));
  EXPECT_THAT(counts, testing::Each(Gt(0)));
  const std::vector<Image> frames = ReadY4m("out.y4m", KILN_FORMAT_YUV420P, 640, 360);
  ASSERT_EQ(frames.size(), 40);
  int repeats = frames[0].bytes() == Buffer(frames[0].bytes().size(), 128) ? 1 : 0;
  for (size_t i = 1; i < frames.size(); ++i)
    repeats += frames[i].bytes() == frames[i - 1].bytes() ? 1 : 0;
  EXPECT_EQ(repeats, counts[2]);
  EXPECT_THAT(CountsIn(Must("framekiln decode a.pwv1 -o none.y4m --loss 1")),
              ElementsAre(0, 0, 40));
  EXPECT_EQ(Info("none.y4m")["frames"], 40);
}

TEST_F(LossyLink, ASeedRepeatsARunAndConcealmentHelpsOnBothDevices) {
  const std::string lossy = "framekiln decode a.pwv1 --loss 0.1 --min-share 0.5 ";
  Must(lossy + "-o plain.y4m && " + lossy + "-o again.y4m && " + lossy + "-o other.y4m --seed 2");
  EXPECT_EQ(ReadFile("plain.y4m"), ReadFile("again.y4m"));
  EXPECT_NE(ReadFile("plain.y4m"), ReadFile("other.y4m"));
  Must(lossy + "--conceal -o cpu.y4m --device cpu && " + lossy +
       "--conceal -o gpu.y4m --device vulkan");
  EXPECT_GT(LumaPsnr("cpu.y4m"), LumaPsnr("plain.y4m"));
  EXPECT_THAT(Sh("framekiln compare cpu.y4m gpu.y4m --min-psnr 80"), Exits(0));
}

TEST_F(LossyLink, ParitySavesFramesFromSingleLossesAndBursts) {
  for (const std::string burst : {"1", "3"}) {
    const std::string lossy =
        "framekiln decode a.pwv1 --force -o out.y4m --loss 0.05 --min-share 0.5 --packet-size 200 "
        "--burst " +
        burst;
    EXPECT_LT(CountsIn(Must(lossy + " --parity"))[2], CountsIn(Must(lossy))[2]) << burst;
  }
  EXPECT_THAT(CountsIn(Must("framekiln decode a.pwv1 -o none.y4m --loss 1 --burst 10 --parity")),
              ElementsAre(0, 0, 40));
  EXPECT_THAT(Sh("framekiln decode a.pwv1 -o zero.y4m --loss 0.1 --burst 0"), Exits(2, "--burst"));
}

TEST_F(LossyLink, IsOnlyForPyrowave) {
  EXPECT_THAT(Sh("framekiln decode in.y4m -o out.y4m --loss 0.1"), Exits(2, "only PyroWave"));
  EXPECT_THAT(Sh("framekiln decode a.pwv1 -o out.y4m --conceal"), Exits(2, "--loss"));
  EXPECT_THAT(Sh("framekiln decode a.pwv1 -o out.y4m --loss 2"), Exits(2, "--loss"));
}

using Examples = ShellTest;

TEST_F(Examples, EncodeAndDecodeAFile) {
  MakeVideo("in.y4m");
  Must("framekiln decode in.y4m -o in.yuv && $TOOLS/examples/encode_file in.yuv 160 96 a.pwv1");
  EXPECT_THAT(
      Sh("framekiln verify --strict a.pwv1 && framekiln compare in.y4m a.pwv1 --min-psnr 60"),
      Exits(0, "frames: 5"));
  Must(
      "$TOOLS/examples/decode_file a.pwv1 > example.rgba && framekiln decode a.pwv1 -o tool.yuv "
      "--pixel-format rgba");
  EXPECT_EQ(ReadFile("example.rgba"), ReadFile("tool.yuv"));
  EXPECT_EQ(Must("$TOOLS/examples/vulkan_client a.pwv1"), "decoded 5 frames into images\n");
  EXPECT_THAT(Sh("$TOOLS/examples/decode_file in.y4m"), Exits(1, "not a PWV1 file"));
}

TEST_F(Examples, RecordAndPlayAProresMovie) {
  Must("$TOOLS/examples/record_movie a.mov && framekiln verify --strict a.mov");
  EXPECT_EQ(Must("ffprobe -v error -show_entries stream=codec_name,duration:stream_tags=timecode "
                 "-select_streams v -of csv=p=0 a.mov | tail -n 1"),
            "prores,2.000000,01:00:00:00\n");
  EXPECT_EQ(Must("ffmpeg -v error -i a.mov -vn -f s16le - | wc -c"), "192000\n");
  EXPECT_THAT(Must("$TOOLS/examples/play_movie a.mov | tail -n 1"), "01:00:01:24\n");
  Must(
      "$TOOLS/examples/decode_file a.mov | cmp - <(framekiln decode a.mov -qo - --format raw "
      "--pixel-format rgba)");
  EXPECT_THAT(Sh("$TOOLS/examples/record_movie a.mov"), Exits(1, "File exists"));
}

TEST_F(Examples, StreamOverLoopbackThroughRestartsResizesAndLoss) {
  // Each run of the host is a restart. The next waits until the client has shown its last frame.
  const std::string shown = Must(R"(
    $TOOLS/examples/udp_client 127.0.0.1 0 > shown & client=$!
    trap 'kill $client' EXIT
    await() { timeout 60 sh -c "until grep -qs '$1' shown; do sleep 0.05; done"; }
    await listening && port=$(grep -o '[0-9]*$' shown) &&
    host() { $TOOLS/examples/udp_host 127.0.0.1 $port "$@"; } &&
    host 320 180 12 && await 'frame 11: 320x180' &&
    host 320 180 14 && await 'frame 13: 320x180' &&
    host 480 270 10 5 && await 'frame [789]: 480x270' &&
    trap - EXIT && kill $client && wait $client && cat shown)");
  const size_t restart = shown.find("frame 11: 320x180, whole");
  ASSERT_NE(restart, std::string::npos) << shown;
  EXPECT_THAT(shown.substr(restart), HasSubstr("frame 1: 320x180, whole"));
  EXPECT_THAT(shown, HasSubstr("frame 2: 480x270"));
  EXPECT_THAT(shown, HasSubstr("480x270, partial"));
}

}  // namespace
}  // namespace kiln::test
