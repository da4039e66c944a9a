#include "pyrowave/packets/concealer.hpp"

#include <algorithm>
#include <cmath>

#include "pyrowave/syntax/block.hpp"

namespace kiln::pyrowave {
namespace {

// Of the range of samples. Less takes noise for motion, and more lets in the detail of a slow pan.
constexpr float kStillness = 0.03F;

}  // namespace

Concealer::Concealer(const Simd& simd, const Layout& layout)
    : layout_(layout), indices_{FrameIndex(layout), FrameIndex(layout)} {
  shown_.reserve(layout.ample_frame_bytes());
  next_.reserve(layout.ample_frame_bytes());
  for (const Band& band : layout.bands()) {
    if (band.level != kCoarsestLevel) break;
    coarsest_readers_.push_back({BandReader(simd, band, 1), BandReader(simd, band, 1)});
    has_moved_[band.component].resize(CheckedProduct(band.width, band.height));
  }
}

Concealer::Result Concealer::Show(Bytes frame, bool is_whole) {
  next_.assign(frame.begin(), frame.end());
  uint32_t lent_blocks = 0;
  // What a whole frame lacks was never sent, and is zero.
  if (!is_whole && !shown_.empty()) {
    indices_[0].Build(frame);
    indices_[1].Build(shown_);
    FindMotion();
    lent_blocks = LendBlocks(next_);
  }
  shown_.swap(next_);
  return {shown_, lent_blocks};
}

uint32_t Concealer::LendBlocks(std::vector<uint8_t>& frame) {
  FrameHeader header = indices_[0].header();
  for (const Band& band : layout_.bands().subspan(coarsest_readers_.size())) {
    for (int block = 0; block < band.columns * band.rows; ++block) {
      const uint8_t* old = indices_[1].Block(band.first_block + block);
      if (old == nullptr || indices_[0].Block(band.first_block + block) != nullptr ||
          !IsStill(band, block))
        continue;
      BlockHeader lent = BlockHeader::Read(old);
      lent.sequence = header.sequence;
      frame.insert(frame.end(), old, old + size_t{4} * lent.words);
      lent.Write(&frame[frame.size() - size_t{4} * lent.words]);
      ++header.block_count;
    }
  }
  header.Write(frame.data());
  return header.block_count - indices_[0].header().block_count;
}

void Concealer::FindMotion() {
  for (std::vector<uint8_t>& plane : has_moved_) std::ranges::fill(plane, 0);
  for (const Band& band : layout_.bands().first(coarsest_readers_.size())) {
    auto& readers = coarsest_readers_[band.index];
    for (int i = 0; i < 2; ++i) readers[i].Open(indices_[i], 0);
    for (int strip = 0; strip < band.columns * DivCeil(band.height, kStripRows); ++strip) {
      const int column = strip % band.columns;
      const int row = strip / band.columns;
      Strip scratch[2];
      const Strip& now = readers[0].Read(column, row, scratch[0]);
      const Strip& before = readers[1].Read(column, row, scratch[1]);
      for (int y = 0; y < std::min(kStripRows, band.height - row * kStripRows); ++y) {
        uint8_t* moved =
            &has_moved_[band.component][(row * kStripRows + y) * band.width + column * kBlockSide];
        for (int x = 0; x < std::min(kBlockSide, band.width - column * kBlockSide); ++x) {
          moved[x] |= std::abs(now.rows[y][x] - before.rows[y][x]) > kStillness ? 1 : 0;
        }
      }
    }
  }
}

// Looks where the block lies in the coarsest level, and one coefficient around.
bool Concealer::IsStill(const Band& band, int block) const {
  const int side = kBlockSide >> (kCoarsestLevel - band.level);
  const int width = layout_.BandWidth(kCoarsestLevel);
  const auto around = [&](int at, int limit) {
    return Range{side * at - 1, side * (at + 1) + 1}.Within(limit);
  };
  const Range columns = around(block % band.columns, width);
  const Range rows = around(block / band.columns, layout_.BandHeight(kCoarsestLevel));
  for (int y = rows.begin; y < rows.end; ++y) {
    const auto row =
        std::span(has_moved_[band.component]).subspan(y * width + columns.begin, columns.size());
    if (std::ranges::any_of(row, std::identity())) return false;
  }
  return true;
}

}  // namespace kiln::pyrowave
