#include "input/video_input.hpp"

#include <algorithm>

#include "ffmpeg/pictures.hpp"
#include "input/opening.hpp"
#include "support/interrupts.hpp"
#include "support/messages.hpp"

namespace kiln::cli {
namespace {

constexpr int64_t kMaxDamageReports = 20;

bool IsPacked(const kiln_picture& picture) {
  kiln_picture packed = picture;
  Check(kiln_picture_attach(&packed, picture.planes[0].data, SIZE_MAX));
  return std::ranges::equal(picture.planes, packed.planes,
                            [](const kiln_plane& a, const kiln_plane& b) {
                              return a.data == b.data && a.stride == b.stride;
                            });
}

}  // namespace

std::unique_ptr<VideoInput> VideoInput::Open(const InputOptions& options, Contexts& contexts) {
  auto input = OpenByContents(options, contexts);
  input->SetTiming();
  if (options.reads_pictures) input->MoveToRange();
  input->DropOverriddenLabels();
  return input;
}

void VideoInput::SetTiming() {
  if (options_.frame_rate.num != 0) {
    if (!tracks().sound().empty())
      throw FileError(clip_.name,
                      "has sound, which --frame-rate would put out of step; leave that option out");
    clip_.rate_numerator = options_.frame_rate.num;
    clip_.rate_denominator = options_.frame_rate.den;
    clip_.time_base = clip_.pulldown_rate = {0, 1};
    // The first label counts on at the new rate.
    const std::vector<kiln_timecode> timecodes = std::exchange(clip_.timecodes, {});
    if (!timecodes.empty()) clip_.OfferTimecode(timecodes.front().label);
  }
  timeline_.emplace(clip_);
}

void VideoInput::MoveToRange() {
  while (index_ < options_.start) {
    if (Step()) continue;
    if (index_ < 0) throw FileError(clip_.name, "holds no frames");
    throw FileError(clip_.name, "has only {}, so none to start at {}", Count(index_ + 1, "frame"),
                    options_.start);
  }
  is_unseen_ = true;
  DescribeCurrent();
}

void VideoInput::DropOverriddenLabels() {
  Presentation& labels = clip_.presentation;
  if (IsStated(options_.color.transfer) || IsStated(options_.color.primaries))
    labels.icc_profile.clear();
  if (!IsStated(options_.color.transfer)) return;
  labels.gamma = 0;
  labels.log_curve.clear();
}

void VideoInput::StartSoundAt(int64_t time) {
  tracks().AwaitSound(time_.end(), timeline_->tick());
  auto track = tracks().sound().begin();
  for (SoundInfo& info : clip_.sound) {
    if (!info.is_readable() || track == tracks().sound().end()) continue;
    info = track->StartAt(track->PositionAt(time, timeline_->tick()));
    ++track;
  }
}

void VideoInput::FinishSound(int64_t time) {
  try {
    tracks().FinishSound(time, timeline_->tick());
  } catch (const FileError& error) {
    ReportEarlyEnd(error);
  }
}

void VideoInput::ReportTracksDamage() {
  for (const std::string& message : tracks().TakeDamage()) ReportDamage(message);
}

bool VideoInput::Step() {
  const std::optional<FrameTime> stamp = Advance();
  ReportTracksDamage();
  reached_end_ = !stamp;
  if (!stamp) return false;
  time_ = timeline_->Place(*stamp);
  ++index_;
  tracks().AwaitSound(time_.end(), timeline_->tick());
  if (index_ > 0 && index_ < options_.start) {
    for (SoundTrack& track : tracks().sound())
      track.DropUntil(track.PositionAt(time_.start, timeline_->tick()));
  }
  return true;
}

void VideoInput::Request(kiln_pixel_format format, const kiln_color& color) {
  requested_format_ = format;
  requested_color_ = color;
  if (!FormatTraits(format).has_alpha) DropAlpha();
}

bool VideoInput::needs_straightening() const {
  return clip_.presentation.alpha_mode != KILN_ALPHA_STRAIGHT && keeps_alpha_ && !keeps_alpha_mode_;
}

const kiln_picture* VideoInput::AsRequested(const kiln_picture& picture) {
  if (!requested_format_ || (picture.format == requested_format_ &&
                             !ChangesSamples(picture.color, requested_color_) && IsPacked(picture)))
    return &picture;
  Picture& converted = requested_.Spare(context_, *requested_format_, picture);
  converted.color = requested_color_;
  About(clip_.name, [&] { Check(kiln_picture_convert(context_.get(), &picture, &converted)); });
  requested_.KeepSpare();
  return requested_.newest();
}

void VideoInput::FailAtChange(const std::string& change) const {
  throw FileError(clip_.name,
                  "changes {} at frame {}, so the output ends there; give --start {} for the rest",
                  change, index_, index_);
}

void VideoInput::CheckChange(const kiln_picture& shape, AVRational aspect) const {
  if (const auto change = FindChange(clip_, fixed_, shape, aspect, context_)) FailAtChange(*change);
}

void VideoInput::CheckSoundChange() const {
  for (SoundTrack& track : tracks().sound()) {
    if (const auto change = track.ChangeUpTo(track.PositionAt(time_.start, timeline_->tick())))
      FailAtChange(*change);
  }
}

const kiln_picture* VideoInput::NextInRange() {
  while (std::exchange(is_unseen_, false) ||
         (index_ + 1 - options_.start < options_.frames && Step())) {
    if (gave_picture_) CheckSoundChange();
    if (const kiln_picture* picture = CurrentPicture()) return AsRequested(*picture);
  }
  return nullptr;
}

const kiln_picture* VideoInput::Next() {
  const kiln_picture* picture = nullptr;
  try {
    picture = NextInRange();
  } catch (const FileError& error) {
    if (!gave_picture_) throw;
    ReportEarlyEnd(error);
  }
  if (picture == nullptr && !gave_picture_)
    throw FileError(clip_.name, "has no frame that can be decoded");
  gave_picture_ = true;
  return picture;
}

bool VideoInput::Skip() {
  try {
    return Step();
  } catch (const FileError& error) {
    ReportEarlyEnd(error);
    return false;
  }
}

// An interrupt cuts live input wherever it happens to be, which is no damage.
void VideoInput::ReportEarlyEnd(const std::exception& cause) {
  if (WasInterrupted()) return;
  ++damage_count_;
  Note("{}", cause.what());
}

void VideoInput::ReportDamage(const std::string& message) {
  if (WasInterrupted()) return;
  ++damage_count_;
  if (damage_count_ <= kMaxDamageReports) Note("{}: {}", clip_.name, message);
  if (damage_count_ == kMaxDamageReports) Note("{}: further damage is not listed", clip_.name);
}

}  // namespace kiln::cli
