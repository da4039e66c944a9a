#include "pyrowave/packets/omissions.hpp"

#include <algorithm>

namespace kiln::pyrowave {
namespace {

constexpr float kNegligibleChance = 1e-5F;
// A frame that lost one packet understates its link's loss. With this, a guess takes three frames.
constexpr float kLeastLoss = 0.02F;

}  // namespace

Omissions::Omissions(const Layout& layout)
    : brightness_block_count_(layout.BandAt(kCoarsestLevel, 0, kHL).first_block),
      chances_(layout.coarsest_block_count(), 1) {}

void Omissions::Forget() { std::ranges::fill(chances_, 1); }

void Omissions::Learn(const PartialFrame& frame) {
  if (!frame.has_header()) return;
  const float loss = frame.is_whole()
                         ? 0
                         : std::max(kLeastLoss, 1 - static_cast<float>(frame.blocks_received()) /
                                                        static_cast<float>(frame.blocks_sent()));
  for (int block = 0; block < std::ssize(chances_); ++block) {
    if (frame.Has(block)) {
      chances_[block] = 1;
    } else if (frame.is_whole() || block >= brightness_block_count_) {
      // A wrong guess at the brightness would show a grey hole, so that takes proof.
      chances_[block] *= loss;
    }
  }
}

bool Omissions::HasCriticalUnits(const PartialFrame& frame) const {
  if (frame.is_whole()) return true;
  for (int block = 0; block < std::ssize(chances_); ++block) {
    if (!frame.Has(block) && chances_[block] > kNegligibleChance) return false;
  }
  return frame.has_header();
}

}  // namespace kiln::pyrowave
