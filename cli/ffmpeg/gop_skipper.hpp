#pragma once

#include <deque>
#include <exception>
#include <map>
#include <optional>

#include "ffmpeg/demuxer.hpp"
#include "input/timeline.hpp"

namespace kiln::cli {

// Hands a decoder its packets, less the groups of pictures that lie before a range. It counts
// packets instead of seeking, so frame numbers and sound are those of a whole run, even in a pipe.
// At any sign that a packet is not one frame, it stops skipping for good.
class GopSkipper {
 public:
  GopSkipper(Demuxer& demuxer, bool may_skip);

  // Valid until the next call. Null at the end, and after a failure.
  const AVPacket* Next();
  // For when the decoder has given up the frames that it held.
  void RethrowFailure() const;

  // Passes over the frame after the one at `last_time`, if the wanted frames can do without it.
  // `unwanted` more come before those. The decoder must then be flushed. A refusal is final.
  std::optional<FrameTime> Skip(int64_t last_time, int64_t unwanted);
  // Frames before this time have been skipped, though a decoder may still try them.
  [[nodiscard]] int64_t resume_time() const { return resume_time_; }

 private:
  const AVPacket* Read();
  // Returns whether decoding can start at this packet.
  bool Inspect(const AVPacket& packet);
  bool MoveToNextKeyFrame(int64_t unwanted);

  Demuxer& demuxer_;
  std::exception_ptr failure_;
  bool has_ended_ = false;
  AvOwner<AVCodecParserContext> parser_;  // Null once skipping has stopped.
  AvOwner<AVCodecContext> parsed_codec_;
  std::map<int64_t, int64_t>
      durations_;  // By the times of the frames that are read but not passed.
  int64_t latest_time_ = AV_NOPTS_VALUE;
  int64_t resume_time_ = AV_NOPTS_VALUE;
  std::deque<AvOwner<AVPacket>> held_;
  int64_t held_bytes_ = 0;
  std::deque<int64_t> key_times_;  // Of held packets after resume_time_.
  AvOwner<AVPacket> handed_out_;
};

}  // namespace kiln::cli
