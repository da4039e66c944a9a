#pragma once

#include <cstddef>
#include <cstdint>

namespace kiln {

// One of the instruction sets that the kernels were compiled for and that this CPU runs.
class Simd {
 public:
  // Null chooses the fastest.
  explicit Simd(const char* name = nullptr);

  // Fastest first, and null past the last.
  static const char* NameAt(uint32_t index);

  [[nodiscard]] const char* name() const { return name_; }

  // Picks from a table made by HWY_EXPORT. A build for one target has tables of one entry.
  template <class Function, size_t kSize>
  [[nodiscard]] Function Pick(const Function (&table)[kSize]) const {
    return table[kSize == 1 ? 0 : table_index_];
  }

 private:
  const char* name_ = nullptr;
  size_t table_index_ = 0;
};

// Like HWY_DYNAMIC_DISPATCH, but the choice belongs to a context instead of the process.
#define KILN_DISPATCH(simd, function) (simd).Pick(HWY_DISPATCH_TABLE(function))

}  // namespace kiln
