#pragma once

#include <cstddef>
#include <new>
#include <vector>

#include <hwy/cache_control.h>

namespace kiln {

inline constexpr size_t kCacheLine = 64;

// Asks for memory that is needed soon. It need not exist.
template <class T>
HWY_INLINE void Prefetch(const T* first, size_t count = 1) {
  for (size_t offset = 0; offset < count * sizeof(T); offset += kCacheLine)
    hwy::Prefetch(reinterpret_cast<const char*>(first) + offset);
}

template <class T>
struct CacheLineAllocator {
  using value_type = T;

  CacheLineAllocator() = default;
  template <class U>
  explicit CacheLineAllocator(const CacheLineAllocator<U>& /*other*/) {}

  T* allocate(size_t count) {
    return static_cast<T*>(::operator new(count * sizeof(T), std::align_val_t{kCacheLine}));
  }
  void deallocate(T* data, size_t /*count*/) {
    ::operator delete(data, std::align_val_t{kCacheLine});
  }
  bool operator==(const CacheLineAllocator&) const = default;
};

template <class T>
using AlignedVector = std::vector<T, CacheLineAllocator<T>>;

}  // namespace kiln
