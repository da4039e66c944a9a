#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/bytes.hpp"
#include "pyrowave/packets/recovery.hpp"
#include "pyrowave/syntax/headers.hpp"
#include "pyrowave/syntax/layout.hpp"

namespace kiln::pyrowave {

// What has arrived of one frame, or parity has brought back. Packets have been validated.
class PartialFrame {
 public:
  PartialFrame(const Simd& simd, const Layout& layout);

  void Restart(uint32_t sequence);
  // The first copy of a block wins.
  void Add(Bytes packet);
  // Whether the packet cannot be of this frame.
  [[nodiscard]] bool Contradicts(Bytes packet) const;

  [[nodiscard]] bool is_whole() const { return header_ && blocks_received_ >= blocks_sent(); }
  [[nodiscard]] bool has_header() const { return header_.has_value(); }
  [[nodiscard]] uint32_t sequence() const { return sequence_; }
  [[nodiscard]] uint32_t blocks_sent() const { return header_ ? header_->block_count : 0; }
  [[nodiscard]] uint32_t blocks_received() const { return blocks_received_; }
  [[nodiscard]] uint32_t packets_recovered() const { return packets_recovered_; }

  [[nodiscard]] bool Has(int block) const { return offsets_[block] != kAbsent; }
  // Of a block that it has. FrameIndex::kPadding bytes after it may be read.
  [[nodiscard]] Bytes Block(int block) const;

  // A valid frame of what there is, once the header has come, and of blocks that another frame
  // lends. Those do not become this frame's own. The result lives until the next change.
  Bytes AsFrame(std::span<const Bytes> lent_blocks);

 private:
  static constexpr uint32_t kAbsent = 0;

  void AddUnits(Bytes packet);
  void AddRecovered(Bytes packet);
  void MakeRoom(size_t size);

  const Layout* layout_;
  Recovery recovery_;
  uint32_t sequence_ = 0;
  std::optional<FrameHeader> header_;
  uint32_t blocks_received_ = 0;
  uint32_t packets_recovered_ = 0;
  // Room for the header, and then the blocks up to size_. It never shrinks.
  std::vector<uint8_t> bytes_;
  size_t size_ = 0;
  std::vector<uint32_t> offsets_;
};

}  // namespace kiln::pyrowave
