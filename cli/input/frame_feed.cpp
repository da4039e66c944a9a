#include "input/frame_feed.hpp"

#include "support/interrupts.hpp"

namespace kiln::cli {
namespace {

// Sound that is this far behind its frames has ended or paused.
constexpr int kMostSecondsBehind = 2;

}  // namespace

FrameFeed::FrameFeed(VideoInput& input, PictureSource& pictures, std::launch policy,
                     bool fits_sound)
    : input_(input),
      pictures_(pictures),
      tick_(pictures.timeline().tick()),
      policy_(policy),
      fits_sound_(fits_sound),
      share_before_(input.options().start > 0 ? input.tracks().ShareRead().value_or(0) : 0),
      start_(fits_sound ? pictures.time().start : pictures.output_start()),
      next_(std::async(std::launch::deferred, &FrameFeed::Read, this)) {
  input.StartSoundAt(start_, tick_);
}

FrameFeed::~FrameFeed() { EndLiveInput(); }

std::optional<FedFrame> FrameFeed::Next() {
  std::optional<FedFrame> frame = next_.get();
  if (frame) next_ = std::async(policy_, &FrameFeed::Read, this);
  return frame;
}

// Both are times in ticks. With no `end`, the sound goes on to its own.
std::vector<SoundChunk> FrameFeed::TakeSound(std::optional<int64_t> end, int64_t filled) {
  std::vector<SoundChunk> chunks;
  for (size_t i = 0; i < input_.tracks().sound().size(); ++i) {
    SoundTrack& track = input_.tracks().sound()[i];
    auto bytes = track.TakeUntil(end ? track.PositionAt(*end, tick_) : INT64_MAX,
                                 fits_sound_ ? track.PositionAt(filled, tick_) : 0);
    if (!bytes.empty()) chunks.push_back({i, std::move(bytes)});
  }
  return chunks;
}

// Where pictures are not read, the clip's shape stands for each.
const kiln_picture* FrameFeed::NextPicture() {
  if (input_.options().reads_pictures) return pictures_.Next();
  return input_.Skip() ? &input_.clip().shape : nullptr;
}

std::optional<FedFrame> FrameFeed::Read() {
  const kiln_picture* picture = NextPicture();
  if (picture == nullptr) {
    input_.FinishSound(end_, tick_);
    return std::nullopt;
  }
  const FrameTime time = pictures_.time();
  end_ = time.end();
  const int64_t filled = end_ - int64_t{kMostSecondsBehind} * tick_.den;
  return FedFrame{*picture,
                  pictures_.index(),
                  input_.reader() != nullptr ? input_.reader()->frame_size() : 0,
                  {time.start - start_, time.duration},
                  TakeSound(end_, filled),
                  ShareDone()};
}

std::optional<double> FrameFeed::ShareDone() {
  const int64_t limit = input_.options().frames;
  const int64_t frames = input_.index() + 1 - input_.options().start;
  const double of_range = static_cast<double>(frames) / static_cast<double>(limit);
  const std::optional<double> read = input_.tracks().ShareRead();
  if (read && share_before_ < 1)
    return std::max((*read - share_before_) / (1 - share_before_), of_range);
  return limit != INT64_MAX ? std::optional(of_range) : std::nullopt;
}

std::vector<SoundChunk> FrameFeed::MoreSound() {
  const bool may_outlast_video =
      input_.reached_end() && !fits_sound_ && !input_.options().has_sound_file();
  auto chunks = TakeSound(may_outlast_video ? std::nullopt : std::optional(end_), end_);
  input_.ReportTracksDamage();
  return chunks;
}

bool FrameFeed::has_cut_sound_file() const {
  // Compressed sound is padded to a whole packet, which is shorter than this.
  const int64_t padded_end = end_ + (tick_.den + 9) / 10;
  return input_.options().has_sound_file() && input_.reached_end() &&
         std::ranges::any_of(input_.tracks().sound(), [&](SoundTrack& track) {
           return track.GoesPast(track.PositionAt(padded_end, tick_));
         });
}

}  // namespace kiln::cli
