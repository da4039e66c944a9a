// The info and devices commands.

#include <cmath>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "formats.hpp"
#include "framekiln/prores.h"
#include "timing.hpp"

namespace kiln::cli {
namespace {

using Json = nlohmann::ordered_json;

Json ColorFacts(const kiln_color& color) {
  AVCodecParameters av{};
  SetColor(color, av);
  const auto known = [](const char* name) { return name != nullptr ? name : "unknown"; };
  constexpr const char* kRanges[] = {"unknown", "limited", "full"};
  constexpr const char* kSitings[] = {"unknown", "left", "center"};
  return {{"primaries", known(av_color_primaries_name(av.color_primaries))},
          {"transfer", known(av_color_transfer_name(av.color_trc))},
          {"matrix", known(av_color_space_name(av.color_space))},
          {"range", kRanges[color.range]},
          {"siting", kSitings[color.siting]}};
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

void AddProresFacts(const CodedReader& reader, Json& facts) {
  const kiln_stream_info& stream = reader.stream();
  const char* profile = kiln_prores_name(stream.profile);
  facts["profile"] = profile != nullptr ? profile : "unknown";
  std::string encoder_id(stream.encoder_id, std::size(stream.encoder_id));
  std::ranges::replace_if(encoder_id, [](char c) { return c < ' ' || c > '~'; }, '?');
  facts["encoder_id"] = encoder_id;
  facts["alpha_bits"] = stream.alpha_depth;
}

void AddFrameFacts(VideoInput& input, Json& facts) {
  int64_t frames = 0;
  uint64_t bytes = 0;
  size_t smallest = SIZE_MAX;
  size_t largest = 0;
  for (; input.Skip(); ++frames) {
    const size_t size = input.coded_frame().size();
    bytes += size;
    smallest = std::min(smallest, size);
    largest = std::max(largest, size);
  }
  facts["frames"] = frames;
  const double rate = input.clip().frame_rate();
  if (rate != 0) facts["seconds"] = static_cast<double>(frames) / rate;
  if (bytes == 0) return;
  facts["frame_bytes"] = {{"min", smallest}, {"mean", bytes / frames}, {"max", largest}};
  if (rate != 0) {
    facts["bit_rate"] =
        std::llround(8 * rate * static_cast<double>(bytes) / static_cast<double>(frames));
  }
}

std::string Plain(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_float()) return fmt::format("{:.3f}", value.get<double>());
  return value.is_null() ? "none" : value.dump();
}

void PrintAsText(const Json& facts) {
  for (const auto& [key, value] : facts.items()) {
    std::string label = key + ":";
    std::ranges::replace(label, '_', ' ');
    std::vector<std::string> parts;
    for (const auto& [name, part] : value.items()) {
      parts.push_back(value.is_object() ? name + " " + Plain(part) : Plain(part));
    }
    fmt::print("{:14} {}\n", label,
               fmt::join(value.is_null() ? std::vector{Plain(value)} : parts, ", "));
  }
}

}  // namespace

ExitStatus Info(const Options& options) {
  Contexts contexts({.threads = 1, .max_pixels = options.context.max_pixels});
  const auto input = VideoInput::Open(options.input, contexts);
  Json facts = ClipFacts(input->clip());
  if (input->clip().codec == "prores") AddProresFacts(*input->reader(), facts);
  AddFrameFacts(*input, facts);
  if (options.json) {
    fmt::print("{}\n", facts.dump(2, ' ', false, Json::error_handler_t::replace));
  } else {
    PrintAsText(facts);
  }
  return input->is_damaged() ? kFailed : kDone;
}

ExitStatus Devices(const Options& /*options*/) {
  fmt::print("{:9} {} (has {})\n", "cpu", DeviceOf(Context()), fmt::join(InstructionSets(), ", "));
  const std::vector<kiln_gpu_info> gpus = Gpus();
  if (gpus.empty()) fmt::print("{:9} none: {}\n", "vulkan", kiln_last_error());
  for (const kiln_gpu_info& gpu : gpus) {
    fmt::print("vulkan:{:<2} {}{}\n", gpu.id - 1, gpu.name,
               gpu.is_software != 0 ? " (software: auto never picks it)" : "");
  }
  return kDone;
}

}  // namespace kiln::cli
