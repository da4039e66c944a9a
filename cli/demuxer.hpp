#pragma once

#include <memory>
#include <string>

#include "clip.hpp"
#include "file.hpp"

namespace kiln::cli {

// The packets of the main video track of anything that libavformat reads.
class Demuxer {
 public:
  Demuxer(std::unique_ptr<File> file, uint64_t max_pixels);
  // For numbered images, such as shot/%04d.png.
  Demuxer(const std::string& pattern, uint64_t max_pixels);

  [[nodiscard]] const AVStream& video() const { return *video_; }
  // All but the pictures' shape.
  [[nodiscard]] Clip Describe() const;

  // Valid until the next call. Null at the end; throws where the file is cut off.
  const AVPacket* Next();

 private:
  void Open(const std::string& url, const AVInputFormat* format);
  void FindVideo(uint64_t max_pixels);
  [[nodiscard]] bool Is(std::string_view format) const { return format == input_->iformat->name; }

  std::string name_;
  std::unique_ptr<File> file_;
  AvOwner<AVIOContext> io_;
  AvOwner<AVFormatContext> input_;
  AVStream* video_ = nullptr;
  AvOwner<AVPacket> packet_ = Own(av_packet_alloc());
  int64_t packets_ = 0;
  int64_t end_of_last_packet_ = 0;
};

}  // namespace kiln::cli
