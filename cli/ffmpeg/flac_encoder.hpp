#pragma once

#include <functional>
#include <span>
#include <vector>

#include "input/clip.hpp"

namespace kiln::cli {

// Matroska has no place for the speakers of PCM. FLAC has, and loses nothing.
class FlacEncoder {
 public:
  using Sink = std::function<void(AVPacket&)>;

  // Whether a track needs it, and fits into it.
  static bool Suits(const SoundInfo& track);

  // Also describes the track to its muxer. Its packets' times count samples.
  FlacEncoder(const SoundInfo& track, AVCodecParameters& parameters, std::string path);

  void Add(std::span<const uint8_t> pcm, const Sink& sink);
  void Finish(const Sink& sink);

 private:
  void Encode(std::span<const uint8_t> pcm, const Sink& sink);
  void Send(const AVFrame* frame, const Sink& sink);

  std::string path_;
  size_t sample_bytes_;
  AvOwner<AVCodecContext> codec_;
  std::vector<uint8_t> waiting_;
  int64_t position_ = 0;
};

}  // namespace kiln::cli
