// What compare and quality print, as text or as JSON.
#pragma once

#include <optional>

#include "commands/commands.hpp"
#include "commands/differences.hpp"
#include "commands/json.hpp"

namespace kiln::cli {

// What only quality knows of a frame.
struct CodingFacts {
  size_t bytes = 0;
  // For PyroWave.
  std::optional<double> weighted_error;
};

// Each frame is printed as it comes, so that a long film needs no more memory than a short one.
class QualityReport {
 public:
  QualityReport(const Options& options, kiln_pixel_format format);

  void Add(int64_t frame, const Differences& differences, const std::optional<CodingFacts>& coding);
  // Prints the totals. Returns whether the inputs were sound, and every frame reached --min-psnr.
  [[nodiscard]] bool Finish(bool is_sound) const;

 private:
  struct WorstFrame {
    int64_t frame;
    int component;
    double psnr;
  };

  void PrintFrame(int64_t frame, const Differences& differences,
                  const std::optional<CodingFacts>& coding) const;
  void PrintTotalsAsText() const;
  void PrintTotalsAsJson(bool passes) const;

  const Options& options_;
  Differences total_;
  std::optional<CodingFacts> total_coding_;
  std::optional<WorstFrame> worst_;
  int64_t frames_ = 0;
};

}  // namespace kiln::cli
