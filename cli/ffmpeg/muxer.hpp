#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>

#include "ffmpeg/flac_encoder.hpp"
#include "ffmpeg/sound_track.hpp"
#include "input/timeline.hpp"
#include "output/output_file.hpp"

namespace kiln::cli {

// Writes one video track, and the clip's sound and labels, in one of libavformat's containers.
class Muxer {
 public:
  // Frames' times count in `tick`. `timecode` is the first frame's, or empty.
  Muxer(OutputFile& file, const char* container, const Clip& clip, AVRational tick,
        const std::string& timecode);

  // The caller names the codec here, and then calls Start.
  [[nodiscard]] AVStream& video() const { return *video_; }
  // The options are libavformat's.
  void Start(const Tags& options);
  void Write(std::span<const uint8_t> frame, FrameTime time);
  void Write(const SoundChunk& chunk);
  void Finish();

 private:
  struct Sound {
    AVStream* track;
    std::optional<FlacEncoder> flac;
    int64_t samples_written = 0;
  };

  AVStream& AddTrack(AVMediaType type, AVRational tick);
  void AddSound(const SoundInfo& info);
  void Write(const AVStream& track, std::span<const uint8_t> bytes, FrameTime time,
             AVRational tick);
  void Write(const AVStream& track, AVPacket& packet, AVRational tick);
  [[nodiscard]] FlacEncoder::Sink SinkOf(const Sound& sound);
  [[nodiscard]] bool is_mxf() const { return container_->oformat->name == std::string_view("mxf"); }
  void CheckWrite(int result) const;

  OutputFile& file_;
  AvOwner<AVIOContext> io_;
  AvOwner<AVFormatContext> container_;
  AVStream* video_ = nullptr;
  std::deque<Sound> sound_;
  AVRational tick_;
  AvOwner<AVPacket> packet_ = Own(av_packet_alloc());
};

}  // namespace kiln::cli
