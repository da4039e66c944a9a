#pragma once

#include <span>
#include <string>

#include "clip.hpp"
#include "output_file.hpp"

namespace kiln::cli {

// Writes one video track in one of libavformat's containers.
class Muxer {
 public:
  Muxer(const std::string& path, const OverwriteRule& rule, const char* container,
        const Clip& clip);

  // The caller names the codec here, and then calls Start.
  [[nodiscard]] AVCodecParameters& video() const { return *video_->codecpar; }
  void NameEncoder(const char* name);
  [[nodiscard]] bool is_seekable() const { return io_->seekable != 0; }
  // The options are libavformat's, as in "key=value:key=value".
  void Start(const char* options = "");
  void Write(std::span<const uint8_t> frame);
  void Finish();

 private:
  void CheckWrite(int result) const;

  OutputFile output_;
  AvOwner<AVIOContext> io_;
  AvOwner<AVFormatContext> container_;
  AVStream* video_ = nullptr;
  AVRational frame_time_;
  AvOwner<AVPacket> packet_ = Own(av_packet_alloc());
  int64_t frames_ = 0;
};

}  // namespace kiln::cli
