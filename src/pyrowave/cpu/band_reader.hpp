#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/simd.hpp"
#include "pyrowave/cpu/strip.hpp"
#include "pyrowave/syntax/frame_index.hpp"

namespace kiln::pyrowave {

// How far the decoding of one 32x32 block has come.
struct BlockCursor {
  const uint8_t* block = nullptr;
  const uint8_t* controls = nullptr;
  const uint8_t* scales = nullptr;
  const uint8_t* planes = nullptr;
  uint32_t sign_bit = 0;  // From the start of the block, as is end_bit.
  uint32_t end_bit = 0;
  uint32_t ballot = 0;  // Of the strips still to come.
  float scale = 0;
};

// Decodes a band's coefficients a row of strips at a time, from the top down.
class BandReader {
 public:
  // Coefficients come out multiplied by `gain`.
  BandReader(const Simd& simd, const Band& band, float gain);

  void Open(const FrameIndex& frame, int first_strip_row);
  // The next strip of a column: `scratch`, or a shared one of zeros.
  const Strip& Read(int column, int strip_row, Strip& scratch);

  // The lowest block so far that ran out of signs, or FrameIndex::kAbsent.
  [[nodiscard]] uint32_t short_block() const { return short_block_; }

 private:
  void StartBlock(BlockCursor& cursor, int block) const;

  void (*decode_strip_)(BlockCursor& cursor, Strip& strip);
  const Band& band_;
  float gain_;
  const FrameIndex* frame_ = nullptr;
  int first_strip_row_ = 0;
  std::vector<BlockCursor> cursors_;
  uint32_t short_block_ = FrameIndex::kAbsent;
};

}  // namespace kiln::pyrowave
