#pragma once

#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ffmpeg/sound_track.hpp"
#include "input/clip.hpp"

namespace kiln::cli {

// What a container has beside its video's frames, whether the library reads it or libavformat does.
class Tracks {
 public:
  virtual ~Tracks() = default;

  // All but the pictures' shape.
  [[nodiscard]] const Clip& clip() const { return clip_; }
  [[nodiscard]] virtual std::optional<double> ShareRead() const = 0;
  [[nodiscard]] virtual bool is_live() const = 0;

  // Those of the clip's that are readable, if the sound was asked for.
  [[nodiscard]] std::deque<SoundTrack>& sound() { return sound_; }
  // For a container whose own sound was not asked for: takes that of another file.
  void ReplaceSound(std::deque<SoundTrack> sound, const std::string& path) {
    sound_ = std::move(sound);
    sound_name_ = "the sound of " + path;
  }
  // These read on until the sound has come this far, or is not going to. The first keeps the frames
  // that it meets for later, and the second is for when no more are wanted.
  virtual void AwaitSound(int64_t /*time*/, AVRational /*tick*/) {}
  virtual void FinishSound(int64_t /*time*/, AVRational /*tick*/) {}

  // Whether tracks have appeared that the clip does not list.
  [[nodiscard]] virtual bool has_late_tracks() const { return false; }

  // What has been passed over since the last call.
  std::vector<std::string> TakeDamage() {
    if (std::ranges::any_of(sound_, &SoundTrack::is_damaged) &&
        !std::exchange(has_damaged_sound_, true))
      damage_.push_back("some of " + sound_name_ + " is damaged or cut off, and became silence");
    return std::exchange(damage_, {});
  }

 protected:
  Clip clip_;
  std::deque<SoundTrack> sound_;
  std::vector<std::string> damage_;

 private:
  std::string sound_name_ = "its sound";
  bool has_damaged_sound_ = false;
};

}  // namespace kiln::cli
