#include "frame_feed.hpp"

namespace kiln::cli {
namespace {

// Sound that is this far behind its frames has ended or paused.
constexpr int kMostSecondsBehind = 2;

}  // namespace

FrameFeed::FrameFeed(VideoInput& input, std::launch policy, bool fills_sound)
    : input_(input),
      policy_(policy),
      fills_sound_(fills_sound),
      next_(std::async(std::launch::deferred, &FrameFeed::Read, this)) {}

std::optional<FedFrame> FrameFeed::Next() {
  std::optional<FedFrame> frame = next_.get();
  if (frame) next_ = std::async(policy_, &FrameFeed::Read, this);
  return frame;
}

// Both are times in ticks. With no `end`, the sound goes on to its own.
std::vector<SoundChunk> FrameFeed::TakeSound(std::optional<int64_t> end, int64_t filled) {
  const AVRational tick = input_.timeline().tick();
  std::vector<SoundChunk> chunks;
  for (size_t i = 0; i < input_.sound().size(); ++i) {
    SoundTrack& track = input_.sound()[i];
    auto bytes = track.TakeUntil(end ? track.PositionAt(*end, tick) : INT64_MAX,
                                 fills_sound_ ? track.PositionAt(filled, tick) : 0);
    if (!bytes.empty()) chunks.push_back({i, std::move(bytes)});
  }
  return chunks;
}

std::optional<FedFrame> FrameFeed::Read() {
  const kiln_picture* picture = input_.Next();
  if (picture == nullptr) {
    input_.FinishSound(end_);
    return std::nullopt;
  }
  const FrameTime time = input_.time();
  if (frames_++ == 0 && input_.options().start > 0) {
    start_ = time.start;
    share_before_ = input_.ShareRead().value_or(0);
  }
  end_ = time.end();
  const int64_t filled = end_ - int64_t{kMostSecondsBehind} * input_.timeline().tick().den;
  return FedFrame{*picture,
                  input_.index(),
                  input_.coded_frame().size(),
                  {time.start - start_, time.duration},
                  TakeSound(end_, filled),
                  ShareDone()};
}

std::optional<double> FrameFeed::ShareDone() {
  const int64_t limit = input_.options().frames;
  const double of_range = static_cast<double>(frames_) / static_cast<double>(limit);
  const std::optional<double> read = input_.ShareRead();
  if (read && share_before_ < 1)
    return std::max((*read - share_before_) / (1 - share_before_), of_range);
  return limit != INT64_MAX ? std::optional(of_range) : std::nullopt;
}

std::vector<SoundChunk> FrameFeed::MoreSound() {
  const bool may_outlast_video = input_.reached_end() && !fills_sound_;
  auto chunks = TakeSound(may_outlast_video ? std::nullopt : std::optional(end_), end_);
  input_.ReportDemuxersDamage();
  return chunks;
}

}  // namespace kiln::cli
