#include "commands/arguments.hpp"

#include <CLI/CLI.hpp>

#include "commands/commands.hpp"
#include "commands/help_files.hpp"
#include "commands/option_groups.hpp"
#include "commands/option_kinds.hpp"

namespace kiln::cli {
namespace {

constexpr const char* kNotes = R"(Examples:
  framekiln encode clip.mp4 -o clip.mov
  framekiln encode game.mp4 -o game.pwv1 --bitrate 200M
  framekiln decode clip.mov -o frames/%06d.png
  framekiln copy clip.mov -o take.mov --start 01:00:10:00 --end 01:00:20:00
  framekiln info clip.mov

Each command has a --help of its own.
Exit status: 0 done, 1 failed or damaged input, 2 wrong usage.)";

constexpr const char* kCopyExamples = R"(Examples:
  framekiln copy clip.mov -o take.mov --start 01:00:10:00 --end 01:00:20:00
  framekiln copy part1.mov part2.mov -o whole.mov
  framekiln copy clip.mov -o hdr.mov --primaries bt2020 --transfer pq --matrix bt2020
  framekiln copy cut.mov -o final.mxf --sound mix.wav --timecode 10:00:00:00)";

constexpr const char* kRepairExamples = R"(Examples:
  framekiln repair broken.mov -o saved.mov --like good.mov
  framekiln repair broken.mov -o saved.mov --frame-rate 23.976)";

void AddJson(CLI::App& app, Options& options) {
  app.add_flag("--json", options.json, "Print JSON");
}

void AddCodedOutput(CLI::App& app, Options& options) {
  AddWriting(app, options,
             "A .mov, .mxf, .mkv or bare .icpf file for ProRes; a .pwv1 file for PyroWave",
             {"mov", "mxf", "mkv", "icpf", "pwv1", "null"});
  AddLabels(app, options.input);
  AddSoundAndTimecode(app, options);
}

void AddCopyOptions(CLI::App& copy, Options& options) {
  copy.footer(kCopyExamples);
  AddInputs(copy, options,
            "ProRes or PyroWave; one file or - for a pipe, or several files to join");
  AddRange(copy, options.input);
  AddCodedOutput(copy, options);
}

void AddRepairOptions(CLI::App& repair, Options& options) {
  repair.footer(kRepairExamples);
  AddInput(repair, options);
  repair.get_option("input")->description(
      "A recording that does not open, or is cut off. It is only read");
  repair
      .add_option(
          "--like", options.input.like,
          "A good clip from the same recorder, which shows the sound's layout and the labels")
      ->type_name("FILE");
  AddCodedOutput(repair, options);
}

void AddMeasuring(CLI::App& app, Options& options) {
  app.add_flag("--per-frame", options.per_frame, "Also report each frame");
  AddJson(app, options);
}

using Command = ExitStatus (*)(const Options&);

void AddCommands(CLI::App& app, Options& options, Command& chosen) {
  const auto add = [&](const char* name, const char* help, Command command) -> CLI::App& {
    return *app.add_subcommand(name, help)->callback([&chosen, command] { chosen = command; });
  };
  AddEncodeOptions(add("encode", "Encode a video", Encode), options);
  AddDecodeOptions(add("decode", "Decode a video to Y4M, raw planes or images", Decode), options);
  AddCopyOptions(add("copy", "Trim, join, rewrap or relabel clips without re-encoding", Copy),
                 options);
  AddRepairOptions(add("repair", "Save a recording that has lost its index or its end", Repair),
                   options);

  CLI::App& info = add("info", "Describe a video", Info);
  AddInput(info, options);
  AddJson(info, options);

  CLI::App& verify = add("verify", "Check that a file conforms strictly to its format", Verify);
  AddInput(verify, options);
  verify.add_flag("--strict", options.strict, "Also fail for what is legal but unwise");
  AddRange(verify, options.input);
  AddJson(verify, options);

  CLI::App& compare = add("compare", "Measure the PSNR between two videos", Compare);
  AddReading(compare, options, "first");
  compare.add_option("second", options.second_input, "Compared in the first's format")
      ->type_name("FILE")
      ->required();
  AddNumber(compare, "--min-psnr", options.min_psnr, 0.0, HUGE_VAL, "a number of decibels",
            "Fail if any component of any frame is below this")
      ->type_name("DB");
  AddMeasuring(compare, options);

  CLI::App& quality = add("quality", "Measure a stream against its source", Quality);
  AddReading(quality, options, "source");
  quality.add_option("stream", options.second_input, "The encoded file")
      ->type_name("FILE")
      ->required();
  AddMeasuring(quality, options);

  CLI::App& bench = add("bench", "Time encoding and decoding a video's first frames", Bench);
  AddReading(bench, options);
  AddEncoding(bench, options.encode);
  AddProres(bench, options.encode);
  AddPixelFormat(bench, options);
  bench.add_flag("--on-gpu", options.keeps_pictures_on_gpu,
                 "Keep the pictures on the GPU, as a game or a player does");
  AddJson(bench, options);

  add("devices", "List the CPU and the GPUs", Devices);
}

}  // namespace

ExitStatus RunCommand(int argc, char** argv) {
  CLI::App app("Encodes and decodes PyroWave and ProRes video.", "framekiln");
  app.set_version_flag("--version", fmt::format("framekiln {}.{}.{}", KILN_VERSION_MAJOR,
                                                KILN_VERSION_MINOR, KILN_VERSION_PATCH));
  app.require_subcommand(0, 1);
  Options options;
  Command command = nullptr;
  AddCommands(app, options, command);
  std::string help_kind;
  AddWord(*app.add_subcommand("help-file", "Print the manual page or a shell's completions"),
          "kind", help_kind, {"man", "bash", "zsh", "fish"}, "Which of them")
      ->required();
  app.footer(kNotes);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kDone : kWrongUsage;
  }
  if (!help_kind.empty()) {
    fmt::print("{}", HelpFile(app, help_kind));
    return kDone;
  }
  if (command == nullptr) {
    fmt::print(stderr, "{}", app.help());
    return kWrongUsage;
  }
  options.output.rule.input = options.input.path;
  options.context.max_pixels = options.input.max_pixels;
  return command(options);
}

}  // namespace kiln::cli
