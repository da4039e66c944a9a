#pragma once

#include <span>
#include <string>
#include <vector>

#include "clip.hpp"
#include "output_file.hpp"
#include "sound.hpp"
#include "timeline.hpp"

namespace kiln::cli {

// Writes one video track, and any sound, in one of libavformat's containers.
class Muxer {
 public:
  // Frames' times count in `tick`.
  Muxer(const std::string& path, const OverwriteRule& rule, const char* container, const Clip& clip,
        AVRational tick);

  // The caller names the codec here, and then calls Start.
  [[nodiscard]] AVCodecParameters& video() const { return *video_->codecpar; }
  // Adds the clip's sound tracks, tags, timecode and side data.
  void Carry(const Clip& clip, const char* encoder_name);
  [[nodiscard]] bool is_seekable() const { return io_->seekable != 0; }
  // The options are libavformat's.
  void Start(const Tags& options = {});
  void Write(std::span<const uint8_t> frame, FrameTime time);
  void Write(const SoundChunk& sound);
  void Finish();

 private:
  AVStream& AddTrack(AVMediaType type, AVRational tick);
  void Write(const AVStream& track, std::span<const uint8_t> bytes, FrameTime time,
             AVRational tick);
  void CheckWrite(int result) const;

  struct Sound {
    AVStream* track;
    int64_t samples_written = 0;
  };

  OutputFile output_;
  AvOwner<AVIOContext> io_;
  AvOwner<AVFormatContext> container_;
  AVStream* video_ = nullptr;
  std::vector<Sound> sound_;
  AVRational tick_;
  AvOwner<AVPacket> packet_ = Own(av_packet_alloc());
};

}  // namespace kiln::cli
