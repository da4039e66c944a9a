#include "api/guard.hpp"

#include <array>
#include <cstdio>
#include <exception>
#include <new>

namespace kiln {
namespace {

// Fixed, so that running out of memory can be reported.
thread_local std::array<char, 512> last_error;

kiln_status Report(kiln_status status, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

}  // namespace

kiln_status Guard(FunctionRef<void()> body) noexcept {
  try {
    body();
    return KILN_OK;
  } catch (const Failure& failure) {
    return Report(failure.status(), failure.what());
  } catch (const std::bad_alloc&) {
    return Report(KILN_ERROR_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    // The standard library throws these when it cannot have a thread or a vector that long.
    return Report(KILN_ERROR_OUT_OF_MEMORY, error.what());
  }
}

}  // namespace kiln

const char* kiln_last_error(void) { return kiln::last_error.data(); }

uint32_t kiln_version(void) { return KILN_VERSION; }
