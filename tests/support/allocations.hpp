#pragma once

#include <cstdint>

#include "framekiln/framekiln.hpp"

namespace kiln::test {

// Counts the library's allocations while it lives: on the heap, and of the context's GPU memory.
class AllocationCounter {
 public:
  explicit AllocationCounter(const Context& context);
  ~AllocationCounter();
  AllocationCounter(const AllocationCounter&) = delete;
  AllocationCounter& operator=(const AllocationCounter&) = delete;

  [[nodiscard]] int64_t count() const;
  // Whether or not they were freed again.
  [[nodiscard]] size_t bytes() const;

 private:
  const Context& context_;
  int64_t before_;
  size_t bytes_before_;
};

}  // namespace kiln::test
