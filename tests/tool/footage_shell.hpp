#pragma once

#include <functional>
#include <string>

#include "model/atoms.hpp"
#include "support/files.hpp"
#include "tool/shell.hpp"

namespace kiln::test {

// Makes footage with FFmpeg, and judges the tool's output by ffprobe and FFmpeg's own decode.
class FootageTest : public ShellTest {
 protected:
  static void Ffmpeg(const std::string& arguments) { Must("ffmpeg -v error -y " + arguments); }
  static std::string Pictures(const std::string& rate = "25", double seconds = 1) {
    return "-f lavfi -i testsrc2=s=96x64:r=" + rate + ":d=" + std::to_string(seconds) + " ";
  }
  static std::string Noise(int rate = 48000, double seconds = 1, int seed = 1) {
    return "-f lavfi -i anoisesrc=a=0.3:r=" + std::to_string(rate) +
           ":d=" + std::to_string(seconds) + ":seed=" + std::to_string(seed) + " ";
  }

  // Copies a file with other bytes at an offset from the first `landmark` in it.
  static void Patch(const std::string& from, const std::string& to, const std::string& landmark,
                    int offset, const std::string& bytes) {
    const Buffer original = ReadFile(from);
    std::string text(original.begin(), original.end());
    const size_t at = text.find(landmark);
    ASSERT_NE(at, std::string::npos) << from;
    text.replace(at + offset, bytes.size(), bytes);
    WriteFile(to, Buffer(text.begin(), text.end()));
  }

  // Copies a movie whose index comes last, with its atoms changed.
  static void ChangeAtoms(const std::string& from, const std::string& to,
                          const std::function<void(model::Atom&)>& change) {
    model::Atom root = model::Atom::Parse(ReadFile(from));
    change(root);
    WriteFile(to, root.Write());
  }

  // Gives every track the edits that show these frames of 25 a second.
  static void Edit(const std::string& from, const std::string& to,
                   const std::vector<std::pair<int, int>>& ranges) {
    ChangeAtoms(from, to, [&](model::Atom& root) {
      for (model::Atom* track : root.All("trak")) {
        const auto priming = static_cast<int64_t>(track->First("elst").Field(12));
        std::vector<std::pair<uint64_t, int64_t>> edits;
        edits.reserve(ranges.size());
        for (const auto& [first, end] : ranges)
          edits.emplace_back(root.First("mvhd").Field(12) * (end - first) / 25,
                             priming + track->First("mdhd").Field(12) * first / 25);
        track->SetEdits(edits);
      }
    });
  }

  // Five frames of one colour, such as 0xC83CF0, or with alpha 0xC83CF0@0.5.
  static std::string Flat(const std::string& color, const std::string& size = "64x32") {
    return "-f lavfi -i color=" + color + ":s=" + size + ":r=25:d=0.2,format=rgba ";
  }

  // The last pixel of the last picture, as FFmpeg shows it.
  static std::array<int, 4> LastPixel(const std::string& path, const std::string& options = "") {
    Ffmpeg("-i " + path + " " + options +
           " -sws_flags accurate_rnd+full_chroma_int -pix_fmt rgba -f rawvideo pixels");
    const Buffer pixels = ReadFile("pixels");
    return {pixels.end()[-4], pixels.end()[-3], pixels.end()[-2], pixels.end()[-1]};
  }

  static auto IsColor(int red, int green, int blue, int alpha = 255) {
    const auto near = [](int value) {
      return testing::AllOf(testing::Ge(value - 3), testing::Le(value + 3));
    };
    return testing::ElementsAre(near(red), near(green), near(blue), near(alpha));
  }

  static int FrameCount(const std::string& path) {
    return std::stoi(
        Must("ffprobe -v quiet -select_streams v -count_packets -show_entries "
             "stream=nb_read_packets -of csv=p=0 " +
             path));
  }

  // Values with spaces between.
  static std::string Probe(const std::string& path, const std::string& entries,
                           const std::string& streams = "v") {
    // Newer versions show a track again as part of a group.
    return Must("ffprobe -v error -select_streams " + streams + " -show_entries " + entries +
                " -of default=nk=1 '" + path +
                R"(' | sed -E '/^\[(STREAM_GROUP|PROGRAM)/,/^\[.(STREAM_GROUP|PROGRAM)/d; /^\[/d')"
                " | xargs echo -n");
  }
  static Buffer SoundOf(const std::string& path, int track = 0, const std::string& options = "") {
    Ffmpeg("-i " + path + " -map 0:a:" + std::to_string(track) + " " + options + " -f s24le sound");
    return ReadFile("sound");
  }
  static Buffer FramesOf(const std::string& path) {
    Ffmpeg("-i " + path + " -map 0:v -c copy -f rawvideo frames");
    return ReadFile("frames");
  }
  // As a player would show them, going by each file's own labels.
  static double PsnrInRgb(const std::string& a, const std::string& b) {
    const std::string text =
        Must("ffmpeg -i '" + a + "' -i '" + b +
             "' -lavfi "
             "'[0]scale=flags=accurate_rnd+full_chroma_int,format=gbrp16,setpts=N/"
             "TB[a];[1]scale=flags=accurate_rnd+full_chroma_int,format=gbrp16,setpts=N/"
             "TB[b];[a][b]psnr' -f null -");
    return std::stod(text.substr(text.rfind("average:") + 8));
  }
};

}  // namespace kiln::test
