#include "api/guard.hpp"

#include <array>
#include <cstdio>
#include <exception>
#include <new>
#include <stdexcept>
#include <system_error>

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
  } catch (const std::length_error& vector_too_long) {
    return Report(KILN_ERROR_OUT_OF_MEMORY, vector_too_long.what());
  } catch (const std::system_error& no_thread) {
    return Report(KILN_ERROR_OUT_OF_MEMORY, no_thread.what());
  } catch (const std::exception& error) {
    return Report(KILN_ERROR_INTERNAL, error.what());
  }
}

}  // namespace kiln

const char* kiln_last_error(void) { return kiln::last_error.data(); }

const char* kiln_status_name(kiln_status status) {
  constexpr const char* kNames[] = {
      "ok",          "invalid-argument", "corrupt",          "damaged",
      "unsupported", "over-limit",       "buffer-too-small", "out-of-memory",
      "no-gpu",      "device-lost",      "internal",         "io",
      "not-ready"};
  return static_cast<size_t>(status) < std::size(kNames) ? kNames[status] : nullptr;
}

uint32_t kiln_version(void) { return KILN_VERSION; }
