#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <random>
#include <string>

#include "framekiln/pyrowave.hpp"
#include "input/coded_reader.hpp"

namespace kiln::cli {

inline constexpr double kUsualParity = 0.02;

struct LinkOptions {
  double loss = 0;     // The share of packets that are lost.
  uint32_t burst = 1;  // How many are lost in a row.
  double parity = 0;   // As a share of the other packets.
  size_t packet_size = 1200;
  uint64_t seed = 1;
  double min_share = 0.9;
  bool conceal = false;
};

// Sends PyroWave frames through a simulated network.
class LossyLink {
 public:
  LossyLink(const Context& context, const kiln_stream_info& stream, const LinkOptions& options);

  // What the receiver can show, which lives until the next call.
  std::optional<CodedFrame> Send(CodedFrame frame);
  [[nodiscard]] std::string Summary() const;

 private:
  bool LosesNextPacket();

  LinkOptions options_;
  Packetiser packetiser_;
  Assembler assembler_;
  std::mt19937_64 random_;
  uint32_t left_in_burst_ = 0;
  uint32_t frames_ = 0;
  std::array<int64_t, 3> frames_by_readiness_{};
  int64_t packets_ = 0;
  int64_t lost_packets_ = 0;
};

}  // namespace kiln::cli
