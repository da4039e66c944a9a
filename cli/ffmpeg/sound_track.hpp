#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "ffmpeg/sound_converter.hpp"
#include "input/clip.hpp"

namespace kiln::cli {

// Samples of one track, in its PCM format.
struct SoundChunk {
  size_t track;  // Among those that are readable.
  std::vector<uint8_t> bytes;
};

// `stated` are the container's speakers, if the library has read them. They hold for PCM, of which
// libavformat loses the order in some versions.
SoundInfo DescribeSoundOf(const AVCodecParameters& track, const Speakers& stated = {});

// A packet of which exactly `keep` samples after the first `skip` are heard, at `start`.
struct CutPacket {
  AvOwner<AVPacket> packet;
  int64_t start;
  int64_t skip;
  int64_t keep;
};

// Gives a track's packets when they are needed, instead of as the video goes by.
class SoundSource {
 public:
  virtual ~SoundSource() = default;
  // Of the samples that its packets count.
  [[nodiscard]] virtual int sample_rate() const = 0;
  // It may pass over the packets before this position.
  virtual void SkipTo(int64_t position) = 0;
  virtual std::optional<CutPacket> Next() = 0;
  [[nodiscard]] virtual bool is_damaged() const = 0;
};

// Gives a track's next packet, with its timestamp, when it is needed. Null at the end; throws a
// FileError where the file is cut off.
using PacketSupply = std::function<const AVPacket*()>;

// Decodes a track to PCM that runs without a break from the clip's origin: silence fills its gaps.
// Positions count samples from there.
class SoundTrack {
 public:
  // The info is readable. The first is given its packets by the supply, or else by Add, with times
  // in this base.
  SoundTrack(const AVCodecParameters& track, const SoundInfo& info, const Clip& clip,
             AVRational time_base, PacketSupply supply = {});
  SoundTrack(const AVCodecParameters& track, const SoundInfo& info, const Clip& clip,
             std::unique_ptr<SoundSource> source);

  [[nodiscard]] int64_t PositionAt(int64_t time, AVRational tick) const {
    return av_rescale_q(time, tick, {1, info_.sample_rate});
  }
  // Damaged packets leave silence.
  [[nodiscard]] bool is_damaged() const {
    return is_damaged_ || (source_ && source_->is_damaged());
  }
  // Whether its packets are added, and may hold a change of format.
  [[nodiscard]] bool needs_reading_ahead() const { return is_fed() && !is_pcm_; }

  // Packets wait undecoded, since sound may run far ahead of the video and be far larger as PCM.
  void Add(const AVPacket& packet);
  void End() { has_ended_ = has_ended_ || is_fed(); }
  // Whether more must be added to come this far.
  bool IsShortOf(int64_t position);
  // Whether it is known to have sound after this position.
  bool GoesPast(int64_t position);

  void DropUntil(int64_t position);
  // Drops what comes before, and fixes the track's rate and speakers at what they are there.
  const SoundInfo& StartAt(int64_t position);
  // If those have changed by this position to ones that do not fit, says how, after "changes".
  std::optional<std::string> ChangeUpTo(int64_t position);
  // Up to a second of the samples before `position`. Silence stands in for those that have not been
  // added, but only before `filled`.
  std::vector<uint8_t> TakeUntil(int64_t position, int64_t filled);

 private:
  // Decoded sound, of which `length` samples at the track's rate are heard after the first `skip`.
  struct Piece {
    int64_t start;
    int64_t skip;
    int64_t length;
    AvOwner<AVFrame> frame;  // Null once it has been converted to `bytes`.
    std::vector<uint8_t> bytes;

    [[nodiscard]] int64_t end() const { return start + length; }
  };

  SoundTrack(const AVCodecParameters& track, const SoundInfo& info, const Clip& clip,
             AVRational time_base, std::unique_ptr<SoundSource> source, PacketSupply supply);

  // Whether its packets come by Add.
  [[nodiscard]] bool is_fed() const { return !source_ && !supply_; }
  void Fetch();
  bool PassThrough(const CutPacket& cut);
  bool DecodeNext();
  void DecodeUntil(int64_t position);
  void DropTaken();
  void Append(CutPacket* cut);
  [[nodiscard]] int64_t StartOf(const AVFrame& frame);
  [[nodiscard]] Speakers SpeakersIn(const AVFrame& frame) const;
  void Convert(Piece& piece);

  std::string name_;
  SoundInfo info_;
  Speakers stated_speakers_;
  bool is_pcm_;
  AVRational time_base_;
  int longest_gap_seconds_;
  int64_t origin_;
  std::unique_ptr<SoundSource> source_;
  PacketSupply supply_;
  AvOwner<AVCodecContext> decoder_;  // Null once it is drained.
  AvOwner<AVFrame> frame_ = Own(av_frame_alloc());
  SoundConverter converter_;
  std::deque<AvOwner<AVPacket>> packets_;
  std::deque<Piece> pieces_;
  bool has_started_ = false;
  bool has_ended_ = false;
  bool is_damaged_ = false;
  std::optional<std::string> change_;
  int64_t resampled_end_ = -INT64_MAX / 8;
  int64_t taken_ = 0;
  int64_t end_ = 0;  // Of what has been decoded.
};

}  // namespace kiln::cli
