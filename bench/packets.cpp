// framekiln-packets-bench FILE.pwv1...: what a host and a client pay for each file's first frame in
// packets of 1200 bytes. Times are medians of this thread's CPU time, so other load matters little.

#include <algorithm>
#include <array>
#include <ctime>
#include <exception>
#include <random>

#include <fmt/core.h>

#include "framekiln/pyrowave.hpp"
#include "source.hpp"

namespace {

constexpr int kRounds = 301;
constexpr size_t kPacketSize = 1200;
constexpr uint32_t kLossPercent = 2;

class Stopwatch {
 public:
  template <class Work>
  void Time(Work work) {
    const double start = Now();
    work();
    times_.push_back(Now() - start);
  }

  [[nodiscard]] double Median() {
    std::ranges::sort(times_);
    return times_[times_.size() / 2];
  }

 private:
  static double Now() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e6 * static_cast<double>(now.tv_sec) + 1e-3 * static_cast<double>(now.tv_nsec);
  }

  std::vector<double> times_;
};

using Frame = std::vector<uint8_t>;

// The picture at two budgets. With frames that share no bytes, concealment has the most to decode.
std::array<Frame, 2> Recoded(const kiln::Context& context, const kiln::bench::Source& source) {
  auto picture = kiln::Sized<kiln_picture>(
      {.format = KILN_FORMAT_RGBA, .width = source.stream.width, .height = source.stream.height});
  size_t size = 0;
  kiln::Check(kiln_picture_measure(&picture, &size));
  std::vector<uint8_t> pixels(size);
  kiln::Check(kiln_picture_attach(&picture, pixels.data(), size));
  kiln::Decoder(context, source.stream).Decode(source.frame, picture);

  kiln::Encoder encoder(context, source.stream,
                        {.max_block_size = kPacketSize - KILN_PARITY_OVERHEAD});
  std::array frames{Frame(source.frame.size()), Frame(source.frame.size() * 9 / 10)};
  for (Frame& frame : frames) frame.resize(encoder.Encode(picture, frame).size());
  return frames;
}

void Measure(const char* path) {
  const kiln::Context context({.threads = 1});
  const kiln::bench::Source source(path);
  const std::array frames = Recoded(context, source);
  kiln::Packetiser packetiser(context, source.stream, kPacketSize);
  kiln::Packetiser protecting(context, source.stream, kPacketSize);
  protecting.Configure({.parity = 0.02});
  kiln::Assembler assembler(context, source.stream, {.conceal = 1});

  Stopwatch packetising;
  Stopwatch with_parity;
  Stopwatch pushing;
  Stopwatch concealing;
  std::mt19937 random(1);
  for (uint32_t round = 0; round < kRounds; ++round) {
    const Frame& frame = frames[round % 2];
    kiln_packets sent{};
    with_parity.Time([&] { sent = protecting.Split(frame); });
    packetising.Time([&] { sent = packetiser.Split(frame); });
    pushing.Time([&] {
      for (uint32_t i = 0; i < sent.count; ++i) {
        if (i < sent.critical_count || random() % 100 >= kLossPercent)
          assembler.Push({sent.packets[i].data, sent.packets[i].size}, round);
      }
    });
    concealing.Time([&] { std::ignore = assembler.Take(0.5); });
  }
  fmt::print(
      "{}: {} bytes; packetise {:.0f} us, with 2% parity {:.0f} us; at {}% loss, push {:.0f} us, "
      "take and conceal {:.0f} us\n",
      path, frames[0].size(), packetising.Median(), with_parity.Median(), kLossPercent,
      pushing.Median(), concealing.Median());
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc < 2) throw std::runtime_error("give it one or more .pwv1 files");
    for (int i = 1; i < argc; ++i) Measure(argv[i]);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "framekiln-packets-bench: %s\n", error.what());
    return 1;
  }
}
