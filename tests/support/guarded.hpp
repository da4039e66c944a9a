// Memory beside pages that fault, so that any access past it stops the program.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "support/image.hpp"

namespace kiln::test {

class GuardedBytes : public std::span<uint8_t> {
 public:
  enum class Edge : uint8_t { kEnd, kStart };

  // The guard page touches `edge`.
  explicit GuardedBytes(size_t size, Edge edge = Edge::kEnd);
  explicit GuardedBytes(std::span<const uint8_t> bytes, Edge edge = Edge::kEnd);

 private:
  std::shared_ptr<uint8_t> pages_;
};

// Each plane has a guard page of its own.
class GuardedPicture : public kiln_picture {
 public:
  GuardedPicture(const kiln_picture& shape, Placement placement, GuardedBytes::Edge edge);

  // Both take the planes back to back. The second fails if a gap between rows was written.
  void Fill(std::span<const uint8_t> packed);
  [[nodiscard]] Buffer Packed() const;
  [[nodiscard]] size_t packed_size() const { return packed_size_; }

 private:
  std::vector<GuardedBytes> memory_;
  std::vector<std::span<uint8_t>> rows_;
  size_t packed_size_ = 0;
};

}  // namespace kiln::test
