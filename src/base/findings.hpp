#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace kiln {

// What a strict parser finds in a frame.
class Findings {
 public:
  // Messages start with this, such as "slice 3 of row 7: ".
  void MoveTo(std::string place) { place_ = std::move(place); }

  // For a rule that only damage breaks, which ends the parse.
  template <class... Parts>
  void Require(bool holds, const Parts&... parts) const {
    if (!holds) Fail(KILN_ERROR_CORRUPT, Text(place_, parts...));
  }

  // For a rule that some encoders break in every frame. The parse goes on, so that this cannot hide
  // damage.
  template <class... Parts>
  void Expect(bool holds, const Parts&... parts) {
    if (!holds && first_breach_.empty()) first_breach_ = Text(place_, parts...);
  }

  void RequireConformance() const {
    if (!first_breach_.empty()) Fail(KILN_ERROR_CORRUPT, first_breach_);
  }

  // Each topic, a string literal, is reported once.
  template <class... Parts>
  void Advise(bool holds, const char* topic, const Parts&... parts) {
    if (holds || std::ranges::find(topics_, topic) != topics_.end()) return;
    topics_.push_back(topic);
    advice_.push_back(Text(place_, topic, parts...));
  }

  [[nodiscard]] const std::vector<std::string>& advice() const { return advice_; }

 private:
  std::string place_;
  std::string first_breach_;
  std::vector<const char*> topics_;
  std::vector<std::string> advice_;
};

}  // namespace kiln
