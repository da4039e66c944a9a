// FFmpeg's libraries, with owners for their objects and exceptions for their errors.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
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
  void operator()(AVCodecParameters* parameters) const { avcodec_parameters_free(&parameters); }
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

// Reads or writes through these functions, of which any may be null.
template <class Write>
AvOwner<AVIOContext> OpenAvioOn(void* opaque, int (*read)(void*, uint8_t*, int), Write write,
                                int64_t (*seek)(void*, int64_t, int)) {
  constexpr int kBufferBytes = 1 << 16;
  auto* buffer = static_cast<uint8_t*>(av_malloc(kBufferBytes));
  if (buffer == nullptr) throw std::bad_alloc();
  return Own(
      avio_alloc_context(buffer, kBufferBytes, read == nullptr ? 1 : 0, opaque, read, write, seek));
}

// libavcodec counts its own padding against the limit.
inline int64_t AvPixelLimit(uint64_t max_pixels) {
  return static_cast<int64_t>(std::min<uint64_t>(max_pixels + (uint64_t{64} << 14), INT32_MAX));
}

// After a failure, throws if its cause was a picture that is over the limit.
void CheckRefusedPicture(std::string_view path, uint64_t max_pixels);

// Reading a packet may add to them.
inline std::span<AVStream*> TracksOf(const AVFormatContext& container) {
  return {container.streams, container.nb_streams};
}

// For packets that are whole frames. Null if the codec has none.
AvOwner<AVCodecParserContext> OpenParser(AVCodecID codec);
// Sets the parser's facts, and some of the codec's.
void Parse(AVCodecParserContext& parser, AVCodecContext& codec, const AVPacket& packet);

// The member has had two names.
template <class Frame>
auto& DurationOf(Frame& frame) {
#if LIBAVUTIL_VERSION_MAJOR >= 58
  return frame.duration;
#else
  return frame.pkt_duration;
#endif
}

// An empty frame with the size and the labels of `frame`.
AvOwner<AVFrame> FrameLike(const AVFrame& frame, AVPixelFormat format, std::string_view path);

// Keeps the libraries' messages for CheckAv, instead of printing them.
void CaptureAvMessages();

// Throws for a negative result. `action` completes "cannot", and `advice` says what to do.
int CheckAv(int result, std::string_view path, std::string_view action,
            std::string_view advice = {});
// The same for a call whose first message names the cause, and whose later ones only say where.
void CheckAvByFirstMessage(const std::function<int()>& call, std::string_view path,
                           std::string_view action);

}  // namespace kiln::cli
