// Finds ProRes frames in a file that has no index. Each frame starts with its size and the
// signature icpf, so the scanner jumps from frame to frame, and searches only the gaps between
// them.
#pragma once

#include <optional>

#include "movie/storage.hpp"
#include "prores/syntax/headers.hpp"

namespace kiln::movie {

struct Extent {
  uint64_t offset = 0;
  uint64_t size = 0;

  [[nodiscard]] uint64_t end() const { return offset + size; }
};

// Bytes that are no frame: sound, timecode, padding or damage. There may be none.
struct Gap : Extent {
  enum Ending : uint8_t {
    kFrame,
    // A `free` atom of zeros, which is passed over.
    kFiller,
    // The other three end the search. The second is where the file's `mdat` atom says that it ends.
    kCutFrame,
    kEndOfData,
    kEndOfFile
  };

  Ending ending = kEndOfFile;
  // Of the frame or the filler that starts where the gap ends.
  uint32_t next_size = 0;
  uint64_t frames_before = 0;

  [[nodiscard]] bool is_last() const { return ending >= kCutFrame; }
};

// A copy goes on by itself, and a call that the source cuts short can be made again.
class FrameScanner {
 public:
  // Frames must have the size of the first one that is found, since a card may hold older ones.
  FrameScanner(const Source& source, uint64_t start);

  // The next gap, and what ends it. Not for after the last.
  Gap Next();
  // Nothing until a frame has been found.
  [[nodiscard]] const std::optional<prores::FrameHeader>& first_header() const {
    return first_header_;
  }

 private:
  [[nodiscard]] Gap Search() const;
  [[nodiscard]] std::optional<Gap> EndAt(uint64_t offset, Bytes start) const;
  [[nodiscard]] std::optional<prores::FrameHeader> HeaderAt(uint64_t offset) const;

  const Source* source_;
  uint64_t position_;
  uint64_t frames_ = 0;
  // Where the data is said to end, until a frame proves that wrong.
  std::optional<uint64_t> stated_end_;
  std::optional<prores::FrameHeader> first_header_;
};

}  // namespace kiln::movie
