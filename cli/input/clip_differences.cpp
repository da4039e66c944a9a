#include "input/clip_differences.hpp"

#include <fmt/ranges.h>

#include "ffmpeg/pictures.hpp"
#include "ffmpeg/speakers.hpp"
#include "framekiln/prores.h"
#include "input/copied_stream.hpp"
#include "input/presentation_text.hpp"
#include "support/messages.hpp"

namespace kiln::cli {
namespace {

// Names and values, as a message gives them. A count comes before the facts that it counts.
using Facts = std::vector<std::pair<std::string, std::string>>;

std::string RatioText(uint32_t numerator, uint32_t denominator, char sign) {
  AVRational ratio{};
  av_reduce(&ratio.num, &ratio.den, numerator, denominator, INT32_MAX);
  return fmt::format("{}{}{}", ratio.num, sign, ratio.den);
}

Facts FactsOf(const kiln_stream_info& stream) {
  const char* profile = kiln_prores_name(stream.profile);
  const bool has_alpha = stream.alpha_depth != 0 && stream.is_opaque == 0;
  const AVRational period = FramePeriodOf(
      {.rate_numerator = stream.rate_numerator, .rate_denominator = stream.rate_denominator});
  return {{"codec", stream.codec == KILN_CODEC_PRORES ? "ProRes" : "PyroWave"},
          {"size", fmt::format("{}x{}", stream.width, stream.height)},
          {"profile", profile != nullptr ? profile : "unknown"},
          {"subsampling", NameOf(stream.chroma)},
          {"bit depth", std::to_string(stream.bit_depth)},
          {"alpha", has_alpha ? Count(stream.alpha_depth, "bit") : "none"},
          {"frame rate", RatioText(period.den, period.num, '/')},
          {"field order", NameOf(stream.field_order)},
          {"pixel aspect", stream.aspect_numerator != 0
                               ? RatioText(stream.aspect_numerator, stream.aspect_denominator, ':')
                               : "1:1"},
          {"colour primaries (see --primaries)", PrimariesName(stream.color)},
          {"colour transfer (see --transfer)", TransferName(stream.color)},
          {"colour matrix (see --matrix)", MatrixName(stream.color)},
          {"colour range", stream.color.range == KILN_RANGE_FULL ? "full" : "limited"},
          {"chroma siting", stream.color.siting == KILN_SITING_CENTER ? "center" : "left"}};
}

void AddPresentation(const Presentation& shown, Facts& facts) {
  const kiln_aperture& clean = shown.clean_aperture;
  const kiln_hdr_levels& hdr = shown.hdr;
  const std::string_view icc(reinterpret_cast<const char*>(shown.icc_profile.data()),
                             shown.icc_profile.size());
  facts.insert(
      facts.end(),
      {{"rotation", fmt::format("{}{}", shown.rotation, shown.is_mirrored ? " and mirrored" : "")},
       {"alpha mode", NameOf(shown.alpha_mode)},
       {"clean aperture",
        clean.width.numerator == 0
            ? "none"
            : fmt::format("{:g}x{:g}{:+g}{:+g}", PixelsOf(clean.width), PixelsOf(clean.height),
                          PixelsOf(clean.x), PixelsOf(clean.y))},
       {"gamma", shown.gamma != 0 ? fmt::format("{:g}", shown.gamma) : "none"},
       {"log curve", !shown.log_curve.empty() ? shown.log_curve : "none"},
       {"ICC profile",
        !icc.empty() ? fmt::format("one with the hash {:x}", std::hash<std::string_view>()(icc))
                     : "none"},
       {"HDR mastering display",
        hdr.max_luminance != 0
            ? fmt::format("{:g} to {:g} nits", hdr.min_luminance / 1e4, hdr.max_luminance / 1e4)
            : "none"}});
}

// Some containers leave out the speakers of mono and stereo.
std::string LayoutText(const Speakers& speakers) {
  if (speakers.size() > 2 || !IsObvious(speakers)) return NameOf(speakers);
  return speakers.size() == 1 ? "mono" : "stereo";
}

void AddSound(const std::vector<SoundInfo>& sound, Facts& facts) {
  constexpr const char* kFormats[] = {"16-bit", "24-bit", "32-bit", "floating-point"};
  facts.emplace_back("sound (see --sound)",
                     Count(std::ranges::count_if(sound, &SoundInfo::is_readable), "track"));
  for (int number = 1; const SoundInfo& track : sound) {
    if (!track.is_readable()) continue;
    facts.emplace_back(fmt::format("sound track {} (see --sound)", number++),
                       fmt::format("{} {} at {} Hz", kFormats[track.format],
                                   LayoutText(track.speakers), track.sample_rate));
  }
}

Facts FactsOf(const VideoInput& input, bool leaves_out_rate) {
  kiln_stream_info stream = CopiedStreamOf(input);
  if (leaves_out_rate) stream.rate_numerator = 0;
  Facts facts = FactsOf(stream);
  AddPresentation(input.clip().presentation, facts);
  if (input.options().decodes_sound) AddSound(input.clip().sound, facts);
  return facts;
}

std::optional<Difference> FirstDifference(const Facts& first, const Facts& second) {
  const auto [ours, theirs] = std::ranges::mismatch(first, second);
  if (ours == first.end() || theirs == second.end()) return std::nullopt;
  return Difference{ours->first, ours->second, theirs->second};
}

}  // namespace

std::optional<Difference> FindDifference(const kiln_stream_info& first,
                                         const kiln_stream_info& second) {
  return FirstDifference(FactsOf(first), FactsOf(second));
}

std::optional<Difference> FindDifference(const VideoInput& first, const VideoInput& second,
                                         bool rates_may_differ) {
  return FirstDifference(FactsOf(first, rates_may_differ), FactsOf(second, rates_may_differ));
}

}  // namespace kiln::cli
