// FFmpeg's libraries, with owners for their objects and exceptions for their errors.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <string_view>

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
}

namespace kiln::cli {

struct AvFree {
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVCodecParserContext* parser) const { av_parser_close(parser); }
  void operator()(AVIOContext* io) const {
    av_free(io->buffer);
    avio_context_free(&io);
  }
  void operator()(AVFormatContext* format) const {
    format->iformat != nullptr ? avformat_close_input(&format) : avformat_free_context(format);
  }
};

template <class T>
using AvOwner = std::unique_ptr<T, AvFree>;

template <class T>
AvOwner<T> Own(T* allocated) {
  if (allocated == nullptr) throw std::bad_alloc();
  return AvOwner<T>(allocated);
}

// libavcodec counts its own padding against the limit.
inline int64_t AvPixelLimit(uint64_t max_pixels) {
  return static_cast<int64_t>(std::min<uint64_t>(max_pixels + (uint64_t{64} << 14), INT32_MAX));
}

// Throws if the libraries have turned down a picture that is over the limit, which they only log.
void CheckRefusedPicture(std::string_view path, uint64_t max_pixels);

// Reading a packet may add to them.
inline std::span<AVStream*> TracksOf(const AVFormatContext& container) {
  return {container.streams, container.nb_streams};
}

// An empty frame with the size and the labels of `frame`.
AvOwner<AVFrame> FrameLike(const AVFrame& frame, AVPixelFormat format, std::string_view path);

// Keeps the libraries' messages for CheckAv, instead of printing them.
void CaptureAvMessages();

// Throws for a negative result. `action` completes "cannot", and `advice` says what to do.
int CheckAv(int result, std::string_view path, std::string_view action,
            std::string_view advice = {});

}  // namespace kiln::cli
