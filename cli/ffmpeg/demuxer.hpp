#pragma once

#include <deque>
#include <exception>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "ffmpeg/container.hpp"
#include "input/heif.hpp"
#include "input/movie_file.hpp"
#include "input/tracks.hpp"

namespace kiln::cli {

// The packets of the main video track of anything that libavformat reads, and the sound beside
// them.
class Demuxer final : public Tracks {
 public:
  // `movie` is the library's reading of the same file, if it has one. Its labels and its cuts of
  // the sound come before libavformat's.
  Demuxer(std::unique_ptr<InputFile> file, std::unique_ptr<MovieFile> movie, uint64_t max_pixels,
          bool decodes_sound);
  // For raw pictures.
  Demuxer(std::unique_ptr<InputFile> file, const RawLayout& layout, uint64_t max_pixels);
  // For numbered images.
  Demuxer(const std::string& pattern, uint64_t max_pixels);

  [[nodiscard]] const AVStream& video() const { return *video_; }
  // What the container says of the colour, where libavformat does not know it.
  [[nodiscard]] const kiln_color& color() const { return color_; }
  // The file of the numbered image that has this timestamp.
  [[nodiscard]] std::optional<std::string> ImageName(int64_t time) const;

  // For an image that keeps its alpha as a picture of its own, gives that. Otherwise null.
  [[nodiscard]] std::unique_ptr<Demuxer> OpenAlpha(uint64_t max_pixels);
  [[nodiscard]] bool has_premultiplied_alpha() const { return alpha_ && alpha_->is_premultiplied; }

  // Valid until the next call. Null at the end; throws where the file is cut off.
  const AVPacket* Next();
  // Passes over what an edit list leaves out, for codecs whose frames stand alone.
  const AVPacket* NextShown();

  [[nodiscard]] std::optional<double> ShareRead() const override;
  [[nodiscard]] bool is_live() const override { return file_ && file_->is_live(); }
  void AwaitSound(int64_t time, AVRational tick) override;
  void FinishSound(int64_t time, AVRational tick) override;
  [[nodiscard]] bool has_late_tracks() const override {
    return input_->nb_streams > listed_tracks_;
  }

 private:
  // Opens the file, but chooses no video.
  Demuxer(std::unique_ptr<InputFile> file, uint64_t max_pixels);

  void Describe(AVStream& video, bool decodes_sound);
  void FindPulldown();
  int64_t FindOrigin();
  void DescribeSound(const AVStream& stream, bool decodes_sound);
  int ReadPastDamage(AVPacket& packet);
  bool ReadAhead();
  void ReadPacket();
  void HandOutSound();
  [[nodiscard]] bool EndedEarly() const;

  std::unique_ptr<InputFile> file_;
  std::unique_ptr<MovieFile> movie_;
  std::optional<HeifAlpha> alpha_;
  AvOwner<AVIOContext> io_;
  AvOwner<AVFormatContext> input_;
  AVStream* video_ = nullptr;
  kiln_color color_{};
  uint32_t listed_tracks_ = 0;
  int first_image_ = 0;
  int image_count_ = 0;

  // Packets that have been read and not handed out. Sound waits only until its tracks are made.
  std::deque<AvOwner<AVPacket>> frames_;
  int64_t held_bytes_ = 0;
  std::deque<AvOwner<AVPacket>> other_packets_;
  std::optional<std::map<int, SoundTrack*>> sound_by_index_;
  AvOwner<AVPacket> handed_out_;
  bool has_ended_ = false;
  std::exception_ptr failure_;  // It comes after the frames that are held.

  int64_t frames_read_ = 0;
  double seconds_read_ = 0;
  int64_t end_of_last_frame_ = 0;
};

}  // namespace kiln::cli
