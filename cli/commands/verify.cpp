// The verify command.

#include <map>
#include <regex>
#include <set>

#include <fmt/ranges.h>

#include "commands/commands.hpp"
#include "commands/json.hpp"
#include "input/timecodes.hpp"

namespace kiln::cli {
namespace {

// A frame, by its number and by its time.
struct Place {
  int64_t frame;
  int64_t time;
};

// Frames that follow each other. The last is among them.
struct Stretch {
  Place first;
  Place last;
  // What is wrong with the first.
  std::string cause;

  [[nodiscard]] std::string Numbers() const {
    return first.frame == last.frame ? std::to_string(first.frame)
                                     : fmt::format("{}-{}", first.frame, last.frame);
  }
};

using Stretches = std::vector<Stretch>;

// Such as "frames 100-130, 500".
std::string FramesOf(std::span<const Stretch> stretches) {
  std::vector<std::string> parts(stretches.size());
  std::ranges::transform(stretches, parts.begin(), &Stretch::Numbers);
  const bool is_one = stretches.front().first.frame == stretches.back().last.frame;
  return fmt::format("frame{} {}", is_one ? "" : "s", fmt::join(parts, ", "));
}

struct Findings {
  int64_t frames = 0;
  int64_t failures = 0;
  Stretches damaged;
  // Frames that decode, by the rule that they break.
  std::map<std::string, Stretches> by_rule;
  std::vector<std::string> advice;
  // The first frame that could not be read, where the file ends too soon.
  std::optional<Place> cut;
};

class Verifier {
 public:
  Verifier(VideoInput& input, const Context& context)
      : input_(input),
        name_(input.clip().name),
        context_(context),
        picture_(context, KILN_FORMAT_YUV420P, input.stream()->width, input.stream()->height),
        decoder_(context, *input.stream()) {}

  Findings Run() {
    for (; input_.Skip(); ++findings_.frames) CheckFrame();
    if (input_.is_damaged() && !input_.reached_end() &&
        input_.index() + 1 - input_.options().start < input_.options().frames)
      findings_.cut = {input_.index() + 1, input_.time().end()};
    return std::move(findings_);
  }

 private:
  void CheckFrame() {
    const CodedFrame frame = input_.reader()->Frame();
    try {
      for (const std::string& advice :
           kiln::Verify(context_, input_.reader()->container(), frame)) {
        // What follows the place is the same from frame to frame.
        if (!topics_.insert(advice.substr(advice.rfind(':') + 1)).second) continue;
        findings_.advice.push_back(fmt::format("frame {}: {}", input_.index(), advice));
        Note("{}: advice: {}", name_, findings_.advice.back());
      }
    } catch (const Error& error) {
      static const std::regex kParticulars(R"(^(slice|block)[^:]*: |\d{2,})");
      AddFailure(Decodes(frame)
                     ? findings_.by_rule[std::regex_replace(error.what(), kParticulars, "")]
                     : findings_.damaged,
                 error.what());
    }
  }

  bool Decodes(CodedFrame frame) {
    return kiln_decode(decoder_.get(), frame.data(), frame.size(), &picture_) == KILN_OK;
  }

  // Each kind of fault is explained at once, by its first frame.
  void AddFailure(Stretches& stretches, const char* cause) {
    const Place place{input_.index(), input_.time().start};
    if (stretches.empty()) Note("{}: frame {}: {}", name_, place.frame, cause);
    if (stretches.empty() || stretches.back().last.frame + 1 != place.frame)
      stretches.push_back({place, place, cause});
    stretches.back().last = place;
    ++findings_.failures;
  }

  VideoInput& input_;
  const std::string& name_;
  const Context& context_;
  Picture picture_;
  Decoder decoder_;
  std::set<std::string> topics_;
  Findings findings_;
};

// As in an editor, a clip without timecode counts from zero.
Timecodes TimecodesOf(const VideoInput& input) {
  Clip clip = input.clip();
  if (Timecodes(clip, input.timeline(), 0).list().empty()) clip.timecodes.clear();
  clip.OfferTimecode("00:00:00:00");
  return {clip, input.timeline(), 0};
}

void PrintAsText(const std::string& name, const Findings& findings, const Timecodes& timecodes) {
  fmt::print("{}: {} of {} {}\n", name, findings.frames - findings.failures,
             Count(findings.frames, "frame"), findings.frames == 1 ? "conforms" : "conform");
  if (!findings.damaged.empty()) fmt::print("damaged: {}\n", FramesOf(findings.damaged));
  for (const auto& [rule, stretches] : findings.by_rule)
    fmt::print("decodes, but does not conform: {} ({})\n", FramesOf(stretches), rule);
  for (const Stretch& stretch : findings.damaged) {
    fmt::print("damage from {} to {}, {}: {}\n", timecodes.At(stretch.first.time),
               timecodes.At(stretch.last.time), FramesOf({&stretch, 1}), stretch.cause);
  }
  if (findings.cut)
    fmt::print("cut off at {}, frame {}\n", timecodes.At(findings.cut->time), findings.cut->frame);
}

Json JsonOf(const Stretches& stretches, const Timecodes& timecodes) {
  Json list = Json::array();
  for (const auto& [first, last, cause] : stretches) {
    list.push_back({{"first_frame", first.frame},
                    {"last_frame", last.frame},
                    {"first_timecode", timecodes.At(first.time)},
                    {"last_timecode", timecodes.At(last.time)},
                    {"cause", cause}});
  }
  return list;
}

Json JsonOf(const Findings& findings, const Timecodes& timecodes) {
  Json rules = Json::array();
  for (const auto& [rule, stretches] : findings.by_rule)
    rules.push_back({{"rule", rule}, {"stretches", JsonOf(stretches, timecodes)}});
  Json cut;
  if (findings.cut)
    cut = {{"frame", findings.cut->frame}, {"timecode", timecodes.At(findings.cut->time)}};
  return {{"frames", findings.frames},
          {"conforming_frames", findings.frames - findings.failures},
          {"damaged", JsonOf(findings.damaged, timecodes)},
          {"cut_off", cut},
          {"broken_rules", rules},
          {"advice", findings.advice}};
}

}  // namespace

ExitStatus Verify(const Options& options) {
  Contexts contexts({.threads = 1, .max_pixels = options.context.max_pixels});
  InputOptions frames_only = options.input;
  frames_only.reads_pictures = false;
  const auto input = VideoInput::Open(frames_only, contexts);
  const std::string& name = input->clip().name;
  if (input->reader() == nullptr)
    throw FileError(name, "holds {}, not ProRes or PyroWave", input->clip().codec);
  if (input->index() < 0) throw FileError(name, "holds no frames");

  const Findings findings = Verifier(*input, contexts.cpu()).Run();
  const bool passes = findings.failures == 0 && !input->is_damaged() &&
                      (!options.strict || findings.advice.empty());
  if (options.json) {
    Json report{{"file", name}, {"passes", passes}, {"first_frame", input->options().start}};
    report.update(JsonOf(findings, TimecodesOf(*input)));
    fmt::print("{}\n", TextOf(report));
  } else {
    PrintAsText(name, findings, TimecodesOf(*input));
  }
  return passes ? kDone : kFailed;
}

}  // namespace kiln::cli
