#include "input/movie_file.hpp"

#include "ffmpeg/labels.hpp"
#include "input/repair_advice.hpp"
#include "support/messages.hpp"

namespace kiln::cli {

Tags TrackTags(const char* title, const char* language) {
  Tags tags{{"title", title}, {"language", language}};
  std::erase_if(tags, [](const auto& tag) { return tag.second.empty(); });
  return tags;
}

MovieFile::MovieFile(InputFile& file, const Context& context) : file_(file) {
  // Frames without an index are found as they are read. QuickTime's rate and sound need all of it.
  Open(context, {.is_lazy = 1, .any_codec = 1});
  if (info_.container == KILN_CONTAINER_QUICKTIME && !file.is_live())
    Open(context, {.any_codec = 1});
}

// The search keeps just ahead of the reading, so that the disk is gone through once.
MovieFile::MovieFile(InputFile& file, const Context& context, const MovieFile* good) : file_(file) {
  Open(context,
       {.is_lazy = 1, .salvage = 1, .like = good != nullptr ? good->movie().get() : nullptr});
}

void MovieFile::Open(const Context& context, kiln_movie_options options) {
  options.opaque = this;
  options.size = file_.size().value_or(0);
  options.read = [](void* opaque, uint64_t offset, void* buffer, size_t size, size_t* count) {
    MovieFile& self = *static_cast<MovieFile*>(opaque);
    const std::span to(static_cast<uint8_t*>(buffer), size);
    try {
      *count = self.is_sole_reader_ ? self.file_.ReadAt(offset, to) : self.file_.PeekAt(offset, to);
      return KILN_OK;
    } catch (const std::exception&) {
      self.read_failure_ = std::current_exception();
      return KILN_ERROR_IO;
    }
  };
  try {
    movie_.emplace(context, options);
  } catch (const Error&) {
    if (read_failure_) std::rethrow_exception(read_failure_);
    throw;
  }
  info_ = movie_->Describe();
}

bool MovieFile::has_frames() const {
  return info_.stream->codec != kiln_codec{} &&
         (info_.container != KILN_CONTAINER_QUICKTIME || !file_.is_live());
}

void MovieFile::Fail(const Error& error) const {
  if (read_failure_) std::rethrow_exception(read_failure_);
  throw WithRepairAdvice({file_.name(), "{}", error.what()});
}

void MovieFile::DescribePictures(Clip& clip) const {
  const Presentation from_libavformat = clip.presentation;
  clip.presentation = {
      info_.rotation,   info_.is_mirrored != 0,
      info_.alpha_mode, info_.clean_aperture,
      info_.hdr,        info_.gamma,
      info_.log_curve,  {info_.icc_profile, info_.icc_profile + info_.icc_profile_size}};
  // Other codecs have atoms of their own for these.
  if (info_.hdr.max_luminance == 0 && info_.hdr.max_content == 0)
    clip.presentation.hdr = from_libavformat.hdr;
  if (*info_.reel != 0) clip.reel = info_.reel;
  if (info_.timecode_count == 0) return;
  clip.timecodes.assign(info_.timecodes, info_.timecodes + info_.timecode_count);
  for (kiln_timecode& timecode : clip.timecodes) timecode.start -= info_.timecodes[0].start;
  clip.timecode_ticks = info_.ticks_per_second;
}

void MovieFile::DescribeContainer(Clip& clip) const {
  constexpr const char* kContainers[] = {"", "mov", "pwv1", "none"};
  constexpr std::pair<uint32_t, const char*> kExtras[] = {
      {KILN_UNREAD_VIDEO, kOtherVideoTracks},   {KILN_UNREAD_SUBTITLES, kSubtitles},
      {KILN_UNREAD_CHAPTERS, kChapters},        {KILN_UNREAD_DATA, kDataTracks},
      {KILN_UNREAD_DOLBY_VISION, kDolbyVision}, {KILN_UNREAD_PROJECTION, kProjection}};
  clip.name = file_.name();
  clip.container = kContainers[info_.container];
  clip.codec = info_.stream->codec == KILN_CODEC_PRORES ? "prores" : "pyrowave";
  clip.rate_numerator = info_.stream->rate_numerator;
  clip.rate_denominator = info_.stream->rate_denominator;
  if (info_.container == KILN_CONTAINER_QUICKTIME)
    clip.time_base = {1, static_cast<int>(std::min<uint32_t>(info_.ticks_per_second, INT32_MAX))};
  for (const auto& [key, value] : std::span(info_.tags, info_.tag_count)) {
    if (key == std::string_view("timecode")) clip.OfferTimecode(value);
    if (!IsStaleTag(key)) clip.tags[key] = value;
  }
  clip.video_tags = TrackTags(info_.title, info_.language);
  for (const auto& [bit, name] : kExtras) {
    if ((info_.unread & bit) != 0) clip.AddExtra(name);
  }
}

}  // namespace kiln::cli
