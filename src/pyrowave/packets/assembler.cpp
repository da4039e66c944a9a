#include "pyrowave/packets/assembler.hpp"

#include <utility>

#include "pyrowave/packets/framing.hpp"
#include "pyrowave/packets/packet_check.hpp"
#include "pyrowave/syntax/units.hpp"

namespace kiln::pyrowave {
namespace {

void CheckShare(double min_share) {
  RequireArgument(min_share >= 0 && min_share <= 1,
                  "the share of a frame's blocks must be from 0 to 1");
}

std::optional<FrameHeader> HeaderIn(Bytes packet) {
  std::optional<FrameHeader> header;
  ForEachUnit(packet, [&](size_t /*offset*/, Bytes unit) {
    if (IsFrameHeader(unit)) header = FrameHeader::Read(unit.data());
  });
  return header;
}

}  // namespace

Assembler::Assembler(const kiln_stream_info& stream, const Simd& simd, bool conceals,
                     StreamCheck check_new_stream)
    : simd_(simd),
      conceals_(conceals),
      check_new_stream_(std::move(check_new_stream)),
      window_(std::make_unique<FrameWindow>(Layout(stream.width, stream.height, stream.chroma),
                                            simd, conceals)) {
  unframed_.reserve(window_->layout().ample_frame_bytes());
}

void Assembler::Reset() {
  window_->Reset();
  resized_host_.Forget();
}

void Assembler::Push(Bytes packet, std::optional<uint32_t> frame_number) {
  const Bytes units = StripFraming(packet, unframed_);
  const bool is_only_framing = units.empty() && !packet.empty();
  if (is_only_framing) return;
  const std::optional header = check_new_stream_ ? HeaderIn(units) : std::nullopt;
  if (header && !HasShape(*header, window_->layout())) {
    PushOfOtherSize(units, *header, frame_number);
    return;
  }
  CheckPacket(units, window_->layout());
  window_->Push(units, frame_number);
  if (header) resized_host_.Forget();
}

// No memory is set aside for the new size until a second frame confirms it.
void Assembler::PushOfOtherSize(Bytes packet, const FrameHeader& header,
                                std::optional<uint32_t> frame_number) {
  check_new_stream_(header.ToStreamInfo());
  const Layout layout(header.width, header.height, header.chroma);
  CheckPacket(packet, layout);

  const bool is_as_last_time = other_layout_ && HasShape(header, *other_layout_);
  Newcomer host = is_as_last_time ? resized_host_ : Newcomer();
  if (host.IsConfirmedBy({header.sequence, frame_number})) {
    auto window = std::make_unique<FrameWindow>(layout, simd_, conceals_);
    window->Push(packet, frame_number);
    window_ = std::move(window);
    host.Forget();
  } else {
    other_layout_ = layout;
  }
  resized_host_ = host;
}

kiln_reception Assembler::Report(double min_share) const {
  CheckShare(min_share);
  return window_->Report(min_share);
}

kiln_reception Assembler::Take(double min_share) {
  CheckShare(min_share);
  return window_->Take(min_share);
}

}  // namespace kiln::pyrowave
