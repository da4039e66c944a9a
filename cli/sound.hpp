#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "clip.hpp"

struct SwrContext;

namespace kiln::cli {

// Samples of one track, in its PCM codec.
struct SoundChunk {
  size_t track;  // Among those that can be decoded.
  std::vector<uint8_t> bytes;
};

SoundInfo DescribeSound(const AVStream& stream);

// Decodes a track to PCM that runs without a break from the clip's origin: silence fills its gaps.
// Positions count samples from there.
class SoundTrack {
 public:
  // The info has a PCM codec.
  SoundTrack(const AVStream& stream, const SoundInfo& info, const Clip& clip);

  [[nodiscard]] int stream_index() const { return stream_index_; }
  [[nodiscard]] int64_t PositionAt(int64_t time, AVRational tick) const {
    return av_rescale_q(time, tick, {1, sample_rate_});
  }
  // Damaged packets leave silence.
  [[nodiscard]] bool is_damaged() const { return is_damaged_; }

  // Packets wait undecoded, since sound may run far ahead of the video and be far larger as PCM.
  void Add(const AVPacket& packet);
  void End() { has_ended_ = true; }
  // Whether more must be added to come this far.
  bool IsShortOf(int64_t position);

  void DropUntil(int64_t position);
  // Up to a second of the samples before `position`. Silence stands in for those that have not been
  // added, but only before `filled`.
  std::vector<uint8_t> TakeUntil(int64_t position, int64_t filled);

 private:
  struct Piece {
    int64_t start;
    std::vector<uint8_t> bytes;
  };
  struct FreeConverter {
    void operator()(SwrContext* converter) const;
  };

  bool DecodeNext();
  void DropTaken();
  void Append(const AVFrame& frame);
  std::vector<uint8_t> Convert(const AVFrame& frame);
  [[nodiscard]] int64_t EndOf(const Piece& piece) const {
    return piece.start + std::ssize(piece.bytes) / sample_bytes_;
  }

  std::string name_;
  int stream_index_;
  AVRational time_base_;
  int sample_rate_;
  std::string layout_;
  AVCodecID pcm_;
  int64_t sample_bytes_;  // Of all channels.
  int64_t longest_gap_;
  int64_t origin_;
  AvOwner<AVCodecContext> decoder_;  // Null once it is drained.
  AvOwner<AVFrame> frame_ = Own(av_frame_alloc());
  std::unique_ptr<SwrContext, FreeConverter> converter_;
  std::string converters_input_;
  std::deque<AvOwner<AVPacket>> packets_;
  std::deque<Piece> pieces_;
  bool has_started_ = false;
  bool has_ended_ = false;
  bool is_damaged_ = false;
  int64_t taken_ = 0;
  int64_t end_ = 0;  // Of what has been decoded.
};

}  // namespace kiln::cli
