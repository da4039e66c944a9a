#include "losses.hpp"

#include <algorithm>

#include "formats.hpp"
#include "labels.hpp"
#include "messages.hpp"
#include "prores_writer.hpp"

namespace kiln::cli {
namespace {

// The tags that libavformat writes to a format, as lists for av_match_name.
struct HeldTags {
  const char* of_file = "";
  const char* of_tracks = "";
};

HeldTags TagsHeldBy(const std::string& format, const Clip& clip) {
  if (format == "mkv") return {"ALL", "ALL"};
  if (format == "mxf") return {"ALL", "reel_name,creation_time"};
  if (format != "mov") return {};
  // The reel belongs to the timecode's track.
  return {
      "album,artist,author,comment,copyright,creation_time,date,genre,keywords,location,make,"
      "model,reel_name,title",
      clip.timecode.empty() ? "creation_time,language,title"
                            : "creation_time,language,title,reel_name"};
}

std::optional<std::string> FirstLostTag(const Clip& clip, const std::string& format) {
  const HeldTags held = TagsHeldBy(format, clip);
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

}  // namespace

std::vector<std::string> ListLosses(const VideoInput& input, const std::string& format,
                                    bool keeps_alpha) {
  const Clip& clip = input.clip();
  std::vector<std::string> lost;
  const auto unless = [&](bool is_held, bool is_there, const std::string& name) {
    if (is_there && !is_held) lost.push_back(name);
  };
  const bool is_movie = IsMovieFormat(format);
  const bool is_prores = IsProresFormat(format);
  const kiln_color& color = clip.shape.color;
  const bool is_wide = color.primaries == KILN_PRIMARIES_BT2020 ||
                       color.transfer == KILN_TRANSFER_PQ || color.transfer == KILN_TRANSFER_HLG;

  unless(is_movie, !clip.sound.empty(), "sound");
  for (const SoundInfo& track : clip.sound)
    unless(track.pcm != AV_CODEC_ID_NONE, is_movie,
           track.codec + " sound, which cannot be decoded");
  unless(keeps_alpha, FormatTraits(clip.shape.format).has_alpha, "alpha");
  unless(is_prores || format == "y4m", clip.shape.field_order != KILN_PROGRESSIVE, "field order");
  unless(is_movie || format == "y4m", clip.aspect_numerator != clip.aspect_denominator,
         "pixel aspect");
  unless(format == "mov" || (format == "mkv" && LIBAVFORMAT_VERSION_MAJOR >= 61),
         clip.side_data.contains(AV_PKT_DATA_DISPLAYMATRIX), "rotation");
  unless(is_movie && !TimecodeAt(clip, 0).empty(), !clip.timecode.empty(), "timecode");
  unless(is_movie, input.timeline().is_variable(), "variable timing");
  unless(is_prores || format == "pwv1", is_wide, "labels for wide colour or HDR");
  unless(is_movie, clip.side_data.contains(AV_PKT_DATA_MASTERING_DISPLAY_METADATA),
         "HDR mastering display");
  unless(is_movie && format != "mxf", clip.side_data.contains(AV_PKT_DATA_CONTENT_LIGHT_LEVEL),
         "HDR light levels");
  if (const auto tag = FirstLostTag(clip, format))
    lost.push_back("tags such as " + Printable(*tag));
  if (input.has_late_tracks()) lost.emplace_back("tracks that appear part of the way through");
  lost.insert(lost.end(), clip.extras.begin(), clip.extras.end());
  return lost;
}

}  // namespace kiln::cli
