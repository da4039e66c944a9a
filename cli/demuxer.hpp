#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "clip.hpp"
#include "file.hpp"
#include "sound.hpp"
#include "timeline.hpp"

namespace kiln::cli {

// The packets of the main video track of anything that libavformat reads, and the sound beside
// them.
class Demuxer {
 public:
  Demuxer(std::unique_ptr<File> file, uint64_t max_pixels, bool decodes_sound);
  // For numbered images.
  Demuxer(const std::string& pattern, uint64_t max_pixels);

  [[nodiscard]] const AVStream& video() const { return *video_; }
  // All but the pictures' shape.
  [[nodiscard]] const Clip& clip() const { return clip_; }
  [[nodiscard]] std::optional<double> ShareRead() const;

  // Valid until the next call. Null at the end; throws where the file is cut off.
  const AVPacket* Next();
  // Passes over what an edit list leaves out, for codecs whose frames stand alone.
  const AVPacket* NextShown();

  // What came with the packets so far.
  [[nodiscard]] std::vector<SoundTrack>& sound() { return sound_; }
  // Passes over video until the sound has come this far, or is not going to.
  void ReadSoundUntil(int64_t time, AVRational tick);

  // What has been passed over since the last call.
  std::vector<std::string> TakeDamage();
  // Whether tracks have appeared that the clip does not list.
  [[nodiscard]] bool has_late_tracks() const { return input_->nb_streams > listed_tracks_; }

 private:
  void Describe(const std::string& name);
  int64_t FindOrigin();
  int ReadPastDamage(AVPacket& packet);
  bool ReadPacket();
  void CheckClaimedSize() const;
  [[nodiscard]] bool EndedEarly() const;

  Clip clip_;
  std::unique_ptr<File> file_;
  AvOwner<AVIOContext> io_;
  AvOwner<AVFormatContext> input_;
  AVStream* video_ = nullptr;
  uint32_t listed_tracks_ = 0;
  std::vector<SoundTrack> sound_;
  bool has_damaged_sound_ = false;
  std::vector<std::string> damage_;
  // What finding the origin has read, with libavformat's result for each.
  std::deque<std::pair<AvOwner<AVPacket>, int>> read_ahead_;
  AvOwner<AVPacket> packet_ = Own(av_packet_alloc());
  int image_count_ = 0;
  int64_t packets_ = 0;
  double seconds_read_ = 0;
  int64_t end_of_last_packet_ = 0;
};

}  // namespace kiln::cli
