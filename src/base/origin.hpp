#pragma once

#include <cstdint>

namespace kiln {

// Remembers which process made an object. A forked child has its memory but none of its threads,
// so it must not wait for them.
class Origin {
 public:
  Origin();
  [[nodiscard]] bool is_inherited() const;

 private:
  uint32_t forks_;
};

}  // namespace kiln
