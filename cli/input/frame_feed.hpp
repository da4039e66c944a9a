#pragma once

#include <future>
#include <optional>
#include <vector>

#include "input/video_input.hpp"

namespace kiln::cli {

// A picture with all that goes with it.
struct FedFrame {
  kiln_picture picture;
  int64_t index;
  size_t coded_bytes;
  FrameTime time;  // In the pictures' ticks, from the start of the range.
  std::vector<SoundChunk> sound;
  std::optional<double> share_done;
};

// Reads an input one frame ahead of its user, and cuts the sound to its frames. From an input that
// does not read pictures it gives all the rest. With the deferred policy, the input's reader then
// has the coded frame in hand.
class FrameFeed {
 public:
  // With `fits_sound`, every track starts and ends exactly with the video.
  FrameFeed(VideoInput& input, std::launch policy, bool fits_sound = false)
      : FrameFeed(input, input, policy, fits_sound) {}
  // The pictures and their times are those of an edit of the input.
  FrameFeed(VideoInput& input, PictureSource& pictures, std::launch policy,
            bool fits_sound = false);
  // Does not wait for live input.
  ~FrameFeed();
  FrameFeed(const FrameFeed&) = delete;
  FrameFeed& operator=(const FrameFeed&) = delete;

  [[nodiscard]] const PictureSource& pictures() const { return pictures_; }
  // The times of the pictures at which the output starts and, once all has been read, ends.
  [[nodiscard]] int64_t start() const { return start_; }
  [[nodiscard]] int64_t end() const { return end_; }

  // Valid until the next call. The input must be left alone until this has returned nothing.
  std::optional<FedFrame> Next();
  // After the last frame, the rest of the sound, a part at a time. Empty at the end.
  std::vector<SoundChunk> MoreSound();
  // After that: whether the sound from another file went on after the last frame.
  [[nodiscard]] bool has_cut_sound_file() const;

 private:
  const kiln_picture* NextPicture();
  std::optional<FedFrame> Read();
  std::optional<double> ShareDone();
  std::vector<SoundChunk> TakeSound(std::optional<int64_t> end, int64_t filled);

  VideoInput& input_;
  PictureSource& pictures_;
  AVRational tick_;
  std::launch policy_;
  bool fits_sound_;
  double share_before_;
  int64_t start_;
  int64_t end_ = 0;
  std::future<std::optional<FedFrame>> next_;  // Last, since it uses the others.
};

}  // namespace kiln::cli
