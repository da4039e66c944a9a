// framekiln-scale-bench FRAME.icpf: the time to scale a picture, beside that of libswscale's
// Lanczos filter. Both have one thread, and take turns.

#include <memory>

#include <fmt/core.h>

#include "../cli/support/timing.hpp"
#include "source.hpp"

extern "C" {
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

namespace {

constexpr int kRounds = 31;

struct Job {
  kiln_pixel_format from;
  kiln_pixel_format to;
  // The result's size over the picture's.
  uint32_t numerator;
  uint32_t denominator;
};

constexpr Job kJobs[] = {{KILN_FORMAT_YUV422P10, KILN_FORMAT_YUV422P10, 1, 2},
                         {KILN_FORMAT_YUV422P10, KILN_FORMAT_YUV422P10, 1, 3},
                         {KILN_FORMAT_YUV422P10, KILN_FORMAT_YUV422P10, 2, 3},
                         {KILN_FORMAT_YUV422P10, KILN_FORMAT_YUV422P10, 2, 1},
                         {KILN_FORMAT_YUV420P, KILN_FORMAT_YUV422P10, 1, 2},
                         {KILN_FORMAT_YUV420P, KILN_FORMAT_YUV420P, 1, 2},
                         {KILN_FORMAT_YUV420P, KILN_FORMAT_YUV420P, 2, 3},
                         {KILN_FORMAT_YUV420P, KILN_FORMAT_YUV420P, 1, 12},
                         {KILN_FORMAT_BGRA, KILN_FORMAT_NV12, 1, 2},
                         {KILN_FORMAT_RGBA, KILN_FORMAT_RGBA, 1, 2}};

// A picture as libswscale takes it.
struct Planes {
  explicit Planes(const kiln_picture& picture)
      : width(static_cast<int>(picture.width)),
        height(static_cast<int>(picture.height)),
        format(av_get_pix_fmt(kiln::Describe(picture.format).name)) {
    for (int i = 0; i < 4; ++i) {
      data[i] = static_cast<uint8_t*>(picture.planes[i].data);
      strides[i] = static_cast<int>(picture.planes[i].stride);
    }
  }

  int width;
  int height;
  AVPixelFormat format;
  uint8_t* data[4];
  int strides[4];
};

void Race(const kiln::Context& context, const kiln::bench::Source& source, const Job& job) {
  kiln::Picture from(context, job.from, source.stream.width, source.stream.height);
  kiln::Decoder(context, source.stream).Decode(source.frame, from);
  from.crop = {0, 0, from.width, from.height};
  kiln::Picture to(context, job.to, from.width * job.numerator / job.denominator,
                   from.height * job.numerator / job.denominator);
  const Planes in(from);
  const Planes out(to);
  const std::unique_ptr<SwsContext, void (*)(SwsContext*)> rival(
      sws_getContext(in.width, in.height, in.format, out.width, out.height, out.format, SWS_LANCZOS,
                     nullptr, nullptr, nullptr),
      sws_freeContext);
  if (!rival) throw std::runtime_error("libswscale refused a job");

  kiln::cli::Series ours;
  kiln::cli::Series theirs;
  for (int round = 0; round < kRounds; ++round) {
    const kiln::cli::Stopwatch whole;
    kiln::Check(kiln_picture_convert(context.get(), &from, &to));
    ours.times.push_back(whole.microseconds());
    sws_scale(rival.get(), in.data, in.strides, 0, in.height, out.data, out.strides);
    theirs.times.push_back(whole.microseconds() - ours.times.back());
  }
  fmt::print("{:>11} to {:<11} {:>4}x{:<4} {:7.2f} ms, libswscale {:7.2f} ms: {:.2f}x\n",
             kiln::Describe(job.from).name, kiln::Describe(job.to).name, to.width, to.height,
             ours.Median() / 1000, theirs.Median() / 1000, theirs.Median() / ours.Median());
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: framekiln-scale-bench FRAME.icpf");
  const kiln::Context context({.threads = 1});
  const kiln::bench::Source source(argv[1]);
  for (const Job& job : kJobs) Race(context, source, job);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
