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

template <class PositionOf>
std::vector<SoundChunk> FrameFeed::TakeSound(PositionOf position_of) {
  std::vector<SoundChunk> chunks;
  for (size_t i = 0; i < input_.sound().size(); ++i) {
    SoundTrack& track = input_.sound()[i];
    if (auto bytes = track.TakeUntil(position_of(track)); !bytes.empty())
      chunks.push_back({i, std::move(bytes)});
  }
  return chunks;
}

std::optional<FedFrame> FrameFeed::Read() {
  const kiln_picture* picture = input_.Next();
  const AVRational tick = input_.timeline().tick();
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
  const auto with_frame = [&](const SoundTrack& track) {
    const int64_t filled =
        fills_sound_ ? track.PositionAt(end_ - int64_t{kMostSecondsBehind} * tick.den, tick) : 0;
    return std::max(std::min(track.PositionAt(end_, tick), track.end()), filled);
  };
  return FedFrame{*picture,
                  input_.index(),
                  input_.coded_frame().size(),
                  {time.start - start_, time.duration},
                  TakeSound(with_frame),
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
  return TakeSound([&](const SoundTrack& track) {
    const int64_t with_video = track.PositionAt(end_, input_.timeline().tick());
    if (fills_sound_) return with_video;
    return input_.reached_end() ? track.end() : std::min(with_video, track.end());
  });
}

}  // namespace kiln::cli
