#include "base/origin.hpp"

#include <atomic>

#if !defined(_WIN32) && !defined(__EMSCRIPTEN__)
#include <pthread.h>
#define KILN_HAS_FORK
#endif

namespace kiln {
namespace {

// Every step of a frame asks, so this is a counter and not a call of getpid.
std::atomic<uint32_t> forks_so_far = 0;

}  // namespace

Origin::Origin() : forks_(forks_so_far) {
#ifdef KILN_HAS_FORK
  [[maybe_unused]] static const int kOnce =
      pthread_atfork(nullptr, nullptr, [] { ++forks_so_far; });
#endif
}

bool Origin::is_inherited() const { return forks_ != forks_so_far.load(std::memory_order_relaxed); }

}  // namespace kiln
