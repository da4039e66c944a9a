// The info command.

#include <cmath>

#include <fmt/ranges.h>

#include "commands/commands.hpp"
#include "commands/json.hpp"
#include "ffmpeg/pictures.hpp"
#include "ffmpeg/speakers.hpp"
#include "framekiln/prores.h"
#include "input/presentation_text.hpp"

namespace kiln::cli {
namespace {

Json CodesOf(const kiln_color& color) {
  return {{"primaries", PrimariesName(color)},
          {"transfer", TransferName(color)},
          {"matrix", MatrixName(color)}};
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
  kiln_color stated = clip.shape.color;
  if (!clip.states_matrix) stated.matrix = 0;
  const FormatTraits traits(clip.shape.format);
  Json facts{{"file", clip.name},
             {"container", clip.container},
             {"codec", clip.codec},
             {"width", clip.shape.width},
             {"height", clip.shape.height},
             {"pixel_format", NameOf(clip.shape.format)},
             {"chroma", NameOf(traits.chroma)},
             {"bit_depth", traits.depth},
             {"color", ColorFacts(stated)},
             {"field_order", NameOf(clip.shape.field_order)},
             {"alpha", traits.has_alpha},
             {"frame_rate", nullptr}};
  if (clip.rate_numerator != 0) {
    facts["frame_rate"] = fmt::format("{}/{}", clip.rate_numerator, clip.rate_denominator);
  }
  if (!clip.states_matrix)
    facts["assumed_matrix"] = MatrixName({.matrix = kiln_picture_matrix(&clip.shape)});
  if (clip.pulldown_rate.num != 0)
    facts["pulldown_to"] = fmt::format("{}/{}", clip.pulldown_rate.num, clip.pulldown_rate.den);
  return facts;
}

void AddPresentation(const Presentation& shown, Json& facts) {
  // Anticlockwise, as FFmpeg shows it.
  if (shown.is_turned()) facts["rotation"] = (540 - static_cast<int>(shown.rotation)) % 360 - 180;
  if (shown.is_mirrored) facts["mirrored"] = true;
  if (shown.alpha_mode != KILN_ALPHA_STRAIGHT) facts["alpha_mode"] = NameOf(shown.alpha_mode);
  if (const kiln_aperture& clean = shown.clean_aperture; clean.width.numerator != 0) {
    facts["clean_aperture"] = {{"width", PixelsOf(clean.width)},
                               {"height", PixelsOf(clean.height)},
                               {"x", PixelsOf(clean.x)},
                               {"y", PixelsOf(clean.y)}};
  }
  if (shown.gamma != 0) facts["gamma"] = shown.gamma;
  if (!shown.log_curve.empty()) facts["log_curve"] = shown.log_curve;
  if (!shown.icc_profile.empty()) facts["icc_profile_bytes"] = shown.icc_profile.size();
  if (shown.hdr.max_luminance != 0)
    facts["mastering_nits"] = {{"min", shown.hdr.min_luminance / 1e4},
                               {"max", shown.hdr.max_luminance / 1e4}};
  if (shown.hdr.max_content != 0)
    facts["light_levels"] = {{"max_cll", shown.hdr.max_content},
                             {"max_fall", shown.hdr.max_average}};
}

void AddLabels(const Clip& clip, Json& facts) {
  facts["timecode"] = clip.timecodes.empty() ? Json() : Json(clip.timecodes.front().label);
  if (clip.timecodes.size() > 1) facts["timecode_jumps"] = clip.timecodes.size() - 1;
  if (!clip.reel.empty()) facts["reel"] = clip.reel;
  if (clip.aspect.num != 0)
    facts["pixel_aspect"] = fmt::format("{}:{}", clip.aspect.num, clip.aspect.den);
  AddPresentation(clip.presentation, facts);
  facts["sound"] = Json::array();
  for (const SoundInfo& track : clip.sound)
    facts["sound"].push_back({{"codec", track.codec},
                              {"layout", NameOf(track.speakers)},
                              {"sample_rate", track.sample_rate}});
}

// The first frame is in hand, if there is one.
void AddProresFacts(const VideoInput& input, Json& facts) {
  CodedReader& reader = *input.reader();
  const kiln_stream_info& stream = reader.stream();
  const char* profile = kiln_prores_name(stream.profile);
  facts["profile"] = profile != nullptr ? profile : "unknown";
  std::string encoder_id(stream.encoder_id, std::size(stream.encoder_id));
  std::ranges::replace_if(encoder_id, [](char c) { return c < ' ' || c > '~'; }, '?');
  facts["encoder_id"] = encoder_id;
  facts["alpha_bits"] = stream.alpha_depth;
  auto of_frame = Sized<kiln_stream_info>();
  if (input.index() == 0)
    kiln_probe(KILN_CODEC_PRORES, reader.Frame().data(), reader.frame_size(), &of_frame);
  facts["color_in_frames"] = CodesOf(of_frame.color);
  if (input.clip().container != "none")
    facts["color_in_container"] = CodesOf(reader.container().color);
}

void AddFrameFacts(VideoInput& input, Json& facts) {
  int64_t frames = 0;
  uint64_t bytes = 0;
  size_t smallest = SIZE_MAX;
  size_t largest = 0;
  int64_t start = 0;
  for (bool has_frame = input.index() == 0; has_frame; has_frame = input.Skip(), ++frames) {
    if (frames == 0) start = input.time().start;
    const size_t size = input.reader() != nullptr ? input.reader()->frame_size() : 0;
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
  without_pictures.reads_pictures = false;
  const auto input = VideoInput::Open(without_pictures, contexts);
  input->Skip();
  Json facts = ClipFacts(input->clip());
  if (input->clip().codec == "prores") AddProresFacts(*input, facts);
  AddLabels(input->clip(), facts);
  AddFrameFacts(*input, facts);
  if (options.json) {
    fmt::print("{}\n", TextOf(facts));
  } else {
    PrintAsText(facts);
  }
  return input->is_damaged() ? kFailed : kDone;
}

}  // namespace kiln::cli
