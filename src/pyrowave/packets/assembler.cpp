#include "pyrowave/packets/assembler.hpp"

#include <algorithm>
#include <utility>

#include "pyrowave/syntax/units.hpp"

namespace kiln::pyrowave {
namespace {

// Packets of neighbouring frames may overtake each other.
constexpr int kOpenFrames = 3;
constexpr int kMaxSequenceLead = 3;

void CheckShare(double min_share) {
  RequireArgument(min_share >= 0 && min_share <= 1,
                  "the share of a frame's blocks must be from 0 to 1");
}

}  // namespace

Assembler::Assembler(const kiln_stream_info& stream, const Simd& simd, bool conceals)
    : layout_(stream.width, stream.height, stream.chroma), challenger_(layout_) {
  slots_.reserve(kOpenFrames);
  for (int i = 0; i < kOpenFrames; ++i) slots_.push_back({PartialFrame(layout_)});
  if (conceals) concealer_.emplace(simd, layout_);
}

// Returns the packet's sequence number.
uint32_t Assembler::Validate(Bytes packet) const {
  if (packet.empty()) Fail(KILN_ERROR_CORRUPT, "the packet is empty");
  ForEachUnit(packet, [&](size_t offset, Bytes unit) {
    if (SequenceOf(unit) != SequenceOf(packet))
      Fail(KILN_ERROR_CORRUPT, "the packet holds parts of two frames");
    if (IsFrameHeader(unit)) {
      const FrameHeader header = FrameHeader::Read(unit.data());
      CheckShape(header, layout_);
      if (std::cmp_greater(header.block_count, layout_.block_count())) {
        Fail(KILN_ERROR_CORRUPT, "the header counts ", header.block_count,
             " blocks, more than a frame has");
      }
    } else if (const uint32_t index = BlockHeader::Read(unit.data()).index;
               std::cmp_less(index, layout_.block_count()) &&
               SignOffsetOf(packet.subspan(offset)) > unit.size()) {
      Fail(KILN_ERROR_CORRUPT, "block ", index, " ends before its bit planes do");
    }
  });
  return SequenceOf(packet);
}

void Assembler::Push(Bytes packet, std::optional<uint32_t> frame_number) {
  const uint32_t sequence = Validate(packet);
  if (frame_number) {
    PushNumbered(packet, sequence, *frame_number);
  } else {
    PushBySequence(packet, sequence);
  }
}

Assembler::Slot* Assembler::Find(Time time) {
  const auto found = std::ranges::find(slots_, time, &Slot::time);
  return found != slots_.end() ? &*found : nullptr;
}

// In place of the oldest frame. Null if it is too late to be shown.
Assembler::Slot* Assembler::Open(Time time, uint32_t sequence) {
  Slot& oldest = *std::ranges::min_element(slots_, {}, &Slot::time);
  if (time <= std::max(last_taken_, oldest.time)) return nullptr;
  oldest.frame.Restart(sequence);
  oldest.time = time;
  oldest.taken = KILN_NOT_READY;
  is_challenged_ = false;
  return &oldest;
}

void Assembler::PushNumbered(Bytes packet, uint32_t sequence, uint32_t frame_number) {
  const Time newest = Newest().time;
  const Time time =
      newest == kNever
          ? frame_number
          : newest + static_cast<int32_t>(frame_number - static_cast<uint32_t>(newest));
  Slot* slot = Find(time);
  if (slot == nullptr) slot = Open(time, sequence);
  if (slot == nullptr) return;
  if (slot->frame.sequence() != sequence) {
    Fail(KILN_ERROR_CORRUPT, "the packet has sequence number ", sequence,
         ", but the rest of frame ", frame_number, " has ", slot->frame.sequence());
  }
  slot->frame.Add(packet);
}

void Assembler::PushBySequence(Bytes packet, uint32_t sequence) {
  const Slot& newest = Newest();
  const auto lead = static_cast<int>((sequence - newest.frame.sequence()) % kSequenceCount);
  const Time time =
      newest.time == kNever
          ? 0
          : newest.time + (lead <= kMaxSequenceLead ? lead : lead - int{kSequenceCount});
  Slot* slot = Find(time);
  if (slot == nullptr) slot = Open(time, sequence);

  const bool belongs =
      slot != nullptr && slot->frame.sequence() == sequence && !slot->frame.Contradicts(packet);
  const bool is_awaited = belongs && !slot->frame.is_whole() && time > last_taken_;
  if (belongs) slot->frame.Add(packet);
  if (!is_awaited || (is_challenged_ && challenger_.sequence() == sequence))
    Challenge(packet, sequence, !belongs);
}

void Assembler::Challenge(Bytes packet, uint32_t sequence, bool is_news) {
  if (!is_challenged_ || challenger_.sequence() != sequence || challenger_.Contradicts(packet)) {
    challenger_.Restart(sequence);
    is_challenged_ = true;
    challenger_is_news_ = false;
  }
  challenger_.Add(packet);
  challenger_is_news_ = challenger_is_news_ || is_news;
  if (!challenger_is_news_ || !challenger_.is_whole()) return;
  // A whole round of sequence numbers puts the other frames out of reach.
  std::swap(Open(Newest().time + kSequenceCount, sequence)->frame, challenger_);
}

kiln_reception Assembler::Slot::Reception(double min_share) const {
  kiln_reception reception = frame.Reception(min_share);
  reception.frame_number = static_cast<uint32_t>(time);
  return reception;
}

kiln_reception Assembler::Report(double min_share) const {
  CheckShare(min_share);
  return Newest().time != kNever ? Newest().Reception(min_share) : kiln_reception{};
}

kiln_reception Assembler::Take(double min_share) {
  CheckShare(min_share);
  Slot* best = nullptr;
  for (Slot& slot : slots_) {
    const bool is_due = slot.time != kNever && slot.time >= last_taken_ &&
                        slot.Reception(min_share).readiness > slot.taken;
    if (is_due && (best == nullptr || slot.time > best->time)) best = &slot;
  }
  if (best == nullptr) return {};

  kiln_reception taken = best->Reception(min_share);
  const Bytes arrived = best->frame.AsFrame();
  const Concealer::Result shown = concealer_ ? concealer_->Show(arrived, best->frame.is_whole())
                                             : Concealer::Result{arrived, 0};
  best->taken = taken.readiness;
  last_taken_ = best->time;
  taken.blocks_concealed = shown.lent_blocks;
  taken.data = shown.frame.data();
  taken.size = shown.frame.size();
  return taken;
}

}  // namespace kiln::pyrowave
