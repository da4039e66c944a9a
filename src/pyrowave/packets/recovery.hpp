#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "base/function_ref.hpp"
#include "pyrowave/packets/parity.hpp"

namespace kiln::pyrowave {

// Brings back a frame's lost critical packets from its parity packets. It keeps one packet for each
// row and column and solves each group once, which bounds its memory and work whatever comes.
class Recovery {
 public:
  Recovery(const Simd& simd, const Layout& layout);

  void Restart();
  // Takes any packet that has been validated, and passes on those that it brings back. They have
  // not been: forged or mismatched parity gives arbitrary bytes.
  void Add(Bytes packet, FunctionRef<void(Bytes)> recovered);

 private:
  // A part of bytes_.
  struct Kept {
    size_t offset;
    size_t size;
  };
  struct Row {
    int number;
    Kept sum;
  };
  struct Group {
    ColumnSet arrived;
    std::array<Kept, kParityColumns> packets;
    // Those of the first parity packet, with which the others must agree.
    ColumnSet columns;
    std::array<Row, kParityRows> rows;
    int row_count = 0;
    bool is_solved = false;
  };

  Kept Keep(Bytes bytes);
  MutableBytes At(Kept kept) { return {&bytes_[kept.offset], kept.size}; }
  Group* AddCritical(Bytes packet, ParityPlace place);
  Group* AddParity(const ParityPacket& parity);
  void SubtractArrived(const Group& group, const Row& row);
  void Solve(Group& group, std::span<const int> lost, FunctionRef<void(Bytes)> recovered);

  GaloisField field_;
  const Layout* layout_;
  std::vector<Group> groups_;
  std::vector<uint8_t> bytes_;
  std::vector<uint8_t> solution_;
};

}  // namespace kiln::pyrowave
