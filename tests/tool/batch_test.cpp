// Encoding many files with one command.

#include <sys/xattr.h>

#include "tool/edit_shell.hpp"

namespace kiln::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Batch : public EditTest {
 protected:
  void SetUp() override {
    EditTest::SetUp();
    Must("mkdir card");
    Ffmpeg(Pictures() + Noise() + "-timecode 01:00:00:00 card/a.mp4");
    Ffmpeg(Pictures("30", 0.5) + "-c:v prores_aw card/b.mov");
  }
};

TEST_F(Batch, TheDocumentedOneGivesWhatSingleRunsDo) {
  Must(
      "cp card/a.mp4 'card/Día 2, 50%d [final].v2.MP4' && mkdir card/THUMBS && echo x | tee "
      "card/a.xml card/._a.mp4");
  EXPECT_THAT(RunRecipe("A whole card"),
              AllOf(HasSubstr("3 encoded, 0 skipped as already done, 0 failed"),
                    HasSubstr("card/THUMBS/, card/a.xml\n")));
  EXPECT_THAT(Files("proxies"), ElementsAre("Día 2, 50%d [final].v2.mov", "a.mov", "b.mov"));
  EXPECT_EQ(Probe("proxies/a.mov", "stream=profile,width,nb_frames:stream_tags=timecode"),
            "Proxy 48 25 01:00:00:00");
  EXPECT_TRUE(SoundOf("proxies/a.mov") == SoundOf("card/a.mp4"));
  Must(
      "framekiln encode card/b.mov -o b.mov --profile proxy --size half && cmp b.mov "
      "proxies/b.mov");
}

TEST_F(Batch, TakesFilesFoldersAndNumberedImages) {
  Must("mkdir '[Day 1]' plate && mv card/b.mov '[Day 1]'");
  Ffmpeg(Pictures("25", 0.2) + "shot_%03d.png plate/%d.png");
  Must(
      "framekiln encode card/a.mp4 '[Day 1]' ./card/a.mp4 shot_%03d.png plate/%d.png -o deep/er "
      "--format mkv --threads 8");
  EXPECT_THAT(Files("deep/er"), ElementsAre("a.mkv", "b.mkv", "plate.mkv", "shot.mkv"));
  EXPECT_EQ(FrameCount("deep/er/shot.mkv"), 5);
  EXPECT_EQ(Must("framekiln encode card/a.mp4 -qo one/ --format pwv1 && ls one"), "a.pwv1\n");
  EXPECT_THAT(Must("framekiln encode card '[Day 1]' --format null"), HasSubstr("2 encoded"));
}

TEST_F(Batch, GoesOnPastBadFilesAndSkipsWhatIsDone) {
  Must(
      "echo words > card/bad.mov && mkfifo card/pipe.mov && framekiln decode card/b.mov -qo "
      "whole.y4m && head -c 50000 whole.y4m > card/cut.y4m");
  const Outcome first = Sh("framekiln encode card lost.mp4 -o out/");
  EXPECT_THAT(first,
              Exits(1, "2 encoded, 0 skipped as already done, 1 incomplete or damaged, 3 failed"));
  EXPECT_THAT(first.text, HasSubstr("failed: card/bad.mov, card/pipe.mov, lost.mp4\n"));
  EXPECT_THAT(Files("out"), ElementsAre("a.mov", "b.mov", "cut.mov"));

  Must("rm card/{bad.mov,pipe.mov,cut.y4m} out/b.mov");
  const std::string before = Must("stat -c %i out/a.mov");
  EXPECT_THAT(Must("framekiln encode card -o out/"), HasSubstr("1 encoded, 1 skipped"));
  EXPECT_EQ(Must("stat -c %i out/a.mov"), before);
  EXPECT_EQ(FrameCount("out/b.mov"), 15);
  EXPECT_THAT(Must("framekiln encode card -fo out/ --size half"), HasSubstr("2 encoded"));
  EXPECT_EQ(SizeOf("out/a.mov"), "48 32");

  Must("rm out/a.mov && head -c 5000 out/b.mov > out/a.mov");
  EXPECT_THAT(Sh("framekiln encode card -o out/"),
              Exits(1, "out/a.mov exists, but is no whole video"));
}

TEST_F(Batch, NoTwoInputsShareAnOutput) {
  Must(
      "mkdir more && cp card/a.mp4 more/A.mkv && cp card/a.mp4 more/é.mp4 && cp card/b.mov "
      "more/É.mov");
  const Outcome outcome = Sh("framekiln encode card more -fo out/");
  EXPECT_THAT(outcome, Exits(1, "card/a.mp4: would share the output out/a.mov with more/A.mkv"));
  EXPECT_THAT(Files("out"), ElementsAre("b.mov"));
}

TEST_F(Batch, TheOutputOfAnotherClipIsNotTakenForDone) {
  if (setxattr("card", "user.test", "", 0, 0) != 0)
    GTEST_SKIP() << "This disk has no extended attributes";
  Must(
      "framekiln encode card -o out/ && cp -r card copy && mkdir other && cp card/a.mp4 "
      "other/b.mp4");
  EXPECT_THAT(Must("framekiln encode copy -o out/"), HasSubstr("2 skipped"));
  EXPECT_THAT(Sh("framekiln encode other -o out/"),
              Exits(1, "out/b.mov was made from another file"));
  EXPECT_EQ(FrameCount("out/b.mov"), 15);
}

TEST_F(Batch, NeverReplacesAnInput) {
  Must("cp card/a.mp4 b.mp4 && cp card/b.mov original && ln -s card link");
  for (const std::string job :
       {"card/b.mov -o card/", "b.mp4 card/b.mov -o link/", "b.mp4 -o card/ --sound card/b.mov"})
    EXPECT_EQ(Sh("framekiln encode --force " + job).status, 1) << job;
  EXPECT_THAT(Sh("framekiln encode card -fo card/"),
              Exits(1, "would replace the input card/b.mov"));
  EXPECT_THAT(Files("card"), ElementsAre("a.mov", "a.mp4", "b.mov"));
  Must("cmp original card/b.mov");
}

TEST_F(Batch, WrongUsageMakesNothing) {
  Must("mkdir empty");
  EXPECT_THAT(Sh("framekiln encode card/* -o out.mov"), Exits(2, "several inputs need a folder"));
  EXPECT_THAT(Sh("framekiln encode card/*"), Exits(2, "name the output"));
  EXPECT_THAT(Sh("framekiln encode - -o out/"), Exits(2, "cannot read a pipe"));
  EXPECT_THAT(Sh("framekiln encode card -o out/ --chroma 420"),
              Exits(2, "--chroma is for PyroWave"));
  EXPECT_THAT(Sh("framekiln encode empty -o out/"), Exits(1, "found no videos"));
  EXPECT_THAT(Files(), ElementsAre("card", "empty"));
}

TEST_F(Batch, RunsClipsSideBySideAndAnInterruptLeavesNoPartOfThem) {
  Must("rm card/a.mp4 && for name in c d e; do cp card/b.mov card/$name.mov; done");
  // The filter makes each clip last for hours, so the batch is certain to be in the middle of
  // three.
  EXPECT_THAT(Sh("set -m; framekiln encode card -o out/ --threads 3 --filter loop=-1:5,realtime & "
                 "for i in $(seq 600); do parts=$(ls -A out 2>/dev/null | wc -l); [ $parts = 3 ] "
                 "&& break; sleep 0.1; done; "
                 "echo $parts parts; kill -INT $!; wait $!"),
              Exits(130, "3 parts"));
  EXPECT_THAT(Files("out"), IsEmpty());
}

TEST_F(Batch, ATerminalGetsOneProgressBar) {
  EXPECT_THAT(Must("script -qec 'framekiln encode card -o out/' /dev/null"),
              AllOf(HasSubstr("%"), HasSubstr(" left"), HasSubstr("[2/2]")));
}

}  // namespace
}  // namespace kiln::test
