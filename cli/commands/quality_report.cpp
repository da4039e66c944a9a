#include "commands/quality_report.hpp"

#include <cmath>

namespace kiln::cli {
namespace {

// JSON has no infinity, so equal pictures have a PSNR of null.
Json JsonOf(const Differences& differences) {
  Json facts;
  for (int c = 0; c < differences.component_count(); ++c) {
    facts["psnr"][differences.NameOf(c)] = differences.Psnr(c);
    facts["largest_difference"][differences.NameOf(c)] = differences.Largest(c);
  }
  facts["psnr"]["overall"] = differences.OverallPsnr();
  return facts;
}

}  // namespace

QualityReport::QualityReport(const Options& options, kiln_pixel_format format)
    : options_(options), total_(format) {}

void QualityReport::Add(int64_t frame, const Differences& differences,
                        const std::optional<CodingFacts>& coding) {
  if (options_.per_frame) PrintFrame(frame, differences, coding);
  ++frames_;
  total_.Add(differences);
  const int component = differences.WorstComponent();
  if (differences.Psnr(component) < (worst_ ? worst_->psnr : HUGE_VAL))
    worst_ = {frame, component, differences.Psnr(component)};
  if (!coding) return;
  CodingFacts& total = total_coding_ ? *total_coding_ : total_coding_.emplace();
  total.bytes += coding->bytes;
  if (coding->weighted_error)
    total.weighted_error = total.weighted_error.value_or(0) + *coding->weighted_error;
}

void QualityReport::PrintFrame(int64_t frame, const Differences& differences,
                               const std::optional<CodingFacts>& coding) const {
  if (options_.json) {
    Json facts{{"frame", frame}};
    facts.update(JsonOf(differences));
    if (coding) facts["bytes"] = coding->bytes;
    if (coding && coding->weighted_error) facts["weighted_error"] = *coding->weighted_error;
    fmt::print("{}\n    {}", frames_ == 0 ? "{\n  \"per_frame\": [" : ",", TextOf(facts, -1));
    return;
  }
  std::string line = fmt::format("frame {}:", frame);
  for (int c = 0; c < differences.component_count(); ++c)
    line += fmt::format(" {} {:.2f},", differences.NameOf(c), differences.Psnr(c));
  line += fmt::format(" overall {:.2f} dB", differences.OverallPsnr());
  if (coding) line += fmt::format(", {} bytes", coding->bytes);
  if (coding && coding->weighted_error)
    line += fmt::format(", weighted error {:.4e}", *coding->weighted_error);
  fmt::print("{}\n", line);
}

bool QualityReport::Finish(bool is_sound) const {
  const bool is_below = worst_ && options_.min_psnr && worst_->psnr < *options_.min_psnr;
  options_.json ? PrintTotalsAsJson(is_sound && !is_below) : PrintTotalsAsText();
  if (is_below)
    Note("{} is below {} dB in frame {}", total_.NameOf(worst_->component), *options_.min_psnr,
         worst_->frame);
  return is_sound && !is_below;
}

void QualityReport::PrintTotalsAsText() const {
  fmt::print("frames: {}\n", frames_);
  for (int c = 0; c < total_.component_count(); ++c)
    fmt::print("PSNR {}: {:.2f} dB, largest difference {}\n", total_.NameOf(c), total_.Psnr(c),
               total_.Largest(c));
  fmt::print("PSNR overall: {:.2f} dB\n", total_.OverallPsnr());
  if (worst_)
    fmt::print("worst frame: {}, with {} at {:.2f} dB\n", worst_->frame,
               total_.NameOf(worst_->component), worst_->psnr);
  if (!total_coding_) return;
  fmt::print("bytes a frame: {}\n", total_coding_->bytes / frames_);
  if (total_coding_->weighted_error)
    fmt::print("weighted error: {:.4e}\n",
               *total_coding_->weighted_error / static_cast<double>(frames_));
}

void QualityReport::PrintTotalsAsJson(bool passes) const {
  Json facts{{"passes", passes}, {"frames", frames_}};
  facts.update(JsonOf(total_));
  facts["worst_frame"] = worst_ ? Json{{"frame", worst_->frame},
                                       {"component", total_.NameOf(worst_->component)},
                                       {"psnr", worst_->psnr}}
                                : Json();
  if (total_coding_) facts["bytes_per_frame"] = total_coding_->bytes / frames_;
  if (total_coding_ && total_coding_->weighted_error)
    facts["weighted_error"] = *total_coding_->weighted_error / static_cast<double>(frames_);
  // The list of frames has opened the object already.
  fmt::print("{}{}\n", options_.per_frame ? "\n  ]," : "{", TextOf(facts).substr(1));
}

}  // namespace kiln::cli
