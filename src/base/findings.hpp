#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace kiln {

// What a strict parser finds in a frame. A broken rule ends the parse; advice does not.
class Findings {
 public:
  // Messages start with this, such as "slice 3 of row 7: ".
  void MoveTo(std::string place) { place_ = std::move(place); }

  template <class... Parts>
  void Require(bool holds, const Parts&... parts) const {
    if (!holds) Fail(KILN_ERROR_CORRUPT, Text(place_, parts...));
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
  std::vector<const char*> topics_;
  std::vector<std::string> advice_;
};

}  // namespace kiln
