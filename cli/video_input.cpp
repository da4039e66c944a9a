#include "video_input.hpp"

#include <algorithm>
#include <filesystem>

#include "coded_input.hpp"
#include "foreign_input.hpp"
#include "messages.hpp"
#include "pictures.hpp"
#include "prores_reader.hpp"
#include "pwv1.hpp"
#include "sequence.hpp"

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

std::unique_ptr<VideoInput> OpenByContents(const InputOptions& options, Contexts& contexts) {
  const std::string& path = options.path;
  if (IsNumberedPattern(path) && !std::filesystem::exists(path)) {
    return OpenForeignInput(std::make_unique<Demuxer>(path, options.max_pixels), options,
                            contexts.cpu());
  }
  auto file = File::Open(path);
  if (IsPwv1(*file) || ExtensionOf(path) == "pwv1")
    return OpenCodedInput(ReadPwv1(std::move(file)), options, contexts.For(KILN_CODEC_PYROWAVE));
  if (IsBareProres(*file))
    return OpenCodedInput(ReadBareProres(std::move(file)), options,
                          contexts.For(KILN_CODEC_PRORES));
  auto demuxer =
      std::make_unique<Demuxer>(std::move(file), options.max_pixels, options.decodes_sound);
  if (demuxer->video().codecpar->codec_id == AV_CODEC_ID_PRORES) {
    return OpenCodedInput(ReadProres(std::move(demuxer)), options, contexts.For(KILN_CODEC_PRORES));
  }
  return OpenForeignInput(std::move(demuxer), options, contexts.cpu());
}

}  // namespace

std::unique_ptr<VideoInput> VideoInput::Open(const InputOptions& options, Contexts& contexts) {
  auto input = OpenByContents(options, contexts);
  input->SetTiming();
  return input;
}

void VideoInput::SetTiming() {
  if (options_.frame_rate.num != 0) {
    if (!sound().empty())
      throw FileError(clip_.name,
                      "has sound, which --frame-rate would put out of step; leave that option out");
    clip_.rate_numerator = options_.frame_rate.num;
    clip_.rate_denominator = options_.frame_rate.den;
    clip_.time_base = {0, 1};
  }
  timeline_.emplace(clip_);
}

std::span<SoundTrack> VideoInput::sound() const {
  return demuxer() != nullptr ? demuxer()->sound() : std::span<SoundTrack>();
}

void VideoInput::FinishSound(int64_t time) {
  if (sound().empty()) return;
  try {
    demuxer()->ReadSoundUntil(time, timeline_->tick());
  } catch (const FileError& error) {
    ReportEarlyEnd(error);
  }
}

bool VideoInput::has_late_tracks() const {
  return demuxer() != nullptr && demuxer()->has_late_tracks();
}

void VideoInput::ReportDemuxersDamage() {
  if (demuxer() == nullptr) return;
  for (const std::string& message : demuxer()->TakeDamage()) ReportDamage(message);
}

bool VideoInput::Step() {
  const std::optional<FrameTime> stamp = Advance();
  ReportDemuxersDamage();
  reached_end_ = !stamp;
  if (!stamp) return false;
  time_ = timeline_->Place(*stamp);
  ++index_;
  if (index_ > 0 && index_ <= options_.start) {
    for (SoundTrack& track : sound())
      track.DropUntil(track.PositionAt(time_.start, timeline_->tick()));
  }
  return true;
}

void VideoInput::Request(kiln_pixel_format format, const kiln_color& color) {
  requested_.emplace(context_, format, clip_.shape);
  requested_color_ = color;
}

const kiln_picture* VideoInput::AsRequested(const kiln_picture& picture) {
  if (!requested_) return &picture;
  if (picture.format == requested_->newest().format &&
      !ChangesSamples(picture.color, requested_color_) && IsPacked(picture)) {
    return &picture;
  }
  requested_->spare().color = requested_color_;
  About(clip_.name,
        [&] { Check(kiln_picture_convert(context_.get(), &picture, &requested_->spare())); });
  requested_->KeepSpare();
  return &requested_->newest();
}

const kiln_picture* VideoInput::NextInRange() {
  while (index_ + 1 - options_.start < options_.frames && Step()) {
    if (index_ < options_.start) continue;
    if (const kiln_picture* picture = CurrentPicture()) return picture;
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
  if (picture == nullptr && !gave_picture_) {
    if (index_ >= options_.start) throw FileError(clip_.name, "has no frame that can be decoded");
    if (index_ < 0) throw FileError(clip_.name, "holds no frames");
    throw FileError(clip_.name, "has only {}, so none to start at {}", Count(index_ + 1, "frame"),
                    options_.start);
  }
  gave_picture_ = true;
  return picture != nullptr ? AsRequested(*picture) : nullptr;
}

bool VideoInput::Skip() {
  try {
    return Step();
  } catch (const FileError& error) {
    ReportEarlyEnd(error);
    return false;
  }
}

void VideoInput::ReportEarlyEnd(const std::exception& cause) {
  ++damage_count_;
  Note("{}", cause.what());
}

void VideoInput::ReportDamage(const std::string& message) {
  ++damage_count_;
  if (damage_count_ <= kMaxDamageReports) Note("{}: {}", clip_.name, message);
  if (damage_count_ == kMaxDamageReports) Note("{}: further damage is not listed", clip_.name);
}

}  // namespace kiln::cli
