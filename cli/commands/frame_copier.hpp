#pragma once

#include <string>
#include <vector>

#include "commands/commands.hpp"
#include "input/frame_feed.hpp"
#include "output/coded_writer.hpp"

namespace kiln::cli {

// Puts an input's frames into another file as they are coded, with its sound and its labels.
class FrameCopier {
 public:
  // Opens the input, and refuses a job that cannot be done before any output is made. The
  // options must outlive it.
  explicit FrameCopier(const Options& options);

  void Run();
  // Names what the output could not hold, if there is anything.
  void NoteLosses() const;

  [[nodiscard]] const VideoInput& input() const { return *input_; }
  [[nodiscard]] const kiln_stream_info& stream() const { return stream_; }
  // Whether the output has the whole range, and nothing in that was seen to be damaged.
  [[nodiscard]] bool is_whole() const { return is_whole_ && !input_->is_damaged(); }
  // Such as "50 frames (2.00 s) of 1920x1080 Apple ProRes 422 HQ, and 2.00 s of sound".
  [[nodiscard]] std::string Summary() const;

 private:
  [[nodiscard]] std::optional<kiln_stream_info> NewLabels() const;
  bool Prepare(std::span<uint8_t> frame);
  void WriteSound(const std::vector<SoundChunk>& sound);

  const Options& options_;
  Contexts contexts_;
  std::string format_;
  std::unique_ptr<VideoInput> input_;
  kiln_stream_info stream_;
  // What the container said of the first frame, against which later ones are checked.
  const kiln_stream_info* description_;
  // For the frames' own headers. Nothing if those stay as they are.
  std::optional<kiln_stream_info> new_labels_;
  std::optional<FrameFeed> feed_;
  std::unique_ptr<CodedWriter> writer_;

  bool is_whole_ = true;
  bool loses_color_ = false;
  int64_t frames_ = 0;
  int64_t damaged_frames_ = 0;
  FrameTime span_;
  int64_t first_track_bytes_ = 0;
};

}  // namespace kiln::cli
