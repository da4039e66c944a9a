#include "pyrowave/packets/parity.hpp"

#include <algorithm>
#include <utility>

#include "pyrowave/syntax/units.hpp"

namespace kiln::pyrowave {
namespace {

// No picture has so many blocks, and the format has receivers skip numbers that they do not know.
constexpr uint32_t kFirstParityIndex = 0xFFFF00;

}  // namespace

int ParityGroupCount(const Layout& layout) {
  return DivCeil(1 + layout.coarsest_block_count(), kParityColumns);
}

std::optional<ParityPlace> ParityPlaceOf(Bytes packet, const Layout& layout) {
  const int key =
      IsFrameHeader(packet) ? 0 : 1 + static_cast<int>(BlockHeader::Read(packet.data()).index);
  if (key > layout.coarsest_block_count() || packet.size() > kMaxProtectedBytes)
    return std::nullopt;
  return ParityPlace{key / kParityColumns, key % kParityColumns};
}

std::optional<ParityPacket> ParityPacket::Read(Bytes packet, const Layout& layout) {
  if (IsFrameHeader(packet) || packet.size() <= KILN_PARITY_OVERHEAD) return std::nullopt;
  const BlockHeader header = BlockHeader::Read(packet.data());
  const uint32_t group = header.index - kFirstParityIndex;
  if (std::cmp_greater_equal(group, ParityGroupCount(layout)) || header.ballot != 0 ||
      header.quant_code >= kParityRows || size_t{4} * header.words != packet.size())
    return std::nullopt;
  ParityPacket parity{.group = static_cast<int>(group),
                      .row = static_cast<int>(header.quant_code),
                      .sum = packet.subspan(KILN_PARITY_OVERHEAD)};
  std::copy_n(&packet[kHeaderBytes], sizeof(ColumnSet), parity.columns.bytes.begin());
  return parity;
}

ParityWriter::ParityWriter(const Simd& simd, const Layout& layout)
    : field_(simd), layout_(layout), groups_(ParityGroupCount(layout)) {
  packets_.reserve(groups_.size() * kParityRows);
  bytes_.reserve(layout.ample_frame_bytes() / 4);
}

std::span<const kiln_packet> ParityWriter::Protect(std::span<const kiln_packet> critical,
                                                   size_t count) {
  std::ranges::fill(groups_, Group{});
  for (const auto& [data, size] : critical) {
    const std::optional place = ParityPlaceOf({data, size}, layout_);
    if (!place || groups_[place->group].columns.Has(place->column)) continue;
    Group& group = groups_[place->group];
    group.columns.Add(place->column);
    group.packets[place->column] = {data, size};
    group.longest = std::max(group.longest, size);
    ++group.packet_count;
  }

  size_t total = 0;
  for (Group& group : groups_) {
    group.row_count =
        std::min<size_t>(DivCeil(count * group.packet_count, critical.size()), kParityRows);
    total += group.row_count * (KILN_PARITY_OVERHEAD + group.longest);
  }
  bytes_.assign(total, 0);
  packets_.clear();
  const uint32_t sequence = SequenceOf(LoadLittle<uint32_t>(critical[0].data));
  uint8_t* next = bytes_.data();
  for (int group = 0; group < std::ssize(groups_); ++group) {
    const size_t size = KILN_PARITY_OVERHEAD + groups_[group].longest;
    for (int row = 0; std::cmp_less(row, groups_[group].row_count); ++row, next += size) {
      WriteRow(group, row, sequence, {next, size});
      packets_.push_back({next, size});
    }
  }
  return packets_;
}

// `to` starts as zeros.
void ParityWriter::WriteRow(int group, int row, uint32_t sequence, MutableBytes to) const {
  const Group& members = groups_[group];
  BlockHeader{.words = static_cast<uint32_t>(to.size() / 4),
              .sequence = sequence,
              .quant_code = static_cast<uint32_t>(row),
              .index = kFirstParityIndex + group}
      .Write(to.data());
  std::ranges::copy(members.columns.bytes, &to[kHeaderBytes]);
  for (int column = 0; column < kParityColumns; ++column) {
    if (members.columns.Has(column))
      field_.AddMultiple(ParityFactor(row, column), members.packets[column],
                         &to[KILN_PARITY_OVERHEAD]);
  }
}

}  // namespace kiln::pyrowave
