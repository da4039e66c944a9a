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

// While it lives, the heap refuses `count` allocations, after granting `granted`.
class HeapFailure {
 public:
  HeapFailure(int64_t granted, int64_t count);
  ~HeapFailure();
  HeapFailure(const HeapFailure&) = delete;
  HeapFailure& operator=(const HeapFailure&) = delete;

  [[nodiscard]] bool has_struck() const;
  // Grants everything from now on, if it has struck.
  void Relent();

 private:
  int64_t first_;
};

// What operator new has given and operator delete has not taken back.
int64_t LiveAllocations();

}  // namespace kiln::test
