#include "pyrowave/packets/concealer.hpp"

#include <algorithm>

#include "pyrowave/syntax/block.hpp"

namespace kiln::pyrowave {
namespace {

// How much a still sibling may change, as a share of its energy. Lending breaks even when the lost
// block's share is 1, and this leaves a margin for the witness being unlike the block.
constexpr float kTolerance = 0.25F;
// Smaller blocks add little, and come and go with the encoder's rate control, so most that a frame
// lacks were never sent. Judging them would take much of the time.
constexpr size_t kLeastBytesToLend = 48;

// Leaves out the sequence number, which is in the first word.
bool HaveSameContent(Bytes a, Bytes b) {
  return BlockHeader::Read(a.data()).ballot == BlockHeader::Read(b.data()).ballot &&
         std::ranges::equal(a.subspan(4), b.subspan(4));
}

}  // namespace

Concealer::Concealer(const Simd& simd, const Layout& layout)
    : layout_(layout), comparer_(simd, layout) {
  chosen_.reserve(layout.block_count());
}

std::span<const Bytes> Concealer::ChooseBlocks(const PartialFrame& now,
                                               const PartialFrame& before) {
  chosen_.clear();
  // What a whole frame lacks was never sent, and is zero.
  if (now.is_whole()) return chosen_;
  const bool is_repeat = IsRepeat({now, before});
  for (const Band& band : layout_.bands()) {
    if (band.level == kCoarsestLevel) continue;
    for (int block = 0; block < band.columns * band.rows; ++block) {
      const int index = band.first_block + block;
      // One test of both, since either alone is as often true as not.
      const bool is_wanting = before.Has(index) > now.Has(index);
      if (!is_wanting) continue;
      const Bytes old = before.Block(index);
      if (is_repeat || (old.size() >= kLeastBytesToLend && IsStill({now, before}, band, block)))
        chosen_.push_back(old);
    }
  }
  return chosen_;
}

bool Concealer::IsRepeat(Frames frames) const {
  const auto& [now, before] = frames;
  if (now.blocks_sent() != before.blocks_sent()) return false;
  for (int index = 0; index < layout_.block_count(); ++index) {
    if (!now.Has(index)) continue;
    if (before.Has(index) ? !HaveSameContent(now.Block(index), before.Block(index))
                          : before.is_whole())
      return false;
  }
  return true;
}

bool Concealer::IsStill(Frames frames, const Band& band, int block) {
  const Verdict parent = AskAncestor(frames, band, block, 1);
  const Verdict ancestor =
      parent == Verdict::kUnknown ? AskAncestor(frames, band, block, 2) : parent;
  if (ancestor == Verdict::kChanged) return false;
  // HH comes first, since motion in any direction changes it. HL and LH are each blind to one
  // direction, so they are heard only beside an ancestor.
  for (const Orientation orientation : {kHH, kHL, kLH}) {
    if (orientation != kHH && ancestor == Verdict::kUnknown) break;
    const int sibling = layout_.BandAt(band.level, band.component, orientation).first_block + block;
    if (const Verdict verdict = Ask(frames, sibling, {}, kTolerance); verdict != Verdict::kUnknown)
      return verdict == Verdict::kStill;
  }
  return parent == Verdict::kStill;
}

// With each level, the block is a quarter as much of its ancestor, and motion changes that about a
// quarter as much.
Concealer::Verdict Concealer::AskAncestor(Frames frames, const Band& band, int block, int levels) {
  if (band.level + levels > kCoarsestLevel) return Verdict::kUnknown;
  const Band& coarser = layout_.BandAt(band.level + levels, band.component, band.orientation);
  const int parts = 1 << levels;
  const int column = block % band.columns;
  const int row = block / band.columns;
  return Ask(frames, coarser.first_block + row / parts * coarser.columns + column / parts,
             {Share(kBlockSide, column % parts, parts), Share(kStripsPerBlock, row % parts, parts)},
             kTolerance / static_cast<float>(parts * parts));
}

Concealer::Verdict Concealer::Ask(Frames frames, int index, BlockComparer::Area area,
                                  float tolerance) {
  if (!frames.now.Has(index) || !frames.before.Has(index)) return Verdict::kUnknown;
  const Bytes now = frames.now.Block(index);
  const Bytes before = frames.before.Block(index);
  if (HaveSameContent(now, before)) return Verdict::kStill;
  const auto [change, energy] = comparer_.Compare(now, before, area);
  if (change == 0 && energy == 0) return Verdict::kUnknown;
  return change <= tolerance * energy ? Verdict::kStill : Verdict::kChanged;
}

}  // namespace kiln::pyrowave
