#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/bytes.hpp"
#include "pyrowave/syntax/headers.hpp"
#include "pyrowave/syntax/layout.hpp"

namespace kiln::pyrowave {

// The header may come after some or all of the blocks.
FrameHeader FindFrameHeader(Bytes frame);

// Where a frame's blocks are. This is the one place that validates a frame: the tables and planes
// of every block that it lists lie inside that block. Only the signs cannot be counted without
// decoding, so a back end that runs out of them reports it with NoteShortSigns.
class FrameIndex {
 public:
  static constexpr uint32_t kAbsent = 0xFFFFFFFF;
  // The bytes after a block that may be read, whatever they hold.
  static constexpr size_t kPadding = 256;

  explicit FrameIndex(const Layout& layout);

  void Build(Bytes frame) {
    Open(frame);
    Locate();
    CheckBlocks();
  }
  // Build's steps. The first reads the header.
  void Open(Bytes frame);
  // Fails if the frame cannot be walked. If asked it also copies the frame, which hides the walk.
  void Locate(uint8_t* copy = nullptr);
  // Leaves out blocks that are bad in themselves. A GPU minds their ends by itself.
  void CheckBlocks();
  // Instead of Build, for reading a few blocks: lists one that has been validated and that kPadding
  // bytes follow. No other block may be read until it is listed in turn.
  void ListOnly(int index, Bytes block);

  [[nodiscard]] const FrameHeader& header() const { return header_; }
  [[nodiscard]] Bytes frame() const { return frame_; }
  // The byte offset of each block in the frame, or kAbsent.
  [[nodiscard]] std::span<const uint32_t> offsets() const { return offsets_; }
  // Null if absent, and otherwise followed by kPadding bytes.
  [[nodiscard]] const uint8_t* Block(int index) const {
    return offsets_[index] == kAbsent ? nullptr : Padded(offsets_[index]);
  }
  // From the start of the block.
  [[nodiscard]] uint32_t SignOffset(int index) const { return sign_offsets_[index]; }

  void NoteShortSigns(uint32_t block);
  // The first thing wrong with the frame, or nothing.
  [[nodiscard]] const std::string& damage() const { return damage_; }

 private:
  [[nodiscard]] const uint8_t* Padded(size_t offset) const {
    return offset < tail_offset_ ? &frame_[offset] : &tail_[offset - tail_offset_];
  }
  template <class... Parts>
  void NoteDamage(const Parts&... parts);

  const Layout& layout_;
  FrameHeader header_{};
  Bytes frame_;
  std::vector<uint32_t> offsets_;
  std::vector<uint16_t> sign_offsets_;
  // The caller's frame has no padding, so its last blocks are read from this copy.
  std::vector<uint8_t> tail_;
  size_t tail_offset_ = 0;
  std::string damage_;
};

}  // namespace kiln::pyrowave
