// framekiln-movie-bench FILE.mov: the time to open a ProRes movie and decode one frame at random,
// as a thumbnailer or a render farm does, beside that of FFmpeg's libraries. Both have one thread.

#include <malloc.h>

#include <functional>
#include <random>

#include <fmt/core.h>

#include "../cli/support/timing.hpp"
#include "framekiln/movie.hpp"

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
}

namespace {

constexpr int kRounds = 21;

template <class T>
using Owner = std::unique_ptr<T, std::function<void(T*)>>;

template <class T>
Owner<T> Own(T* object, void (*release)(T**)) {
  return {object, [release](T* owned) { release(&owned); }};
}

int CheckAv(int result) {
  if (result < 0) throw std::runtime_error(fmt::format("FFmpeg fails with {}", result));
  return result;
}

double HeapMebibytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / (1 << 20);
}

// These two return the heap that the open movie holds, before there is a decoder.
double DecodeWithOurs(const char* path, uint64_t frame) {
  const kiln::Context context({.threads = 1});
  const double before = HeapMebibytes();
  const kiln::Movie movie(context, path);
  const double held = HeapMebibytes() - before;
  kiln::Picture picture(context, movie.Describe().format, movie.width(), movie.height());
  movie.Decode(frame, picture);
  return held;
}

// It goes without avformat_find_stream_info, which would decode another frame.
double DecodeWithFfmpeg(const char* path, double seconds) {
  const double before = HeapMebibytes();
  AVFormatContext* input = nullptr;
  CheckAv(avformat_open_input(&input, path, nullptr, nullptr));
  const auto closer = Own(input, avformat_close_input);
  const double held = HeapMebibytes() - before;
  const AVCodec* codec = nullptr;
  const int track = CheckAv(av_find_best_stream(input, AVMEDIA_TYPE_VIDEO, -1, -1, &codec, 0));
  for (AVStream* stream : std::span(input->streams, input->nb_streams)) {
    if (stream->index != track) stream->discard = AVDISCARD_ALL;
  }
  const AVStream& video = *input->streams[track];
  const auto decoder = Own(avcodec_alloc_context3(codec), avcodec_free_context);
  const auto packet = Own(av_packet_alloc(), av_packet_free);
  const auto picture = Own(av_frame_alloc(), av_frame_free);
  CheckAv(avcodec_parameters_to_context(decoder.get(), video.codecpar));
  CheckAv(avcodec_open2(decoder.get(), codec, nullptr));
  CheckAv(av_seek_frame(input, track, std::llround(seconds / av_q2d(video.time_base)),
                        AVSEEK_FLAG_BACKWARD));
  CheckAv(av_read_frame(input, packet.get()));
  CheckAv(avcodec_send_packet(decoder.get(), packet.get()));
  CheckAv(avcodec_receive_frame(decoder.get(), picture.get()));
  return held;
}

void Race(const char* path) {
  const kiln::Movie movie(kiln::Context(), path);
  const kiln_movie_info info = movie.Describe();
  if (info.frame_count == 0) throw std::runtime_error("the movie has no frames");
  std::mt19937_64 random(1);
  kiln::cli::Series ours{"Framekiln", {}};
  kiln::cli::Series theirs{fmt::format("FFmpeg {}", av_version_info()), {}};
  double our_heap = 0;
  double their_heap = 0;
  for (int round = 0; round < kRounds; ++round) {
    const uint64_t frame = random() % info.frame_count;
    const double seconds =
        static_cast<double>(movie.Locate(frame).time.start) / info.ticks_per_second;
    const kiln::cli::Stopwatch our_watch;
    our_heap = DecodeWithOurs(path, frame);
    ours.times.push_back(our_watch.microseconds());
    const kiln::cli::Stopwatch their_watch;
    their_heap = DecodeWithFfmpeg(path, seconds);
    theirs.times.push_back(their_watch.microseconds());
  }
  fmt::print("{} frames of {}x{}\n", info.frame_count, movie.width(), movie.height());
  for (const auto& [series, heap] : {std::pair{ours, our_heap}, {theirs, their_heap}})
    fmt::print("{}: {:.1f} ms, {:.1f} MiB\n", series.name, series.Median() / 1000, heap);
  fmt::print("ratio: {:.1f}\n", theirs.Median() / ours.Median());
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: framekiln-movie-bench FILE.mov");
  Race(argv[1]);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
