// The verify command.

#include <map>
#include <regex>
#include <set>

#include <fmt/ranges.h>

#include "commands/commands.hpp"

namespace kiln::cli {
namespace {

// Frames that come in order, as ranges.
class FrameList {
 public:
  void Add(int64_t frame) {
    if (ranges_.empty() || ranges_.back().second + 1 != frame) ranges_.emplace_back(frame, frame);
    ranges_.back().second = frame;
    ++count_;
  }

  [[nodiscard]] int64_t count() const { return count_; }

  // Such as "frames 100-130, 500".
  [[nodiscard]] std::string Text() const {
    std::vector<std::string> parts;
    parts.reserve(ranges_.size());
    for (const auto& [first, last] : ranges_)
      parts.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
    return fmt::format("frame{} {}", count_ == 1 ? "" : "s", fmt::join(parts, ", "));
  }

 private:
  std::vector<std::pair<int64_t, int64_t>> ranges_;
  int64_t count_ = 0;
};

class Verifier {
 public:
  Verifier(VideoInput& input, const Context& context)
      : input_(input),
        name_(input.clip().name),
        context_(context),
        picture_(context, KILN_FORMAT_YUV420P, input.stream()->width, input.stream()->height),
        decoder_(context, *input.stream()) {}

  void CheckFrame() {
    const CodedFrame frame = input_.reader()->Frame();
    try {
      for (const std::string& advice :
           kiln::Verify(context_, input_.reader()->container(), frame)) {
        // What follows the place is the same from frame to frame.
        if (topics_.insert(advice.substr(advice.rfind(':') + 1)).second)
          Note("{}: advice: frame {}: {}", name_, input_.index(), advice);
      }
    } catch (const Error& error) {
      // Each kind of fault is explained once, by its first frame.
      const bool is_damaged = !Decodes(frame);
      const std::string kind =
          std::regex_replace(error.what(), std::regex(R"(^(slice|block)[^:]*: |\d{2,})"), "");
      FrameList& frames = is_damaged ? damaged_ : by_rule_[kind];
      if (frames.count() == 0) Note("{}: frame {}: {}", name_, input_.index(), error.what());
      frames.Add(input_.index());
      ++failures_;
    }
  }

  void Print(int64_t frames) const {
    fmt::print("{}: {} of {} {}\n", name_, frames - failures_, Count(frames, "frame"),
               frames == 1 ? "conforms" : "conform");
    if (damaged_.count() != 0) fmt::print("damaged: {}\n", damaged_.Text());
    for (const auto& [rule, list] : by_rule_)
      fmt::print("decodes, but does not conform: {} ({})\n", list.Text(), rule);
  }

  [[nodiscard]] bool has_failures() const { return failures_ != 0; }
  [[nodiscard]] bool has_advice() const { return !topics_.empty(); }

 private:
  bool Decodes(CodedFrame frame) {
    return kiln_decode(decoder_.get(), frame.data(), frame.size(), &picture_) == KILN_OK;
  }

  VideoInput& input_;
  const std::string& name_;
  const Context& context_;
  Picture picture_;
  Decoder decoder_;
  std::set<std::string> topics_;
  FrameList damaged_;
  std::map<std::string, FrameList> by_rule_;
  int64_t failures_ = 0;
};

}  // namespace

ExitStatus Verify(const Options& options) {
  Contexts contexts({.threads = 1, .max_pixels = options.context.max_pixels});
  InputOptions frames_only = options.input;
  frames_only.reads_pictures = false;
  const auto input = VideoInput::Open(frames_only, contexts);
  const std::string& name = input->clip().name;
  if (input->reader() == nullptr)
    throw FileError(name, "holds {}, not ProRes or PyroWave", input->clip().codec);

  Verifier verifier(*input, contexts.cpu());
  while (input->Skip()) verifier.CheckFrame();
  if (input->index() < 0) throw FileError(name, "holds no frames");
  verifier.Print(input->index() + 1);
  return verifier.has_failures() || (options.strict && verifier.has_advice()) || input->is_damaged()
             ? kFailed
             : kDone;
}

}  // namespace kiln::cli
