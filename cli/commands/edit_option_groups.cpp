#include "commands/edit_option_groups.hpp"

#include <map>
#include <regex>

extern "C" {
#include <libavutil/parseutils.h>
}

#include "support/file_names.hpp"

namespace kiln::cli {
namespace {

// The numbers that a pattern's groups match, with 0 for a group that is left out. Empty if the text
// does not match.
std::vector<uint32_t> NumbersIn(const std::string& text, const char* pattern) {
  std::smatch parts;
  std::vector<uint32_t> numbers;
  if (!std::regex_match(text, parts, std::regex(pattern, std::regex::icase))) return numbers;
  for (size_t i = 1; i < parts.size(); ++i)
    numbers.push_back(parts[i].matched ? std::stoul(parts[i]) : 0);
  return numbers;
}

void AddSize(CLI::App& app, EditOptions& edits) {
  const auto set = [&edits](const std::string& text) {
    const std::map<std::string, uint32_t> divisors{{"full", 1}, {"half", 2}, {"quarter", 4}};
    const auto sides = NumbersIn(text, R"((?!x$)([1-9]\d{0,5})?x([1-9]\d{0,5})?)");
    if (const auto named = divisors.find(InLowerCase(text)); named != divisors.end()) {
      edits.divisor = named->second;
    } else if (!sides.empty()) {
      edits.size = {sides[0], sides[1]};
    } else {
      throw CLI::ValidationError(
          "--size", text + " is not a size such as 1280x720, 1280x, x720, full, half or quarter");
    }
  };
  // Shells complete the words before the first space.
  app.add_option_function<std::string>(
         "--size", set,
         "Scale the pictures to WxH, or to Wx or xH with the other side in proportion")
      ->type_name("full|half|quarter or WxH");
}

void AddCrop(CLI::App& app, EditOptions& edits) {
  const auto set = [&edits](const std::string& text) {
    const auto numbers = NumbersIn(text, R"(([1-9]\d{0,5})x([1-9]\d{0,5})\+(\d{1,6})\+(\d{1,6}))");
    if (numbers.empty())
      throw CLI::ValidationError("--crop",
                                 text + " is not a size and a corner such as 1440x1080+240+0");
    edits.crop = {.x = numbers[2], .y = numbers[3], .width = numbers[0], .height = numbers[1]};
  };
  app.add_option_function<std::string>(
         "--crop", set, "Keep only this part, measured from the top left before any scaling")
      ->type_name("WxH+X+Y");
}

}  // namespace

void AddEdits(CLI::App& app, EditOptions& edits) {
  AddSize(app, edits);
  AddCrop(app, edits);
  app.add_option("--filter", edits.filter,
                 "Pass the pictures, cropped and scaled, through FFmpeg's filters, as its -vf does")
      ->type_name("GRAPH");
}

void AddRawLayout(CLI::App& app, std::optional<RawLayout>& raw) {
  const auto layout = [&raw]() -> RawLayout& { return raw ? *raw : raw.emplace(); };
  const auto set_size = [layout](const std::string& text) {
    const auto sides = NumbersIn(text, R"(([1-9]\d{0,5})x([1-9]\d{0,5}))");
    if (sides.empty())
      throw CLI::ValidationError("--input-size", text + " is not a size such as 1920x1080");
    layout().size = {sides[0], sides[1]};
  };
  const auto set_format = [layout](const std::string& name) {
    const AVPixFmtDescriptor* known = av_pix_fmt_desc_get(av_get_pix_fmt(name.c_str()));
    if (name != "v210" && (known == nullptr || (known->flags & AV_PIX_FMT_FLAG_HWACCEL) != 0)) {
      throw CLI::ValidationError("--input-pixel-format",
                                 name + " is not one of FFmpeg's, such as yuv420p, rgba or v210");
    }
    layout().pixel_format = name;
  };
  CLI::Option* size = app.add_option_function<std::string>("--input-size", set_size,
                                                           "Read raw pictures of this size")
                          ->type_name("WxH");
  CLI::Option* format =
      app.add_option_function<std::string>("--input-pixel-format", set_format,
                                           "Of raw pictures, by FFmpeg's name, such as rgb24")
          ->type_name("NAME");
  size->needs(format);
  format->needs(size);
}

void AddRate(CLI::App& app, const char* name, AVRational& rate, const char* help) {
  const auto set = [name, &rate](const std::string& text) {
    // People write these for the rates of NTSC, which they only come near.
    const std::map<std::string, int> ntsc{{"23.976", 24}, {"23.98", 24}, {"29.97", 30},
                                          {"47.95", 48},  {"59.94", 60}, {"119.88", 120}};
    if (ntsc.contains(text)) {
      rate = {1000 * ntsc.at(text), 1001};
    } else if (av_parse_video_rate(&rate, text.c_str()) < 0) {
      throw CLI::ValidationError(name, text + " is not a rate such as 24, 29.97 or 30000/1001");
    }
  };
  app.add_option_function<std::string>(name, set, help)->type_name("RATE");
}

}  // namespace kiln::cli
