// Rivals that are programs.

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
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

class Ffmpeg final : public Program {
 public:
  Ffmpeg(std::string program, const kiln_stream_info& stream, uint32_t threads, int frames)
      : program_(std::move(program)), stream_(stream), threads_(threads), frames_(frames) {}

  size_t Encode(const kiln_picture& picture, std::span<uint8_t> buffer) override {
    Put("picture", BytesOf(picture));
    // It takes a quarter of a second a frame.
    Time(fmt::format(
             R"(-f image2 -c:v rawvideo -pixel_format {} -video_size {}x{} -i "$WORK/picture")",
             NameOf(picture), stream_.width, stream_.height),
         fmt::format("-c:v prores_ks -profile:v {} -threads {}",
                     stream_.profile - KILN_PROFILE_PROXY, threads_),
         std::max<int>(frames_ / 25, 2 * threads_));
    return Take("result", buffer);
  }

  void Decode(std::span<const uint8_t> frame, kiln_picture& picture) override {
    Put("frame", frame);
    Time(fmt::format(R"(-threads {} -f image2 -c:v prores -i "$WORK/frame")", threads_), "",
         frames_);
    Take("result", BytesOf(picture));
  }

 private:
  static std::string NameOf(const kiln_picture& picture) {
    const auto layout = static_cast<int>(picture.format >> 8);
    if (layout > KILN_LAYOUT_YUVA444)
      throw std::runtime_error("FFmpeg is timed on planar pictures only");
    return fmt::format("yuv{}{}p{}le", layout >= KILN_LAYOUT_YUVA420 ? "a" : "",
                       layout % 3 == 0 ? 444 : 422, picture.format & 0xFF);
  }

  // Starting up is timed apart and taken off.
  void Time(const std::string& input, const std::string& codec, int frames) {
    const auto run = [&](int count, const char* output) {
      setenv("PROGRAM", program_.c_str(), 1);
      return TimeCommand(
          fmt::format(R"("$PROGRAM" -v error -nostdin -y -loop 1 {} {} -frames:v {} {})", input,
                      codec, count, output));
    };
    run(1, R"(-f rawvideo "$WORK/result")");
    const double start_up = run(1, "-f null -");
    microseconds_ = (run(1 + frames, "-f null -") - start_up) / frames;
  }

  std::string program_;
  kiln_stream_info stream_;
  uint32_t threads_;
  int frames_;
};

class DecoderCommand final : public Program {
 public:
  explicit DecoderCommand(std::string command) : command_(std::move(command)) {}

  [[nodiscard]] bool can_encode() const override { return false; }
  size_t Encode(const kiln_picture& /*picture*/, std::span<uint8_t> /*buffer*/) override {
    return 0;
  }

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
  return std::make_unique<Ffmpeg>(program, stream, threads, frames);
}

std::unique_ptr<Contender> RunDecoder(const std::string& command) {
  return std::make_unique<DecoderCommand>(command);
}

}  // namespace kiln::bench
