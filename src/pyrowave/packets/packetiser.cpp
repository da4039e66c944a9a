#include "pyrowave/packets/packetiser.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <hwy/cache_control.h>

#include "pyrowave/constants.hpp"
#include "pyrowave/packets/framing.hpp"
#include "pyrowave/syntax/frame_index.hpp"
#include "pyrowave/syntax/units.hpp"

namespace kiln::pyrowave {
namespace {

// Decoders differ on a block with no 8x8 blocks, so an empty one has a single one with no planes.
constexpr uint32_t kEmptyBlockBytes = 4 * kEmptyBlockWords;
constexpr size_t kPrefetchBytes = 1024;

}  // namespace

Packetiser::Packetiser(const kiln_stream_info& stream, const Simd& simd, size_t packet_size)
    : layout_(stream.width, stream.height, stream.chroma),
      packet_size_(static_cast<uint32_t>(std::min<size_t>(packet_size, INT32_MAX))),
      packer_(layout_.block_count() + size_t{1}),
      parity_(simd, layout_),
      is_sent_(layout_.coarsest_block_count()),
      added_units_(kHeaderBytes + kEmptyBlockBytes * is_sent_.size()) {
  RequireArgument(packet_size >= KILN_MIN_PACKET_SIZE, "a packet takes at least ",
                  KILN_MIN_PACKET_SIZE, " bytes, not ", packet_size);
  critical_units_.reserve(1 + is_sent_.size());
  detail_units_.reserve(layout_.block_count());
  const size_t most_packets = 1 + layout_.block_count() + ParityGroupCount(layout_) * kParityRows;
  unit_starts_.reserve(most_packets);
  packets_.reserve(most_packets);
  unspread_.reserve(most_packets);
  kinds_.reserve(most_packets);
  bytes_.reserve(layout_.ample_frame_bytes());
}

void Packetiser::Configure(const kiln_packetiser_options& options) {
  RequireArgument(IsOneOf(options.framing, {KILN_FRAMING_PLAIN, KILN_FRAMING_MOONLIGHT,
                                            KILN_FRAMING_LENGTH_PREFIXED}),
                  "there is no framing ", static_cast<int>(options.framing));
  RequireArgument(options.parity >= 0 && options.parity <= 1,
                  "the share of parity packets must be from 0 to 1");
  RequireArgument(options.parity == 0 || options.framing == KILN_FRAMING_PLAIN,
                  "parity needs plain framing: Moonlight's transport has its own");
  RequireArgument(options.framing != KILN_FRAMING_MOONLIGHT || packet_size_ % 4 == 0,
                  "Moonlight's framing needs a packet size that is a multiple of 4, not ",
                  packet_size_);
  options_ = options;
}

kiln_packets Packetiser::Split(Bytes frame) {
  ListUnits(frame);
  uint32_t critical_count = Pack();
  WritePackets();
  kinds_.assign(packets_.size(), KILN_PACKET_DETAIL);
  std::fill_n(kinds_.begin(), critical_count, KILN_PACKET_CRITICAL);
  if (options_.parity > 0) AddParity(critical_count);

  const auto oversized_count = std::ranges::count_if(
      packets_, [&](const kiln_packet& packet) { return packet.size > packet_size_; });
  if (options_.framing == KILN_FRAMING_LENGTH_PREFIXED) {
    const kiln_packet& last = packets_.back();
    packets_ = {{bytes_.data(), static_cast<size_t>(last.data + last.size - bytes_.data())}};
    critical_count = 1;
  }
  return {.count = static_cast<uint32_t>(packets_.size()),
          .critical_count = critical_count,
          .oversized_count = static_cast<uint32_t>(oversized_count),
          .packets = packets_.data(),
          .kinds = kinds_.data()};
}

void Packetiser::ListUnits(Bytes frame) {
  const FrameHeader header = FindFrameHeader(frame);
  CheckShape(header, layout_);
  critical_units_.assign(1, Bytes(added_units_).first(kHeaderBytes));
  detail_units_.clear();
  std::ranges::fill(is_sent_, 0);
  const size_t coarsest_count = is_sent_.size();
  ForEachUnit(frame, [&](size_t offset, Bytes unit) {
    // Each block's place depends on the one before, so nothing else would fetch ahead.
    hwy::Prefetch(frame.data() + std::min(offset + kPrefetchBytes, frame.size() - 1));
    if (IsFrameHeader(unit)) return;
    if (const uint32_t index = BlockHeader::Read(unit.data()).index; index < coarsest_count) {
      critical_units_.emplace_back(unit.data(), unit.size());
      is_sent_[index] = 1;
    } else {
      detail_units_.emplace_back(unit.data(), unit.size());
    }
  });
  ListHeaderAndOmittedBlocks(header);
}

// A receiver cannot tell a block that was left out from one that was lost, and it waits for every
// block of the coarsest level. So those are sent even if they are empty, and the header counts
// them.
void Packetiser::ListHeaderAndOmittedBlocks(FrameHeader header) {
  uint8_t* next = &added_units_[kHeaderBytes];
  for (uint32_t index = 0; index < is_sent_.size(); ++index) {
    if (is_sent_[index] != 0) continue;
    BlockHeader{.ballot = 1, .words = kEmptyBlockWords, .sequence = header.sequence, .index = index}
        .Write(next);
    critical_units_.emplace_back(next, kEmptyBlockBytes);
    next += kEmptyBlockBytes;
    header.block_count = std::min<uint32_t>(header.block_count + 1, layout_.block_count());
  }
  header.Write(added_units_.data());
}

// Returns how many packets are critical.
uint32_t Packetiser::Pack() {
  const bool is_padded = options_.framing == KILN_FRAMING_MOONLIGHT;
  const uint32_t capacity = packet_size_ - (is_padded ? kMinPaddingBytes : 0);
  const uint32_t critical_capacity =
      options_.parity > 0 ? std::min<uint32_t>(capacity - KILN_PARITY_OVERHEAD, kMaxProtectedBytes)
                          : capacity;
  const std::span<const Bytes> critical = critical_units_;
  packer_.Restart();
  packer_.Add(critical.first(1), critical_capacity - (is_padded ? kTransportHeaderBytes : 0));
  packer_.Add(critical.subspan(1), critical_capacity);
  const uint32_t critical_count = packer_.packet_count();
  // Moonlight's clients take the first finer block for the end of the coarsest level.
  if (is_padded) packer_.CloseAll();
  packer_.Add(detail_units_, capacity);
  return critical_count;
}

Packetiser::Margins Packetiser::MarginsOf(uint32_t packet) const {
  const bool is_first = packet == 0;
  if (options_.framing == KILN_FRAMING_LENGTH_PREFIXED)
    return {.before = is_first ? 2 * kPrefixBytes : kPrefixBytes};
  if (options_.framing == KILN_FRAMING_PLAIN || packet + 1 == packer_.packet_count()) return {};
  const size_t used = packer_.SizeOf(packet) + (is_first ? kTransportHeaderBytes : 0);
  return {.after = PaddingAfter(used, packet_size_)};
}

void Packetiser::WritePackets() {
  const uint32_t count = packer_.packet_count();
  size_t total = 0;
  for (uint32_t packet = 0; packet < count; ++packet) {
    const auto [before, after] = MarginsOf(packet);
    total += before + packer_.SizeOf(packet) + after;
  }
  bytes_.resize(std::max(bytes_.size(), total));
  unit_starts_.resize(count);
  packets_.resize(count);

  uint8_t* next = bytes_.data();
  if (options_.framing == KILN_FRAMING_LENGTH_PREFIXED) StoreLittle(next, count);
  for (uint32_t packet = 0; packet < count; ++packet) {
    const auto [before, after] = MarginsOf(packet);
    const uint32_t size = packer_.SizeOf(packet);
    next += before;
    if (before != 0) StoreLittle(next - kPrefixBytes, size);
    WritePadding({next + size, after});
    unit_starts_[packet] = next;
    packets_[packet] = {next, size + after};
    next += size + after;
  }
  for (const Packer::Run& run : packer_.runs())
    std::memcpy(unit_starts_[run.packet] + run.offset, run.bytes.data(), run.bytes.size());
}

// The critical packets and then their parity go at even steps through the frame, so that a burst
// of losses takes few of them.
void Packetiser::AddParity(uint32_t critical_count) {
  unspread_.swap(packets_);
  const auto critical = std::span(unspread_).first(critical_count);
  const auto detail = std::span(unspread_).subspan(critical_count);
  const double wanted = std::ceil(options_.parity * static_cast<double>(unspread_.size()));
  const auto parity = parity_.Protect(critical, static_cast<size_t>(wanted));

  packets_.clear();
  kinds_.clear();
  const auto send = [&](const kiln_packet& packet, kiln_packet_kind kind) {
    packets_.push_back(packet);
    kinds_.push_back(kind);
  };
  const size_t steps = critical.size() + parity.size();
  for (size_t step = 0; step < steps; ++step) {
    if (step < critical.size()) {
      send(critical[step], KILN_PACKET_CRITICAL);
    } else {
      send(parity[step - critical.size()], KILN_PACKET_PARITY);
    }
    const Range between =
        Share(static_cast<int>(detail.size()), static_cast<int>(step), static_cast<int>(steps));
    for (const kiln_packet& packet : detail.subspan(between.begin, between.size()))
      send(packet, KILN_PACKET_DETAIL);
  }
}

}  // namespace kiln::pyrowave
