// The info command.

#include <array>
#include <cmath>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

extern "C" {
#include <libavutil/display.h>
#include <libavutil/mastering_display_metadata.h>
}

#include "commands.hpp"
#include "framekiln/prores.h"
#include "labels.hpp"
#include "pictures.hpp"

namespace kiln::cli {
namespace {

using Json = nlohmann::ordered_json;

Json CodesOf(const kiln_color& color) {
  AVCodecParameters av{};
  SetColor(color, av);
  const auto known = [](const char* name) { return name != nullptr ? name : "unknown"; };
  return {{"primaries", known(av_color_primaries_name(av.color_primaries))},
          {"transfer", known(av_color_transfer_name(av.color_trc))},
          {"matrix", known(av_color_space_name(av.color_space))}};
}

Json ColorFacts(const kiln_color& color) {
  constexpr const char* kRanges[] = {"unknown", "limited", "full"};
  constexpr const char* kSitings[] = {"unknown", "left", "center"};
  Json facts = CodesOf(color);
  facts["range"] = kRanges[color.range];
  facts["siting"] = kSitings[color.siting];
  return facts;
}

Json ClipFacts(const Clip& clip) {
  constexpr const char* kFieldOrders[] = {"progressive", "top field first", "bottom field first"};
  const FormatTraits traits(clip.shape.format);
  Json facts{{"file", clip.name},
             {"container", clip.container},
             {"codec", clip.codec},
             {"width", clip.shape.width},
             {"height", clip.shape.height},
             {"pixel_format", NameOf(clip.shape.format)},
             {"chroma", NameOf(traits.chroma)},
             {"bit_depth", traits.depth},
             {"color", ColorFacts(clip.shape.color)},
             {"field_order", kFieldOrders[clip.shape.field_order]},
             {"alpha", traits.has_alpha},
             {"frame_rate", nullptr}};
  if (clip.rate_numerator != 0) {
    facts["frame_rate"] = fmt::format("{}/{}", clip.rate_numerator, clip.rate_denominator);
  }
  return facts;
}

void AddLabels(const Clip& clip, Json& facts) {
  facts["timecode"] = clip.timecode.empty() ? Json() : Json(clip.timecode);
  if (clip.aspect_numerator != 0)
    facts["pixel_aspect"] = fmt::format("{}:{}", clip.aspect_numerator, clip.aspect_denominator);
  if (const auto matrix = SideDataOf<std::array<int32_t, 9>>(clip, AV_PKT_DATA_DISPLAYMATRIX))
    facts["rotation"] = std::lround(av_display_rotation_get(matrix->data()));
  if (const auto display =
          SideDataOf<AVMasteringDisplayMetadata>(clip, AV_PKT_DATA_MASTERING_DISPLAY_METADATA)) {
    facts["mastering_nits"] = {{"min", av_q2d(display->min_luminance)},
                               {"max", av_q2d(display->max_luminance)}};
  }
  if (const auto light = SideDataOf<AVContentLightMetadata>(clip, AV_PKT_DATA_CONTENT_LIGHT_LEVEL))
    facts["light_levels"] = {{"max_cll", light->MaxCLL}, {"max_fall", light->MaxFALL}};
  facts["sound"] = Json::array();
  for (const SoundInfo& track : clip.sound)
    facts["sound"].push_back(
        {{"codec", track.codec}, {"layout", track.layout}, {"sample_rate", track.sample_rate}});
}

void AddProresFacts(const CodedReader& reader, Json& facts) {
  const kiln_stream_info& stream = reader.stream();
  const char* profile = kiln_prores_name(stream.profile);
  facts["profile"] = profile != nullptr ? profile : "unknown";
  std::string encoder_id(stream.encoder_id, std::size(stream.encoder_id));
  std::ranges::replace_if(encoder_id, [](char c) { return c < ' ' || c > '~'; }, '?');
  facts["encoder_id"] = encoder_id;
  facts["alpha_bits"] = stream.alpha_depth;
  facts["color_in_frames"] = CodesOf(reader.color_in_frames());
  if (reader.demuxer() != nullptr) facts["color_in_container"] = CodesOf(reader.container().color);
}

void AddFrameFacts(VideoInput& input, Json& facts) {
  int64_t frames = 0;
  uint64_t bytes = 0;
  size_t smallest = SIZE_MAX;
  size_t largest = 0;
  int64_t start = 0;
  for (; input.Skip(); ++frames) {
    if (frames == 0) start = input.time().start;
    const size_t size = input.coded_frame().size();
    bytes += size;
    smallest = std::min(smallest, size);
    largest = std::max(largest, size);
  }
  facts["frames"] = frames;
  const bool has_times = frames != 0 && input.clip().rate_numerator != 0;
  const double seconds =
      has_times ? static_cast<double>(input.time().end() - start) / input.timeline().tick().den : 0;
  if (has_times) facts["seconds"] = seconds;
  facts["variable_timing"] = input.timeline().is_variable();
  if (bytes == 0) return;
  facts["frame_bytes"] = {{"min", smallest}, {"mean", bytes / frames}, {"max", largest}};
  if (has_times) facts["bit_rate"] = std::llround(8 * static_cast<double>(bytes) / seconds);
}

std::string Plain(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_float()) return fmt::format("{:g}", value.get<double>());
  if (value.empty()) return "none";
  if (!value.is_structured()) return value.dump();
  std::vector<std::string> parts;
  for (const auto& [name, part] : value.items())
    parts.push_back(value.is_object() ? name + " " + Plain(part) : Plain(part));
  return fmt::format("{}", fmt::join(parts, value.is_object() ? ", " : "; "));
}

void PrintAsText(const Json& facts) {
  for (const auto& [key, value] : facts.items()) {
    std::string label = key + ":";
    std::ranges::replace(label, '_', ' ');
    fmt::print("{:19} {}\n", label, Printable(Plain(value)));
  }
}

}  // namespace

ExitStatus Info(const Options& options) {
  Contexts contexts({.threads = 1, .max_pixels = options.context.max_pixels});
  InputOptions without_pictures = options.input;
  without_pictures.start = INT64_MAX;
  const auto input = VideoInput::Open(without_pictures, contexts);
  Json facts = ClipFacts(input->clip());
  if (input->clip().codec == "prores") AddProresFacts(*input->reader(), facts);
  AddLabels(input->clip(), facts);
  AddFrameFacts(*input, facts);
  if (options.json) {
    fmt::print("{}\n", facts.dump(2, ' ', false, Json::error_handler_t::replace));
  } else {
    PrintAsText(facts);
  }
  return input->is_damaged() ? kFailed : kDone;
}

}  // namespace kiln::cli
