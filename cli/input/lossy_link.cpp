#include "input/lossy_link.hpp"

#include <fmt/format.h>

namespace kiln::cli {

LossyLink::LossyLink(const Context& context, const kiln_stream_info& stream,
                     const LinkOptions& options)
    : options_(options),
      packetiser_(context, stream, options.packet_size),
      assembler_(context, stream, {.conceal = options.conceal ? 1U : 0U}),
      random_(options.seed) {
  packetiser_.Configure({.parity = options.parity});
}

bool LossyLink::LosesNextPacket() {
  if (left_in_burst_ == 0) {
    // Each draw loses a burst or passes one packet, and this chance makes the share come right.
    const double chance = options_.loss / (options_.burst - options_.loss * (options_.burst - 1));
    // The standard's distributions differ between libraries, and a seed should not.
    if (static_cast<double>(random_() >> 11) * 0x1p-53 >= chance) return false;
    left_in_burst_ = options_.burst;
  }
  --left_in_burst_;
  return true;
}

std::optional<CodedFrame> LossyLink::Send(CodedFrame frame) {
  const uint32_t number = frames_++;
  const kiln_packets sent = packetiser_.Split(frame);
  for (const kiln_packet& packet : std::span(sent.packets, sent.count)) {
    const bool is_lost = LosesNextPacket();
    if (!is_lost) assembler_.Push({packet.data, packet.size}, number);
    lost_packets_ += is_lost ? 1 : 0;
    ++packets_;
  }
  const kiln_reception received = assembler_.Take(options_.min_share);
  ++frames_by_readiness_[received.readiness];
  if (received.readiness == KILN_NOT_READY) return std::nullopt;
  return CodedFrame(received.data, received.size);
}

std::string LossyLink::Summary() const {
  return fmt::format("{} whole, {} partial, {} skipped; {} of {} packets lost",
                     frames_by_readiness_[KILN_READY_WHOLE],
                     frames_by_readiness_[KILN_READY_IN_PART], frames_by_readiness_[KILN_NOT_READY],
                     lost_packets_, packets_);
}

}  // namespace kiln::cli
