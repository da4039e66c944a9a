#include "commands/option_groups.hpp"

#include <regex>

#include "commands/edit_option_groups.hpp"
#include "commands/option_kinds.hpp"
#include "ffmpeg/pixel_formats.hpp"

namespace kiln::cli {
namespace {

constexpr const char* kEncodeExamples = R"(Examples:
  framekiln encode clip.mp4 -o proxy.mov --profile proxy --size 1280x
  framekiln encode card/ -o proxies/ --profile proxy --size half
  framekiln encode shot.%04d.exr -o shot.mov --frame-rate 24 --transfer srgb
  framekiln encode film.mxf -o part2.mov --start 1000 --frames 1000
  framekiln encode game.mp4 -o game.pwv1 --bitrate 200M)";

constexpr const char* kDecodeExamples = R"(Examples:
  framekiln decode clip.mov -o frames/%06d.png
  framekiln decode clip.mov -o still.tiff --start 100 --frames 1
  framekiln decode game.pwv1 -o - | ffplay -)";

void AddDevice(CLI::App& app, kiln_context_options& context) {
  const auto set = [&context](const std::string& text) {
    std::smatch parts;
    if (!std::regex_match(text, parts, std::regex(R"(auto|cpu|vulkan(?::(\d{1,4}))?)"))) {
      throw CLI::ValidationError("--device", text + " is not auto, cpu, vulkan or vulkan:N");
    }
    context.backend = text == "auto" ? KILN_BACKEND_AUTO : KILN_BACKEND_VULKAN;
    if (text == "cpu") context.backend = KILN_BACKEND_CPU;
    if (parts[1].matched) context.gpu_id = std::stoi(parts[1]) + 1;
  };
  app.add_option_function<std::string>("--device", set,
                                       "Where to work; see `devices`. Default: auto")
      ->type_name("auto|cpu|vulkan[:N]");
  AddNumber(app, "--threads", context.threads, 0U, 1024U, "a count of threads up to 1024",
            "Threads for codec work. Default: all cores");
}

CLI::Option* AddPacketSize(CLI::App& app, auto& target, const char* help) {
  return AddNumber(app, "--packet-size", target, uint32_t{KILN_MIN_PACKET_SIZE}, 1U << 30,
                   "a count of bytes from 64 up", help);
}

void AddWeights(CLI::App& app, EncodeOptions& encode) {
  const auto set = [&encode](const std::string& text) {
    encode.encoder.flat_weights = text == "flat" ? 1 : 0;
    if (text == "flat" || text == "apple") return;
    for (const std::string& number : CLI::detail::split(text, ',')) {
      int weight = 0;
      const bool is_weight = CLI::detail::lexical_cast(CLI::detail::trim_copy(number), weight) &&
                             weight >= 2 && weight <= 63;
      if (!is_weight)
        throw CLI::ValidationError("--weights",
                                   number + " is not apple, flat or a weight from 2 to 63");
      encode.weights.push_back(static_cast<uint8_t>(weight));
    }
    if (encode.weights.size() != 64 && encode.weights.size() != 128) {
      throw CLI::ValidationError("--weights", "give 64 weights, or 128 for luma and then chroma");
    }
  };
  app.add_option_function<std::string>("--weights", set,
                                       "ProRes's matrices, row by row. Default: apple")
      ->type_name("apple|flat|W,W,...");
}

bool IsTimecode(const std::string& text) {
  return std::regex_match(text, std::regex(R"(([01]\d|2[0-3])([:;][0-5]\d){2}[:;]\d{2,3})"));
}

// An end of the range, as a frame's number or as a timecode.
CLI::Option* AddPlace(CLI::App& app, const char* name, auto& number, std::string& timecode,
                      const char* help) {
  const auto set = [name, &number, &timecode](const std::string& text) {
    if (IsTimecode(text)) {
      timecode = text;
    } else {
      number =
          ParseNumber<int64_t>(name, text, 0, INT64_MAX / 2,
                               "a frame's number such as 240, or a timecode such as 01:00:10:00");
    }
  };
  return app.add_option_function<std::string>(name, set, help)->type_name("FRAME");
}

void AddLink(CLI::App& app, std::optional<LinkOptions>& chosen) {
  const auto link = std::make_shared<LinkOptions>();
  constexpr const char* kShare = "a share from 0 to 1";
  CLI::Option* loss = AddNumber(app, "--loss", link->loss, 0.0, 1.0, kShare,
                                "Show PyroWave through a link that loses this share of packets")
                          ->type_name("SHARE");
  AddNumber<uint32_t>(app, "--burst", link->burst, 1, 10000, "a whole number from 1 to 10000",
                      "How many packets are lost in a row. Default: 1")
      ->type_name("PACKETS")
      ->needs(loss);
  app.add_flag_callback(
         "--parity", [link] { link->parity = kUsualParity; },
         "Add 2% of parity packets, which protect the critical ones")
      ->needs(loss);
  AddPacketSize(app, link->packet_size, "The link's, in bytes. Default: 1200")->needs(loss);
  AddNumber<uint64_t>(app, "--seed", link->seed, 0, UINT64_MAX, "a whole number",
                      "Chooses which packets are lost")
      ->needs(loss);
  AddNumber(app, "--min-share", link->min_share, 0.0, 1.0, kShare,
            "The share of its blocks that a frame needs. Default: 0.9")
      ->type_name("SHARE")
      ->needs(loss);
  app.add_flag("--conceal", link->conceal,
               "Fill losses from the last frame where the picture is still")
      ->needs(loss);
  app.parse_complete_callback([link, loss, &chosen] {
    if (*loss) chosen = *link;
  });
}

void AddPixelLimit(CLI::App& app, InputOptions& input) {
  AddAmount(app, "--max-pixels", input.max_pixels, "Refuse larger pictures. Default: 8192 x 8192");
}

// Where to decode an input, which part of it, and what to take its colour for.
void AddInterpretation(CLI::App& app, Options& options) {
  AddDevice(app, options.context);
  AddRange(app, options.input);
  AddLabels(app, options.input);
  AddChoice<kiln_range>(app, "--range", options.input.color.range,
                        {{"full", KILN_RANGE_FULL}, {"limited", KILN_RANGE_LIMITED}},
                        "Override the input's range; for RGB, the one to convert to");
}

}  // namespace

void AddInput(CLI::App& app, Options& options, const char* name) {
  app.add_option(name, options.input.path, "A video, an image, numbered images, or - for a pipe")
      ->type_name("FILE")
      ->required();
  AddPixelLimit(app, options.input);
}

void AddInputs(CLI::App& app, Options& options, const char* help) {
  const auto set = [&options](const std::vector<std::string>& paths) {
    options.inputs = paths;
    options.input.path = paths.front();
    return true;
  };
  // An option that allows extra arguments would take a name such as "[Day 1]" for a list. So this
  // one expects more names than there can be, and takes as many as it gets.
  constexpr int kAnyCount = CLI::detail::expected_max_vector_size;
  app.add_option("input", CLI::callback_t(set), help)
      ->type_name("FILE")
      ->expected(kAnyCount, kAnyCount)
      ->take_all()
      ->required();
  AddPixelLimit(app, options.input);
}

void AddRange(CLI::App& app, InputOptions& input) {
  AddPlace(app, "--start", input.start, input.start_timecode,
           "The first frame to read: its number from 0, or its timecode");
  CLI::Option* end = AddPlace(app, "--end", input.end, input.end_timecode,
                              "The first frame to leave out after those: a number or a timecode");
  AddNumber<int64_t>(app, "--frames", input.frames, 1, INT64_MAX,
                     "a count of frames, such as 1 or 240", "The most frames to read")
      ->excludes(end);
}

void AddSoundAndTimecode(CLI::App& app, Options& options) {
  const auto set_sound = [&options](const std::string& path) {
    if (path.empty()) throw CLI::ValidationError("--sound", "name a file, or give none");
    options.input.sound = path;
    if (options.input.has_sound_file()) options.output.rule.other_inputs.push_back(path);
  };
  app.add_option_function<std::string>(
         "--sound", set_sound, "Take the sound from this file instead, or give none to have none")
      ->type_name("FILE");
  const auto set_timecode = [&options](const std::string& text) {
    if (!IsTimecode(text)) {
      throw CLI::ValidationError(
          "--timecode",
          text + " is not a timecode such as 01:00:00:00, or 01:00:00;00 for drop-frame");
    }
    options.input.timecode = text;
  };
  app.add_option_function<std::string>("--timecode", set_timecode,
                                       "The timecode of the output's first frame")
      ->type_name("HH:MM:SS:FF");
}

void AddLabels(CLI::App& app, InputOptions& input) {
  AddChoice<uint32_t>(
      app, "--matrix", input.color.matrix,
      {{"bt601", KILN_MATRIX_BT601}, {"bt709", KILN_MATRIX_BT709}, {"bt2020", KILN_MATRIX_BT2020}},
      "Override the input's matrix; for RGB, the one to convert to");
  AddChoice<uint32_t>(app, "--primaries", input.color.primaries,
                      {{"bt709", KILN_PRIMARIES_BT709},
                       {"bt2020", KILN_PRIMARIES_BT2020},
                       {"p3", AVCOL_PRI_SMPTE432},
                       {"ntsc", AVCOL_PRI_SMPTE170M},
                       {"pal", AVCOL_PRI_BT470BG}},
                      "Override the input's primaries");
  AddChoice<uint32_t>(app, "--transfer", input.color.transfer,
                      {{"bt709", KILN_TRANSFER_BT709},
                       {"srgb", KILN_TRANSFER_SRGB},
                       {"pq", KILN_TRANSFER_PQ},
                       {"hlg", KILN_TRANSFER_HLG},
                       {"linear", AVCOL_TRC_LINEAR}},
                      "Override the input's curve; for linear light such as EXR, the one to apply");
}

void AddReading(CLI::App& app, Options& options, const char* name) {
  AddInput(app, options, name);
  AddInterpretation(app, options);
}

void AddWriting(CLI::App& app, Options& options, const char* files,
                const std::vector<std::string>& formats) {
  app.add_option("-o,--output", options.output.path, fmt::format("{}, or - for a pipe", files))
      ->type_name("FILE");
  AddWord(app, "--format", options.output.format, formats,
          "Instead of going by the output's name; null does the work and writes nothing");
  AddRate(app, "--frame-rate", options.input.frame_rate,
          "Show the same frames at this rate. Default: the input's timing, or 25 for images");
  app.add_flag("-f,--force", options.output.rule.force, "Replace an existing output");
  app.add_flag("-q,--quiet", options.quiet, "Print only errors");
}

void AddEncoding(CLI::App& app, EncodeOptions& encode) {
  AddAmount(
      app, "--bytes-per-frame", encode.bytes_per_frame,
      "No frame is larger, alpha aside. Default: the profile's size, or for PyroWave 400k at 1080p")
      ->excludes(
          AddAmount(app, "--bitrate", encode.bits_per_second, "In bits a second, such as 200M"));
  AddChoice<kiln_chroma>(app, "--chroma", encode.chroma,
                         {{"420", KILN_CHROMA_420}, {"444", KILN_CHROMA_444}},
                         "PyroWave's subsampling. Default: the least that keeps the input's");
  AddPacketSize(app, encode.encoder.max_block_size,
                "Keep each PyroWave block within a packet of this many bytes");
  AddChoice<kiln_effort>(app, "--effort", encode.encoder.effort,
                         {{"default", KILN_EFFORT_DEFAULT}, {"best", KILN_EFFORT_BEST}},
                         "best gives a better picture in the same bytes, more slowly");
}

void AddProres(CLI::App& app, EncodeOptions& encode) {
  AddChoice<kiln_profile>(
      app, "--profile", encode.profile,
      {{"proxy", KILN_PROFILE_PROXY},
       {"lt", KILN_PROFILE_LT},
       {"standard", KILN_PROFILE_STANDARD},
       {"hq", KILN_PROFILE_HQ},
       {"4444", KILN_PROFILE_4444},
       {"4444xq", KILN_PROFILE_4444_XQ}},
      "ProRes's profile. Default: the input's, or else hq, or 4444 for alpha or 4:4:4");
  AddChoice<uint32_t>(app, "--alpha", encode.alpha_depth, {{"none", 0}, {"8", 8}, {"16", 16}},
                      "The bits of ProRes's alpha. Default: enough for the input's");
  AddChoice<kiln_field_order>(app, "--field-order", encode.field_order,
                              {{"progressive", KILN_PROGRESSIVE},
                               {"top", KILN_TOP_FIELD_FIRST},
                               {"bottom", KILN_BOTTOM_FIELD_FIRST}},
                              "Override the input's, for ProRes");
  AddChoice<uint32_t>(app, "--slice-width", encode.encoder.slice_width,
                      {{"1", 1}, {"2", 2}, {"4", 4}, {"8", 8}},
                      "ProRes's, in macroblocks. Default: 8");
  AddWeights(app, encode);
}

void AddPixelFormat(CLI::App& app, Options& options) {
  const auto set = [&options](const std::string& name) {
    options.pixel_format = FormatNamed(name);
    if (options.pixel_format) return;
    std::string known = NameOf(KILN_FORMAT_V210);
    for (const auto& [format, unused] : AvFormats()) known += " " + NameOf(format);
    throw CLI::ValidationError("--pixel-format", name + " is not one of " + known);
  };
  app.add_option_function<std::string>("--pixel-format", set,
                                       "By FFmpeg's name, such as nv12. Default: the stream's own")
      ->type_name("NAME");
}

void AddEncodeOptions(CLI::App& encode, Options& options) {
  encode.footer(kEncodeExamples);
  AddInputs(encode, options, "Videos, numbered images, folders of videos, or - for a pipe");
  AddInterpretation(encode, options);
  AddRawLayout(encode, options.input.raw);
  AddWriting(encode, options,
             "A .pwv1 file for PyroWave; a .mov, .mxf, .mkv or bare .icpf file for ProRes; a "
             "FOLDER/ for a batch",
             {"pwv1", "mov", "mxf", "mkv", "icpf", "null"});
  AddEdits(encode, options.input.edits);
  AddRate(encode, "--constant-rate", options.input.edits.constant_rate,
          "Repeat and drop frames to make this rate, in step with the sound");
  AddSoundAndTimecode(encode, options);
  AddEncoding(encode, options.encode);
  AddProres(encode, options.encode);
}

void AddDecodeOptions(CLI::App& decode, Options& options) {
  decode.footer(kDecodeExamples);
  AddReading(decode, options);
  AddWriting(decode, options, "A .y4m or .yuv file, or images such as out/%06d.png",
             {"y4m", "raw", "png", "tiff", "dpx", "jpg", "exr", "null"});
  AddPixelFormat(decode, options);
  AddEdits(decode, options.input.edits);
  AddLink(decode, options.input.link);
}

}  // namespace kiln::cli
