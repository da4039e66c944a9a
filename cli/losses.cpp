#include "losses.hpp"

#include <algorithm>

#include "formats.hpp"
#include "labels.hpp"
#include "prores_writer.hpp"

namespace kiln::cli {

std::vector<std::string> ListLosses(const Clip& clip, bool has_variable_timing,
                                    const std::string& format, bool keeps_alpha) {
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
  unless(is_movie, has_variable_timing, "variable timing");
  unless(is_prores || format == "pwv1", is_wide, "labels for wide colour or HDR");
  unless(is_movie, clip.side_data.contains(AV_PKT_DATA_MASTERING_DISPLAY_METADATA),
         "HDR mastering display");
  unless(is_movie && format != "mxf", clip.side_data.contains(AV_PKT_DATA_CONTENT_LIGHT_LEVEL),
         "HDR light levels");
  lost.insert(lost.end(), clip.extras.begin(), clip.extras.end());
  return lost;
}

}  // namespace kiln::cli
