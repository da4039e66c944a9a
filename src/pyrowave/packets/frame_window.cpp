#include "pyrowave/packets/frame_window.hpp"

#include <utility>

#include "pyrowave/syntax/units.hpp"

namespace kiln::pyrowave {
namespace {

// Packets of neighbouring frames may overtake each other.
constexpr int kOpenFrames = 3;
constexpr int kMaxSequenceLead = 3;

}  // namespace

FrameWindow::FrameWindow(Layout layout, const Simd& simd, bool conceals)
    : layout_(std::move(layout)), omissions_(layout_), challenger_(simd, layout_) {
  slots_.reserve(kOpenFrames);
  for (int i = 0; i < kOpenFrames; ++i) slots_.push_back({PartialFrame(simd, layout_)});
  if (conceals) concealer_.emplace(simd, layout_);
}

void FrameWindow::Reset() {
  for (Slot& slot : slots_) {
    slot.time = kNever;
    slot.last_use = 0;
  }
  last_taken_ = kNever;
  omissions_.Forget();
  challenger_id_.reset();
  restarted_host_.Forget();
}

void FrameWindow::Push(Bytes packet, std::optional<uint32_t> frame_number) {
  const FrameId id{SequenceOf(packet), frame_number};
  Slot* slot = FindOrOpen(TimeOf(id), id.sequence);
  const bool belongs = slot != nullptr && !slot->frame.Contradicts(packet);
  const bool is_awaited = belongs && !slot->frame.is_whole() && slot->time > last_taken_;
  if (belongs) {
    const bool had_header = slot->frame.has_header();
    slot->frame.Add(packet);
    if (is_awaited) slot->last_use = ++use_count_;
    if (is_awaited && !had_header && slot->frame.has_header()) restarted_host_.Forget();
  }
  // A new frame may share packets with the old one of its number, so repeats are gathered too.
  if (!is_awaited || IsChallenger(id)) Challenge(packet, id, !belongs);
}

FrameWindow::Time FrameWindow::TimeOf(const FrameId& id) const {
  const Slot& newest = Newest();
  if (newest.time == kNever) return id.number.value_or(0);
  if (id.number)
    return newest.time + static_cast<int32_t>(*id.number - static_cast<uint32_t>(newest.time));
  const auto lead = static_cast<int>((id.sequence - newest.frame.sequence()) % kSequenceCount);
  return newest.time + (lead <= kMaxSequenceLead ? lead : lead - int{kSequenceCount});
}

// Null if the frame is too late to be shown.
FrameWindow::Slot* FrameWindow::FindOrOpen(Time time, uint32_t sequence) {
  if (const auto found = std::ranges::find(slots_, time, &Slot::time); found != slots_.end())
    return &*found;
  const Time oldest = std::ranges::min_element(slots_, {}, &Slot::time)->time;
  return time > std::max(last_taken_, oldest) ? &Open(time, sequence) : nullptr;
}

// The frame that has waited longest for a packet gives way. If the oldest did, a stray packet with
// a number far ahead would keep its slot for ever.
FrameWindow::Slot& FrameWindow::Open(Time time, uint32_t sequence) {
  const auto [stalest, freshest] = std::ranges::minmax_element(slots_, {}, &Slot::last_use);
  if (freshest->time != kNever) omissions_.Learn(freshest->frame);
  stalest->frame.Restart(sequence);
  stalest->time = time;
  stalest->taken = KILN_NOT_READY;
  stalest->last_use = ++use_count_;
  challenger_id_.reset();
  return *stalest;
}

bool FrameWindow::IsChallenger(const FrameId& id) const {
  return challenger_id_ && challenger_id_->sequence == id.sequence &&
         challenger_id_->number == id.number;
}

void FrameWindow::Challenge(Bytes packet, const FrameId& id, bool is_news) {
  if (!IsChallenger(id) || challenger_.Contradicts(packet)) {
    challenger_.Restart(id.sequence);
    challenger_id_ = id;
    challenger_is_news_ = false;
  }
  const bool was_counted = challenger_is_news_ && challenger_.has_header();
  challenger_.Add(packet);
  challenger_is_news_ = challenger_is_news_ || is_news;
  if (!challenger_is_news_ || !challenger_.has_header()) return;

  const bool has_restarted = !was_counted && restarted_host_.IsConfirmedBy(id);
  if (!has_restarted && (id.number || !challenger_.is_whole())) return;
  // Without the transport's numbers ours go on growing, by a whole round of sequence numbers.
  const Time time = id.number ? Time{*id.number} : Newest().time + kSequenceCount;
  Reset();
  std::swap(Open(time, id.sequence).frame, challenger_);
}

kiln_reception FrameWindow::Nothing() const {
  return {.width = static_cast<uint32_t>(layout_.width()),
          .height = static_cast<uint32_t>(layout_.height()),
          .chroma = layout_.chroma()};
}

kiln_reception FrameWindow::Describe(const Slot& slot, double min_share) const {
  kiln_reception reception = Nothing();
  if (slot.time == kNever) return reception;
  const PartialFrame& frame = slot.frame;
  reception.frame_number = static_cast<uint32_t>(slot.time);
  reception.has_critical_packets = omissions_.HasCriticalUnits(frame) ? 1 : 0;
  reception.blocks_received = frame.blocks_received();
  reception.blocks_sent = frame.blocks_sent();
  reception.packets_recovered = frame.packets_recovered();
  if (frame.is_whole()) {
    reception.readiness = KILN_READY_WHOLE;
  } else if (reception.has_critical_packets != 0 &&
             frame.blocks_received() >= min_share * frame.blocks_sent()) {
    reception.readiness = KILN_READY_IN_PART;
  }
  return reception;
}

kiln_reception FrameWindow::Report(double min_share) const { return Describe(Newest(), min_share); }

kiln_reception FrameWindow::Take(double min_share) {
  Slot* best = nullptr;
  for (Slot& slot : slots_) {
    const bool is_due =
        slot.time >= last_taken_ && Describe(slot, min_share).readiness > slot.taken;
    if (is_due && (best == nullptr || slot.time > best->time)) best = &slot;
  }
  if (best == nullptr) return Nothing();

  kiln_reception taken = Describe(*best, min_share);
  const std::span lent_blocks = BlocksToLend(*best);
  const Bytes frame = best->frame.AsFrame(lent_blocks);
  best->taken = taken.readiness;
  last_taken_ = best->time;
  taken.blocks_concealed = static_cast<uint32_t>(lent_blocks.size());
  taken.data = frame.data();
  taken.size = frame.size();
  return taken;
}

// The frame before lends them, whether or not it was shown.
std::span<const Bytes> FrameWindow::BlocksToLend(const Slot& slot) {
  const auto time_if_earlier = [&](const Slot& other) {
    return other.time < slot.time ? other.time : kNever;
  };
  const Slot& before = *std::ranges::max_element(slots_, {}, time_if_earlier);
  if (!concealer_ || time_if_earlier(before) == kNever) return {};
  return concealer_->ChooseBlocks(slot.frame, before.frame);
}

}  // namespace kiln::pyrowave
