#include "input/joined_sound.hpp"

#include "input/movie_sound.hpp"

namespace kiln::cli {
namespace {

// How far from its place a part's sound may end.
constexpr int64_t kRoundingSamples = 1;
// Sound that is this far behind its frames has ended or paused.
constexpr int64_t kMostSecondsBehind = 2;

}  // namespace

JoinedSound::JoinedSound(const SoundInfo& info)
    : sample_rate_(info.sample_rate), sample_bytes_(SampleBytesOf(info)) {}

void JoinedSound::BeginPart(SoundTrack& track, int64_t start) {
  part_ = &track;
  shift_ = start - end_;
}

void JoinedSound::TakeUntil(int64_t position, int64_t filled) {
  while (Add(part_->TakeUntil(position + shift_, filled + shift_))) {
  }
}

void JoinedSound::TakeForFrame(int64_t end, bool is_followed) {
  TakeUntil(end - kRoundingSamples, is_followed ? end - kMostSecondsBehind * sample_rate_ : 0);
}

void JoinedSound::EndPart(int64_t position) {
  TakeUntil(position - kRoundingSamples, 0);
  if (end_ < position - kRoundingSamples) {
    TakeUntil(position, position);
    return;
  }
  // One sample more than may be kept shows whether the sound ends here.
  const std::vector<uint8_t> rest = part_->TakeUntil(position + kRoundingSamples + 1 + shift_, 0);
  const bool goes_on = end_ + std::ssize(rest) / sample_bytes_ > position + kRoundingSamples;
  Add(std::span(rest).first(goes_on ? std::max<int64_t>(position - end_, 0) * sample_bytes_
                                    : rest.size()));
}

std::optional<CutPacket> JoinedSound::Next() {
  if (waiting_.empty() && !(runs_out_ && Add(part_->TakeUntil(INT64_MAX, 0)))) return std::nullopt;
  CutPacket next = std::move(waiting_.front());
  waiting_.pop_front();
  return next;
}

bool JoinedSound::Add(std::span<const uint8_t> bytes) {
  if (bytes.empty()) return false;
  const int64_t samples = std::ssize(bytes) / sample_bytes_;
  waiting_.push_back({NewPacket(bytes.size()), end_, 0, samples});
  std::ranges::copy(bytes, waiting_.back().packet->data);
  end_ += samples;
  return true;
}

}  // namespace kiln::cli
