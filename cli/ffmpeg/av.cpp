#include "ffmpeg/av.hpp"

#include <array>
#include <atomic>
#include <cstdarg>
#include <regex>
#include <string>
#include <utility>

#include "support/messages.hpp"
#include "support/size_limits.hpp"

namespace kiln::cli {
namespace {

// Error codes are vague, and the message logged just before one names the cause.
thread_local std::string last_message;
thread_local std::string first_message;
// Shared, since decoders have threads of their own.
std::atomic<uint32_t> refused_width;
std::atomic<uint32_t> refused_height;

void KeepMessage(void* /*source*/, int level, const char* format, va_list arguments) {
  if (level > AV_LOG_ERROR) return;
  std::array<char, 256> line{};
  std::vsnprintf(line.data(), line.size(), format, arguments);
  last_message = line.data();
  last_message.erase(last_message.find_last_not_of(".\n") + 1);
  if (first_message.empty()) first_message = last_message;
  // The libraries tell the size of a picture that they refuse nowhere else. Whatever the words
  // around it, a size in an error that is over the limit is that one.
  std::cmatch size;
  static const std::regex kSize(R"(\b(\d{1,9})x(\d{1,9})\b)");
  if (std::regex_search(line.data(), size, kSize)) {
    refused_width = std::stoul(size[1]);
    refused_height = std::stoul(size[2]);
  }
}

}  // namespace

void CaptureAvMessages() { av_log_set_callback(KeepMessage); }

int CheckAv(int result, std::string_view path, std::string_view action, std::string_view advice) {
  const std::string detail = std::exchange(last_message, {});
  if (result >= 0) return result;
  std::array<char, AV_ERROR_MAX_STRING_SIZE> cause{};
  av_strerror(result, cause.data(), cause.size());
  if (advice.empty()) advice = AdviceFor(AVUNERROR(result));
  throw CannotError(path, action, detail.empty() ? cause.data() : Printable(detail), advice);
}

void CheckAvByFirstMessage(const std::function<int()>& call, std::string_view path,
                           std::string_view action) {
  first_message.clear();
  const int result = call();
  last_message = first_message;
  CheckAv(result, path, action);
}

void CheckRefusedPicture(std::string_view path, uint64_t max_pixels) {
  CheckPictureSize(path, {refused_width.exchange(0), refused_height.exchange(0)}, max_pixels);
}

AvOwner<AVCodecParserContext> OpenParser(AVCodecID codec) {
  AvOwner<AVCodecParserContext> parser(av_parser_init(codec));
  if (parser) parser->flags |= PARSER_FLAG_COMPLETE_FRAMES;
  return parser;
}

void Parse(AVCodecParserContext& parser, AVCodecContext& codec, const AVPacket& packet) {
  uint8_t* unused_data = nullptr;
  int unused_size = 0;
  av_parser_parse2(&parser, &codec, &unused_data, &unused_size, packet.data, packet.size,
                   packet.pts, packet.dts, packet.pos);
}

AvOwner<AVFrame> FrameLike(const AVFrame& frame, AVPixelFormat format, std::string_view path) {
  auto result = Own(av_frame_alloc());
  result->format = format;
  result->width = frame.width;
  result->height = frame.height;
  CheckAv(av_frame_get_buffer(result.get(), 0), path, "allocate a picture");
  CheckAv(av_frame_copy_props(result.get(), &frame), path, "allocate a picture");
  return result;
}

}  // namespace kiln::cli
