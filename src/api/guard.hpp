// The border between the C API and the C++ behind it: failures, pointers and sized structs.
#pragma once

#include <algorithm>
#include <cstring>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/function_ref.hpp"

namespace kiln {

// Turns whatever `body` throws into a status and this thread's last error.
kiln_status Guard(FunctionRef<void()> body) noexcept;

template <class T>
T& Require(T* pointer, const char* name) {
  RequireArgument(pointer != nullptr, name, " is null");
  return *pointer;
}

inline Bytes BytesAt(const void* data, size_t size, const char* name) {
  RequireArgument(data != nullptr || size == 0, name, " is null");
  return {static_cast<const uint8_t*>(data), size};
}

inline MutableBytes BytesAt(void* data, size_t size, const char* name) {
  RequireArgument(data != nullptr || size == 0, name, " is null");
  return {static_cast<uint8_t*>(data), size};
}

// The bytes of a struct that both the caller's header and ours know.
template <class Struct>
size_t SharedSize(const Struct* callers, const char* name) {
  constexpr uint32_t kMaxStructSize = 4096;
  const uint32_t size = Require(callers, name).struct_size;
  RequireArgument(size > sizeof size && size <= kMaxStructSize, name, " has a struct_size of ",
                  size, "; set it to sizeof the struct");
  return std::min<size_t>(size, sizeof(Struct));
}

// Members that an older caller lacks are zero. Those of a newer caller must be.
template <class Struct>
Struct ReadStruct(const Struct* callers, const char* name) {
  Struct ours{};
  const size_t shared = SharedSize(callers, name);
  std::memcpy(&ours, callers, shared);
  const Bytes newer = BytesAt(callers, callers->struct_size, name).subspan(shared);
  if (std::ranges::any_of(newer, std::identity())) {
    Fail(KILN_ERROR_UNSUPPORTED, name, " sets members that this version of the library lacks");
  }
  return ours;
}

template <class Struct>
Struct ReadOptions(const Struct* callers, const char* name) {
  return callers != nullptr ? ReadStruct(callers, name) : Struct{};
}

template <class Struct>
void WriteStruct(Struct ours, Struct* callers, const char* name) {
  const size_t shared = SharedSize(callers, name);
  ours.struct_size = callers->struct_size;
  std::memset(callers, 0, ours.struct_size);
  std::memcpy(callers, &ours, shared);
}

}  // namespace kiln
