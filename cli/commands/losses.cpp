#include "commands/losses.hpp"

#include <algorithm>

#include "ffmpeg/flac_encoder.hpp"
#include "ffmpeg/labels.hpp"
#include "ffmpeg/pixel_formats.hpp"
#include "ffmpeg/speakers.hpp"
#include "output/held_geometry.hpp"
#include "support/messages.hpp"

namespace kiln::cli {
namespace {

// The tags that a format holds, as lists for av_match_name.
struct HeldTags {
  const char* of_file = "";
  const char* of_tracks = "";
};

HeldTags TagsHeldBy(const std::string& format) {
  if (format == "mkv") return {"ALL", "ALL"};
  if (format == "mxf") return {"ALL", "creation_time"};
  return format == "mov" ? HeldTags{"ALL", "creation_time,language,title"} : HeldTags{};
}

std::optional<std::string> FirstLostTag(const Clip& clip, const std::string& format) {
  const HeldTags held = TagsHeldBy(format);
  std::vector<std::pair<const Tags*, const char*>> groups{{&clip.tags, held.of_file},
                                                          {&clip.video_tags, held.of_tracks}};
  for (const SoundInfo& track : clip.sound) {
    if (IsMovieFormat(format)) groups.emplace_back(&track.tags, held.of_tracks);
  }
  for (const auto& [tags, names] : groups) {
    for (const auto& [key, value] : *tags) {
      const bool says_nothing = value.empty() || (key == "language" && value == "und");
      if (!says_nothing && av_match_name(key.c_str(), names) == 0) return key;
    }
  }
  return std::nullopt;
}

class Losses {
 public:
  Losses(const FrameFeed& feed, const std::string& format)
      : feed_(feed),
        timeline_(feed.pictures().timeline()),
        clip_(feed.pictures().clip()),
        format_(format),
        is_movie_(IsMovieFormat(format)),
        is_mov_(format == "mov") {}

  void AddSound() {
    Unless(is_movie_, !clip_.sound.empty(), "sound");
    for (const SoundInfo& track : clip_.sound) {
      Unless(track.is_readable(), is_movie_,
             Printable(track.codec) + " sound, which cannot be decoded");
      Unless(is_mov_ || (format_ == "mkv" && FlacEncoder::Suits(track)),
             is_movie_ && track.is_readable() && !IsObvious(track.speakers), "labels of speakers");
    }
    const bool starts_late = feed_.pictures().output_start() < timeline_.first_start();
    Unless(format_ != "mxf", starts_late && !clip_.sound.empty(),
           "sound from before the first frame");
    Unless(false, feed_.has_cut_sound_file(), "sound from after the last frame");
  }

  void AddGeometry() {
    Unless(IsProresFormat(format_) || format_ == "y4m", clip_.shape.field_order != KILN_PROGRESSIVE,
           "field order");
    const HeldGeometry held(format_);
    Unless(held.aspect, clip_.aspect.num != 0 && clip_.aspect.num != clip_.aspect.den,
           "pixel aspect");
    Unless(held.rotation, clip_.presentation.is_turned(), "rotation");
    Unless(held.clean_aperture, clip_.Crops(clip_.shape.width, clip_.shape.height), kCleanAperture);
  }

  void AddTime() {
    const Timecodes timecodes(clip_, timeline_, 0);
    const bool has_timecode = !timecodes.list().empty();
    Unless(is_movie_ && has_timecode, !clip_.timecodes.empty(), "timecode");
    Unless(
        is_mov_,
        is_movie_ && timecodes.Jumps(std::max(feed_.start(), timeline_.first_start()), feed_.end()),
        "jumps in timecode");
    // QuickTime's reel belongs to the timecode's track.
    Unless(is_mov_ ? has_timecode : is_movie_, !clip_.reel.empty(), "reel");
    Unless(is_movie_, timeline_.is_variable(), "variable timing");
  }

  void AddColor() {
    const kiln_color& color = clip_.shape.color;
    const Presentation& shown = clip_.presentation;
    const bool is_wide = color.primaries == KILN_PRIMARIES_BT2020 ||
                         color.primaries == AVCOL_PRI_SMPTE432 ||
                         color.transfer == KILN_TRANSFER_PQ || color.transfer == KILN_TRANSFER_HLG;
    Unless(IsProresFormat(format_) || format_ == "pwv1" || format_ == "y4m", is_wide,
           "labels for wide colour or HDR");
    Unless(is_movie_, shown.hdr.max_luminance != 0, "HDR mastering display");
    Unless(is_movie_ && format_ != "mxf", shown.hdr.max_content != 0, "HDR light levels");
    Unless(is_mov_, shown.gamma != 0, "gamma");
    Unless(is_mov_, !shown.log_curve.empty(), "log curve");
    Unless(is_mov_, !shown.icc_profile.empty(), "ICC profile");
  }

  void Unless(bool is_held, bool is_there, const std::string& name) {
    if (is_there && !is_held && std::ranges::count(names, name) == 0) names.push_back(name);
  }

  std::vector<std::string> names;

 private:
  const FrameFeed& feed_;
  const Timeline& timeline_;
  const Clip& clip_;
  const std::string& format_;
  bool is_movie_;
  bool is_mov_;
};

}  // namespace

std::vector<std::string> ListLosses(const VideoInput& input, const FrameFeed& feed,
                                    const std::string& format, bool keeps_alpha) {
  const Clip& clip = feed.pictures().clip();
  Losses losses(feed, format);
  losses.AddSound();
  losses.Unless(keeps_alpha, FormatTraits(clip.shape.format).has_alpha, "alpha");
  losses.AddGeometry();
  losses.AddTime();
  losses.AddColor();
  if (const auto tag = FirstLostTag(clip, format))
    losses.names.push_back("tags such as " + Printable(*tag));
  losses.Unless(false, input.tracks().has_late_tracks(),
                "tracks that appear part of the way through");
  for (const std::string& extra : clip.extras) losses.Unless(false, true, extra);
  return losses.names;
}

}  // namespace kiln::cli
