#include "support/progress.hpp"

#include <cmath>

#include "support/messages.hpp"

namespace kiln::cli {
namespace {

constexpr int kBarWidth = 24;
constexpr double kSecondsBetweenDrawings = 0.1;

}  // namespace

Progress::Progress(bool is_wanted) : is_shown_(is_wanted && !WipeLine().empty()) {}

Progress::~Progress() {
  if (is_shown_) std::fwrite(WipeLine().data(), 1, WipeLine().size(), stderr);
}

void Progress::Show(int64_t frames, std::optional<double> share) {
  const double seconds = stopwatch_.seconds();
  if (!is_shown_ || seconds < next_drawing_) return;
  next_drawing_ = seconds + kSecondsBetweenDrawings;

  std::string line =
      fmt::format("{}, {:.0f} fps", Count(frames, "frame"), static_cast<double>(frames) / seconds);
  if (share && *share > 0) {
    const double done = std::min(*share, 1.0);
    const int64_t left = std::llround(seconds * (1 - done) / done);
    line = fmt::format("[{:<{}}] {:3.0f}%  {}, {}:{:02} left",
                       std::string(std::lround(done * kBarWidth), '#'), kBarWidth, 100 * done, line,
                       left / 60, left % 60);
  }
  fmt::print(stderr, "{}{}", WipeLine(), line);
}

}  // namespace kiln::cli
