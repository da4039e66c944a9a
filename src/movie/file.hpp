#pragma once

#include <cstdint>

#include "base/bytes.hpp"

namespace kiln::movie {

// An open file without a position, so that threads and forked processes can share it.
class File {
 public:
  enum class Access : uint8_t { kRead, kCreate, kReplace };

  // The path is UTF-8.
  File(const char* path, Access access);
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  [[nodiscard]] uint64_t Size() const;
  // Returns fewer bytes only at the end.
  [[nodiscard]] size_t Read(uint64_t offset, MutableBytes to) const;
  void Write(uint64_t offset, Bytes bytes) const;
  // Some file systems report a failed write only now.
  void Close();

 private:
  intptr_t handle_;
};

}  // namespace kiln::movie
