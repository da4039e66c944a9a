#include "input/video_input.hpp"

#include <algorithm>

#include "ffmpeg/pictures.hpp"
#include "input/foreign_input.hpp"
#include "input/opening.hpp"
#include "input/sound_file.hpp"
#include "support/file_names.hpp"
#include "support/interrupts.hpp"
#include "support/messages.hpp"

namespace kiln::cli {
namespace {

constexpr int64_t kMaxDamageReports = 20;

}  // namespace

std::unique_ptr<VideoInput> VideoInput::Open(const InputOptions& options, Contexts& contexts) {
  CheckImageNumbers(options);
  InputOptions reading = WithTimecodesFound(options, contexts);
  reading.decodes_sound = options.decodes_sound && options.sound.empty();
  auto input = OpenAtRange(reading, contexts);
  input->clip_.presentation.DropCurves(IsStated(options.color.transfer),
                                       IsStated(options.color.primaries));
  // A graph may change the frame rate that the label counts at, so its pictures get it later.
  if (!options.timecode.empty() && !options.edits.has_graph())
    SetTimecode(options.timecode, input->timeline(), input->time_.start, input->clip_);
  if (!options.sound.empty()) input->ReplaceSound(options.decodes_sound);
  return input;
}

std::unique_ptr<VideoInput> VideoInput::OpenAtRange(const InputOptions& options,
                                                    Contexts& contexts) {
  auto input =
      options.raw ? OpenRawInput(options, contexts.cpu()) : OpenByContents(options, contexts);
  input->SetTiming();
  input->MoveToRange();
  input->SetEnd();
  return input;
}

// A file is first gone through without its pictures. So a timecode that it lacks is refused before
// any work is done, and the frames before the range need not be decoded.
InputOptions VideoInput::WithTimecodesFound(InputOptions options, Contexts& contexts) {
  const bool has_timecodes = !options.start_timecode.empty() || !options.end_timecode.empty();
  if (!has_timecodes || IsLive(options.path)) return options;
  InputOptions counting = options;
  counting.reads_pictures = counting.decodes_sound = counting.reports_damage = false;
  const auto input = OpenAtRange(counting, contexts);
  options.start = input->index_;
  if (input->end_mark_) {
    options.end = options.start;
    while (input->StepInRange()) ++*options.end;
  }
  options.start_timecode.clear();
  options.end_timecode.clear();
  return options;
}

void VideoInput::SetTiming() {
  if (options_.frame_rate.num != 0) {
    if (!tracks().sound().empty())
      throw FileError(clip_.name,
                      "has sound, which --frame-rate would put out of step; leave that option out, "
                      "or give --sound none");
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
  // A clip that is only looked through may be empty, or be cut off in its first frame.
  const bool needs_frame = options_.reads_pictures || options_.start > 0 ||
                           !options_.start_timecode.empty() || !options_.end_timecode.empty();
  if (!(needs_frame ? Step() : Skip())) {
    if (needs_frame) throw FileError(clip_.name, "holds no frames");
    options_.frames = 0;
    return;
  }
  if (!options_.start_timecode.empty()) MoveToTimecode();
  while (index_ < options_.start) {
    if (Step()) continue;
    throw FileError(clip_.name, "has only {}, so none to start at {}", Count(index_ + 1, "frame"),
                    options_.start);
  }
  is_unseen_ = true;
  if (options_.start > 0 || !options_.sound.empty()) output_start_ = time_.start;
  if (options_.reads_pictures || options_.start > 0) DescribeCurrent();
}

void VideoInput::MoveToTimecode() {
  const TimecodeMark mark(RangeSide::kStart, options_.start_timecode, clip_, *timeline_,
                          time_.start);
  // Until the mark is reached, every frame lies before the range.
  options_.start = INT64_MAX;
  while (!mark.IsReachedAt(time_.start)) {
    if (!Step()) throw mark.Missed(time_);
  }
  options_.start = index_;
}

void VideoInput::SetEnd() {
  if (!options_.end_timecode.empty())
    end_mark_.emplace(RangeSide::kEnd, options_.end_timecode, clip_, *timeline_, time_.start);
  if (!options_.end) return;
  if (*options_.end <= options_.start) {
    throw UsageError(fmt::format("--end {} is not after the start, which is frame {}",
                                 *options_.end, options_.start));
  }
  options_.frames = std::min(options_.frames, *options_.end - options_.start);
}

void VideoInput::ReplaceSound(bool decodes_sound) {
  clip_.sound.clear();
  if (!options_.has_sound_file()) return;
  SoundFile file = OpenSoundFile(
      options_.sound, av_rescale_q(timeline_->first_start(), timeline_->tick(), AV_TIME_BASE_Q));
  clip_.sound = std::move(file.infos);
  if (decodes_sound) tracks().ReplaceSound(std::move(file.tracks), options_.sound);
}

void VideoInput::StartSoundAt(int64_t time, AVRational tick) {
  tracks().AwaitSound(time_.end(), timeline_->tick());
  has_started_sound_ = true;
  auto track = tracks().sound().begin();
  for (SoundInfo& info : clip_.sound) {
    if (!info.is_readable() || track == tracks().sound().end()) continue;
    info = track->StartAt(track->PositionAt(time, tick));
    ++track;
  }
}

void VideoInput::FinishSound(int64_t time, AVRational tick) {
  try {
    tracks().FinishSound(time, tick);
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

bool VideoInput::StepInRange() {
  if (std::exchange(is_unseen_, false)) return true;
  if (index_ + 1 - options_.start >= options_.frames) return false;
  if (end_mark_ && end_mark_->IsReachedAt(time_.end())) return false;
  if (!Step()) {
    if (end_mark_) throw end_mark_->Missed(time_);
    return false;
  }
  if (end_mark_ && end_mark_->IsReachedAt(time_.start)) return false;
  if (has_started_sound_) CheckSoundChange();
  return true;
}

void VideoInput::Request(kiln_pixel_format format, const kiln_color& color) {
  conversion_.Request(format, color);
  if (!FormatTraits(format).has_alpha) DropAlpha();
}

bool VideoInput::needs_straightening() const {
  return clip_.presentation.alpha_mode != KILN_ALPHA_STRAIGHT && keeps_alpha_ && !keeps_alpha_mode_;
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
  while (StepInRange()) {
    if (const kiln_picture* picture = CurrentPicture())
      return conversion_.Apply(context_, *picture, SizeOf(*picture), clip_.name);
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
    return StepInRange();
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
  if (WasInterrupted() || !options_.reports_damage) return;
  ++damage_count_;
  if (damage_count_ <= kMaxDamageReports) Note("{}: {}", clip_.name, message);
  if (damage_count_ == kMaxDamageReports) Note("{}: further damage is not listed", clip_.name);
}

}  // namespace kiln::cli
