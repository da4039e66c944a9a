// Input that comes only once is never thrown away.

#include "tool/footage_shell.hpp"

namespace kiln::test {
namespace {

using testing::ElementsAre;
using testing::Ge;

class LiveInput : public FootageTest {
 protected:
  void SetUp() override {
    FootageTest::SetUp();
    Ffmpeg(Pictures("25", 6) + Noise(48000, 6) + "-c:v rawvideo -c:a pcm_s16le in.nut");
    Must("mkfifo pipe");
  }

  // The source sends six seconds and a part of a frame, and then stalls. Once `visible` has stopped
  // growing, `check` runs and the signal is sent.
  static Outcome Interrupt(const std::string& job, const std::string& visible,
                           const std::string& signal, const std::string& check = "true") {
    return Sh("set -m; framekiln " + job +
              " < pipe & exec 3> pipe; head -c -2000 in.nut >&3; old=; for i in $(seq 200); do "
              "sleep 0.2; new=$(cksum " +
              visible + " 2>/dev/null) && [ \"$new\" = \"$old\" ] && break; old=$new; done; " +
              check + "; kill -" + signal + " $!; wait $!");
  }
};

TEST_F(LiveInput, AnInterruptFinishesTheTake) {
  for (const auto& [signal, status] :
       {std::pair<std::string, int>{"INT", 130}, {"TERM", 143}, {"HUP", 129}}) {
    EXPECT_THAT(Interrupt("encode - -o take.mov", "take.mov", signal), Exits(status, "encoded 1"))
        << signal;
    EXPECT_THAT(model::Atom::Parse(ReadFile("take.mov")).Types(),
                ElementsAre("ftyp", "wide", "mdat", "moov"));
    EXPECT_GE(FrameCount("take.mov"), 149);
    EXPECT_GT(SoundOf("take.mov").size(), 3 * 48000 * 59 / 10);
    Must("rm take.mov");
  }
  for (const std::string name : {"take.mkv", "take.mxf", "take.pwv1", "take.y4m"}) {
    EXPECT_THAT(
        Interrupt((name.ends_with("y4m") ? "decode - -o " : "encode - -o ") + name, name, "TERM"),
        Exits(143));
    EXPECT_THAT(Info(name)["frames"], Ge(149)) << name;
  }
}

TEST_F(LiveInput, AKilledTakeIsVisibleAndPlays) {
  for (const std::string name : {"take.mov", "take.mkv"}) {
    EXPECT_THAT(Interrupt("encode - -o " + name, name, "KILL"), Exits(137));
    EXPECT_GE(FrameCount(name), 125) << name;
    const Buffer sound = SoundOf(name);
    const Buffer source = SoundOf("in.nut");
    EXPECT_TRUE(sound.size() > 3 * 48000 * 5 &&
                std::equal(sound.begin(), sound.end(), source.begin()))
        << name;
    Must("framekiln encode " + name + " -fo again.mov");
    EXPECT_EQ(FrameCount("again.mov"), FrameCount(name));
    EXPECT_TRUE(SoundOf("again.mov") == sound) << name;
  }
  Must(
      "GST_REGISTRY=$PWD/registry gst-launch-1.0 -q filesrc location=take.mov ! qtdemux ! "
      "video/x-prores ! filesink location=theirs");
  EXPECT_TRUE(ReadFile("theirs") == FramesOf("take.mov"));
}

TEST_F(LiveInput, TheOldFileSurvivesUntilTheTakeIsFinished) {
  Must("echo precious > take.mov");
  EXPECT_THAT(Interrupt("encode - -fo take.mov", "take.recording-*.mov", "KILL"), Exits(137));
  EXPECT_EQ(Must("cat take.mov"), "precious\n");
  EXPECT_GE(FrameCount("take.recording-*.mov"), 125);
  Must("rm take.recording-*.mov");
  EXPECT_THAT(Interrupt("encode - -fo take.mov", "take.recording-*.mov", "TERM", "cat take.mov"),
              Exits(143, "precious"));
  EXPECT_GE(FrameCount("take.mov"), 149);
  EXPECT_THAT(Files(), ElementsAre("in.nut", "pipe", "take.mov"));
}

TEST_F(LiveInput, AFullDiskKeepsWhatFitted) {
  for (const std::string name : {"take.mov", "take.mkv", "take.pwv1"}) {
    EXPECT_THAT(Sh("cat in.nut | (ulimit -f 400; framekiln encode - -o " + name + ")"),
                Exits(1, "is kept in"))
        << name;
    EXPECT_GT(name == "take.pwv1" ? Info(name)["frames"].get<int>() : FrameCount(name), 25) << name;
  }
  EXPECT_EQ(Info("take.mov")["frames"], FrameCount("take.mov"));
}

}  // namespace
}  // namespace kiln::test
