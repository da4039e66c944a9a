#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "ffmpeg/demuxer.hpp"
#include "ffmpeg/gop_skipper.hpp"
#include "input/image_labels.hpp"

namespace kiln::cli {

// Steps through a demuxer's video with libavcodec, and decodes only what the wanted frames need.
class VideoDecoder {
 public:
  struct Options {
    int64_t first_wanted;
    uint64_t max_pixels;
    uint32_t threads;
    // Is told of each frame that is left out.
    std::function<void(const std::string&)> report_damage;
  };

  // Decodes the first frame, since only that is sure to tell the format and the colour.
  VideoDecoder(Demuxer& demuxer, Options options);

  // Moves to the next frame, or at first to the first, and returns its timestamp. Nothing at the
  // end.
  std::optional<FrameTime> Advance();
  // Both are of the first frame until a wanted one is reached.
  [[nodiscard]] const AVFrame& frame() const { return *frame_; }
  [[nodiscard]] const ImageLabels& image_labels() const { return image_labels_; }
  [[nodiscard]] bool is_frame_damaged() const;

 private:
  void OpenCodec();
  [[nodiscard]] bool MaySkipPackets() const;
  int Send(const AVPacket* packet);
  void TakeImageLabels();
  bool DecodeOnePacket();
  bool DecodeFrame();
  void PassOverDamage(int result);
  [[nodiscard]] FrameTime StampOfFrame() const;
  std::optional<FrameTime> NextStamp();

  Demuxer& demuxer_;
  const std::string& name_;
  Options options_;
  GopSkipper packets_;
  AvOwner<AVCodecContext> codec_;
  AvOwner<AVFrame> frame_ = Own(av_frame_alloc());
  ImageLabels image_labels_;
  std::map<int64_t, ImageLabels> labels_by_time_;  // Of the images inside the decoder.
  int64_t index_ = -1;
  FrameTime stamp_{-1};
  bool is_resuming_ = false;  // From a skip until the next frame.
  bool has_damage_ = false;
};

}  // namespace kiln::cli
