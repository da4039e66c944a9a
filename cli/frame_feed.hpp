#pragma once

#include <future>
#include <optional>
#include <vector>

#include "video_input.hpp"

namespace kiln::cli {

// A picture with all that goes with it.
struct FedFrame {
  kiln_picture picture;
  int64_t index;
  size_t coded_bytes;
  FrameTime time;  // In the input's ticks, from the start of the range.
  std::vector<SoundChunk> sound;
  std::optional<double> share_done;
};

// Reads an input one frame ahead of its user, and cuts the sound to its frames.
class FrameFeed {
 public:
  // With `fills_sound`, every track is exactly as long as the video.
  FrameFeed(VideoInput& input, std::launch policy, bool fills_sound = false);

  // Valid until the next call. The input must be left alone until this has returned nothing.
  std::optional<FedFrame> Next();
  // After the last frame, the rest of the sound, a part at a time. Empty at the end.
  std::vector<SoundChunk> MoreSound();

 private:
  std::optional<FedFrame> Read();
  std::optional<double> ShareDone();
  std::vector<SoundChunk> TakeSound(std::optional<int64_t> end, int64_t filled);

  VideoInput& input_;
  std::launch policy_;
  bool fills_sound_;
  int64_t frames_ = 0;
  double share_before_ = 0;
  int64_t start_ = 0;
  int64_t end_ = 0;
  std::future<std::optional<FedFrame>> next_;  // Last, since it uses the others.
};

}  // namespace kiln::cli
