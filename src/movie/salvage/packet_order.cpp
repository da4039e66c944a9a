#include "movie/salvage/packet_order.hpp"

#include <algorithm>
#include <numeric>

namespace kiln::movie {
namespace {

// Times that differ by less are the same but for rounding, and then the earlier track goes first.
constexpr double kSameTime = 1e-9;

}  // namespace

std::optional<PacketOrder> PacketOrder::Find(std::span<const StoredTrack> tracks,
                                             std::span<const GapPattern> patterns) {
  std::vector<int64_t> samples(tracks.size());
  for (const GapPattern& pattern : patterns) {
    for (const SoundChunk& chunk : pattern.chunks)
      samples[chunk.track] = std::gcd(samples[chunk.track], chunk.samples);
  }
  if (std::ranges::min(samples) < kLeastPacketSamples) return std::nullopt;
  PacketOrder order;
  for (size_t i = 0; i < tracks.size(); ++i) {
    order.packets_.push_back({samples[i],
                              static_cast<uint64_t>(samples[i]) * tracks[i].sample_bytes,
                              static_cast<double>(samples[i]) / tracks[i].sample_rate});
  }
  const bool holds = std::ranges::all_of(patterns, [&](const GapPattern& pattern) {
    return order.Fill(pattern.gap.size, pattern.leads) == pattern.chunks;
  });
  return holds ? std::optional(std::move(order)) : std::nullopt;
}

std::vector<SoundChunk> PacketOrder::Fill(uint64_t size, std::vector<double> leads) const {
  std::vector<SoundChunk> chunks;
  for (uint64_t offset = 0; offset < size;) {
    uint32_t track = 0;
    for (uint32_t other = 1; other < leads.size(); ++other) {
      if (leads[other] < leads[track] - kSameTime) track = other;
    }
    if (chunks.empty() || chunks.back().track != track) chunks.push_back({track, offset, 0});
    chunks.back().samples += packets_[track].samples;
    offset += packets_[track].bytes;
    leads[track] += packets_[track].seconds;
  }
  return chunks;
}

}  // namespace kiln::movie
