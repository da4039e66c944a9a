// Rivals that are programs.

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <stdexcept>

#include <fmt/format.h>

#include "../cli/support/timing.hpp"
#include "contender.hpp"

namespace kiln::bench {
namespace {

namespace fs = std::filesystem;

std::span<uint8_t> BytesOf(const kiln_picture& picture) {
  size_t size = 0;
  Check(kiln_picture_measure(&picture, &size));
  return {static_cast<uint8_t*>(picture.planes[0].data), size};
}

// Commands find its folder in $WORK.
class Program : public Contender {
 public:
  Program() {
    std::string pattern = fs::temp_directory_path() / "framekiln-bench-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
    folder_ = pattern;
  }
  ~Program() override {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  [[nodiscard]] std::optional<double> OwnMicroseconds() const override { return microseconds_; }

 protected:
  [[nodiscard]] double TimeCommand(const std::string& command) const {
    setenv("WORK", folder_.c_str(), 1);
    const cli::Stopwatch stopwatch;
    if (std::system(command.c_str()) != 0) throw std::runtime_error("this failed: " + command);
    return stopwatch.microseconds();
  }

  void Put(const char* name, std::span<const uint8_t> bytes) const {
    std::ofstream(folder_ / name, std::ios::binary)
        .write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  }

  size_t Take(const char* name, std::span<uint8_t> bytes) const {
    std::ifstream file(folder_ / name, std::ios::binary);
    return file.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes)).gcount();
  }

  fs::path folder_;
  double microseconds_ = 0;
};

class Ffmpeg : public Program {
 public:
  Ffmpeg(std::string program, const kiln_stream_info& stream, uint32_t threads, int frames)
      : program_(std::move(program)), stream_(stream), threads_(threads), frames_(frames) {}

 protected:
  static std::string NameOf(const kiln_picture& picture) {
    if (picture.format >> 8 > KILN_LAYOUT_YUVA444)
      throw std::runtime_error("FFmpeg is timed on planar pictures only");
    return Describe(picture.format).name;
  }

  // The options that read it.
  [[nodiscard]] std::string PutPicture(const kiln_picture& picture) const {
    Put("picture", BytesOf(picture));
    return fmt::format(
        R"(-f image2 -c:v rawvideo -pixel_format {} -video_size {}x{} -i "$WORK/picture")",
        NameOf(picture), stream_.width, stream_.height);
  }

  [[nodiscard]] std::string PutFrame(std::span<const uint8_t> frame) const {
    Put("frame", frame);
    return fmt::format(R"(-threads {} -loop 1 -f image2 -c:v prores -i "$WORK/frame")", threads_);
  }

  [[nodiscard]] std::string Command(const std::string& job, int frames, const char* output) const {
    setenv("PROGRAM", program_.c_str(), 1);
    return fmt::format(R"("$PROGRAM" -v error -nostdin -y {} -frames:v {} {})", job, frames,
                       output);
  }

  void MakeResult(const std::string& job) const {
    std::ignore = TimeCommand(Command(job, 1, R"(-f rawvideo "$WORK/result")"));
  }

  std::string program_;
  kiln_stream_info stream_;
  uint32_t threads_;
  int frames_;
};

class FfmpegOnCpu final : public Ffmpeg {
 public:
  using Ffmpeg::Ffmpeg;

  size_t Encode(const kiln_picture& picture, std::span<uint8_t> buffer) override {
    // It takes a quarter of a second a frame.
    Time(fmt::format("-loop 1 {} -c:v prores_ks -profile:v {} -threads {}", PutPicture(picture),
                     stream_.profile - KILN_PROFILE_PROXY, threads_),
         std::max<int>(frames_ / 25, 2 * threads_));
    return Take("result", buffer);
  }

  void Decode(std::span<const uint8_t> frame, kiln_picture& picture) override {
    Time(PutFrame(frame), frames_);
    Take("result", BytesOf(picture));
  }

 private:
  // Starting up is timed apart and taken off.
  void Time(const std::string& job, int frames) {
    MakeResult(job);
    const double start_up = TimeCommand(Command(job, 1, "-f null -"));
    microseconds_ = (TimeCommand(Command(job, 1 + frames, "-f null -")) - start_up) / frames;
  }
};

class FfmpegOnVulkan final : public Ffmpeg {
 public:
  using Ffmpeg::Ffmpeg;

  // With images it is timed, and without them it gives its results.
  void UseImages(kiln_pixel_format /*format*/, std::span<const uint8_t> frame) override {
    is_timed_ = !frame.empty();
  }

  // Asked for interlaced frames, its encoder never gives one.
  [[nodiscard]] bool can_encode() const override { return stream_.field_order == KILN_PROGRESSIVE; }

  size_t Encode(const kiln_picture& picture, std::span<uint8_t> buffer) override {
    const std::string job = fmt::format(
        "-init_hw_device vulkan {} -vf hwupload,loop=-1:1 -c:v prores_ks_vulkan -profile:v {}",
        PutPicture(picture), stream_.profile - KILN_PROFILE_PROXY);
    if (is_timed_) {
      Time(job, std::max(frames_ / 8, 20));
      return 0;
    }
    MakeResult(job);
    return Take("result", buffer);
  }

  void Decode(std::span<const uint8_t> frame, kiln_picture& picture) override {
    const std::string job = "-init_hw_device vulkan -hwaccel vulkan " + PutFrame(frame);
    if (is_timed_) return Time("-hwaccel_output_format vulkan " + job, frames_);
    MakeResult(job + " -pix_fmt " + NameOf(picture));
    Take("result", BytesOf(picture));
  }

 private:
  // Its start-up takes far longer than the frames, and varies. So the time comes from its reports
  // of progress, between the end of the first quarter and the last frame but one.
  void Time(const std::string& job, int frames) {
    setenv("WORK", folder_.c_str(), 1);
    const std::string command =
        Command(job, frames, "-progress pipe:1 -stats_period 0.005 -f null -");
    FILE* reports = popen(command.c_str(), "r");
    if (reports == nullptr) throw std::runtime_error("this did not start: " + command);
    const cli::Stopwatch stopwatch;
    std::map<int, double> reached;
    for (std::array<char, 256> line{}; std::fgets(line.data(), line.size(), reports) != nullptr;) {
      const int done =
          std::string_view(line.data()).starts_with("frame=") ? std::atoi(&line[6]) : 0;
      if (4 * done >= frames && done < frames) reached.try_emplace(done, stopwatch.microseconds());
    }
    if (pclose(reports) != 0 || reached.size() < 2)
      throw std::runtime_error("this failed: " + command);
    microseconds_ = (reached.rbegin()->second - reached.begin()->second) /
                    (reached.rbegin()->first - reached.begin()->first);
  }

  bool is_timed_ = false;
};

class DecoderCommand final : public Program {
 public:
  explicit DecoderCommand(std::string command) : command_(std::move(command)) {}

  [[nodiscard]] bool can_encode() const override { return false; }

  void Decode(std::span<const uint8_t> frame, kiln_picture& /*picture*/) override {
    Put("frame", frame);
    std::ignore = TimeCommand(command_ + R"( "$WORK/frame" > "$WORK/time")");
    std::ifstream(folder_ / "time") >> microseconds_;
  }

 private:
  std::string command_;
};

}  // namespace

std::unique_ptr<Contender> RunFfmpeg(const std::string& program, const kiln_stream_info& stream,
                                     uint32_t threads, int frames) {
  return std::make_unique<FfmpegOnCpu>(program, stream, threads, frames);
}

std::unique_ptr<Contender> RunFfmpegOnVulkan(const std::string& program,
                                             const kiln_stream_info& stream, uint32_t threads,
                                             int frames) {
  return std::make_unique<FfmpegOnVulkan>(program, stream, threads, frames);
}

std::unique_ptr<Contender> RunDecoder(const std::string& command) {
  return std::make_unique<DecoderCommand>(command);
}

}  // namespace kiln::bench
