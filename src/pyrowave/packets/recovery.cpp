#include "pyrowave/packets/recovery.hpp"

#include <algorithm>

namespace kiln::pyrowave {
namespace {

// Parity fills short packets out with zeros, and no unit starts with a word of them.
Bytes WithoutFill(Bytes packet) {
  size_t size = 0;
  while (size + kHeaderBytes <= packet.size()) {
    const uint8_t* unit = &packet[size];
    const size_t unit_size = IsFrameHeader(LoadLittle<uint32_t>(unit))
                                 ? kHeaderBytes
                                 : size_t{4} * BlockHeader::Read(unit).words;
    if (unit_size == 0) break;
    size += unit_size;
  }
  return packet.first(std::min(size, packet.size()));
}

}  // namespace

Recovery::Recovery(const Simd& simd, const Layout& layout)
    : field_(simd), layout_(&layout), groups_(ParityGroupCount(layout)) {
  bytes_.reserve(layout.ample_frame_bytes() / 2);
  solution_.reserve(kMaxProtectedBytes);
}

void Recovery::Restart() {
  std::ranges::fill(groups_, Group{});
  bytes_.clear();
}

void Recovery::Add(Bytes packet, FunctionRef<void(Bytes)> recovered) {
  Group* group = nullptr;
  if (const std::optional place = ParityPlaceOf(packet, *layout_)) {
    group = AddCritical(packet, *place);
  } else if (const std::optional parity = ParityPacket::Read(packet, *layout_)) {
    group = AddParity(*parity);
  }
  if (group == nullptr || group->row_count == 0) return;

  std::array<int, kParityColumns> lost;
  int lost_count = 0;
  for (int column = 0; column < kParityColumns; ++column) {
    if (group->columns.Has(column) && !group->arrived.Has(column)) lost[lost_count++] = column;
  }
  if (lost_count <= group->row_count) Solve(*group, std::span(lost).first(lost_count), recovered);
}

Recovery::Kept Recovery::Keep(Bytes bytes) {
  bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
  return {bytes_.size() - bytes.size(), bytes.size()};
}

// This and the next return the packet's group, or null if the packet adds nothing to it.
Recovery::Group* Recovery::AddCritical(Bytes packet, ParityPlace place) {
  Group& group = groups_[place.group];
  if (group.is_solved || group.arrived.Has(place.column)) return nullptr;
  group.packets[place.column] = Keep(packet);
  group.arrived.Add(place.column);
  return &group;
}

Recovery::Group* Recovery::AddParity(const ParityPacket& parity) {
  Group& group = groups_[parity.group];
  const auto rows = std::span(group.rows).first(group.row_count);
  const bool agrees =
      rows.empty() || (parity.columns == group.columns && parity.sum.size() == rows[0].sum.size);
  if (group.is_solved || !agrees || std::ranges::count(rows, parity.row, &Row::number) != 0)
    return nullptr;
  group.rows[group.row_count] = {parity.row, Keep(parity.sum)};
  ++group.row_count;
  group.columns = parity.columns;
  return &group;
}

void Recovery::SubtractArrived(const Group& group, const Row& row) {
  for (int column = 0; column < kParityColumns; ++column) {
    if (!group.columns.Has(column) || !group.arrived.Has(column)) continue;
    const Bytes packet = At(group.packets[column]);
    field_.AddMultiple(ParityFactor(row.number, column),
                       packet.first(std::min(packet.size(), row.sum.size)), At(row.sum).data());
  }
}

// Gauss-Jordan elimination, on the sums in place. A Cauchy matrix never has a pivot of zero.
void Recovery::Solve(Group& group, std::span<const int> lost, FunctionRef<void(Bytes)> recovered) {
  group.is_solved = true;
  const size_t count = lost.size();
  uint8_t matrix[kParityRows][kParityRows];
  for (size_t i = 0; i < count; ++i) {
    SubtractArrived(group, group.rows[i]);
    for (size_t j = 0; j < count; ++j) matrix[i][j] = ParityFactor(group.rows[i].number, lost[j]);
  }
  for (size_t pivot = 0; pivot < count; ++pivot) {
    const uint8_t inverse = GaloisField::Inverse(matrix[pivot][pivot]);
    for (size_t i = 0; i < count; ++i) {
      if (i == pivot) continue;
      const uint8_t factor = GaloisField::Product(matrix[i][pivot], inverse);
      field_.AddMultiple(factor, {matrix[pivot], count}, matrix[i]);
      field_.AddMultiple(factor, At(group.rows[pivot].sum), At(group.rows[i].sum).data());
    }
  }
  for (size_t i = 0; i < count; ++i) {
    const Bytes sum = At(group.rows[i].sum);
    solution_.assign(sum.size(), 0);
    field_.AddMultiple(GaloisField::Inverse(matrix[i][i]), sum, solution_.data());
    recovered(WithoutFill(solution_));
  }
}

}  // namespace kiln::pyrowave
