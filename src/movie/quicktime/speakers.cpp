#include "movie/quicktime/speakers.hpp"

#include <algorithm>
#include <bit>
#include <functional>

namespace kiln::movie {
namespace {

// The atom has a layout's tag, or one of these two.
constexpr uint32_t kByLabels = 0;
constexpr uint32_t kByMask = 1 << 16;
constexpr size_t kLabelBytes = 20;
// Up to this one, the speakers are Core Audio's labels, and the bits of its mask.
constexpr uint8_t kLastInMask = KILN_SPEAKER_TOP_BACK_RIGHT;
constexpr uint32_t kUnknownLabel = UINT32_MAX;
constexpr uint32_t kRearLeftLabel = 33;

// Core Audio's abbreviations.
enum : uint8_t {
  L = KILN_SPEAKER_LEFT,
  R = KILN_SPEAKER_RIGHT,
  C = KILN_SPEAKER_CENTER,
  LFE = KILN_SPEAKER_LFE,
  Rls = KILN_SPEAKER_BACK_LEFT,
  Rrs = KILN_SPEAKER_BACK_RIGHT,
  Lc = KILN_SPEAKER_LEFT_OF_CENTER,
  Rc = KILN_SPEAKER_RIGHT_OF_CENTER,
  Cs = KILN_SPEAKER_BACK_CENTER,
  Ls = KILN_SPEAKER_SIDE_LEFT,
  Rs = KILN_SPEAKER_SIDE_RIGHT,
  Lt = KILN_SPEAKER_TOTAL_LEFT,
  Rt = KILN_SPEAKER_TOTAL_RIGHT
};

struct Layout {
  uint16_t tag;
  uint8_t speakers[8];

  [[nodiscard]] Bytes channels() const {
    return {std::begin(speakers), std::ranges::find(speakers, 0)};
  }
};

// Every reader knows the first few, so those are written by their tags.
constexpr size_t kWellKnownLayouts = 5;
// clang-format off
constexpr Layout kLayouts[] = {
  {100, {C}}, {101, {L, R}}, {103, {Lt, Rt}}, {108, {L, R, Rls, Rrs}}, {121, {L, R, C, LFE, Ls, Rs}},
  {102, {L, R}}, {105, {L, R}}, {106, {L, R}}, {109, {L, R, Rls, Rrs, C}},
  {110, {L, R, Rls, Rrs, C, Cs}}, {111, {L, R, Rls, Rrs, C, Cs, Ls, Rs}},
  {113, {L, R, C}}, {114, {C, L, R}}, {115, {L, R, C, Cs}}, {116, {C, L, R, Cs}},
  {117, {L, R, C, Ls, Rs}}, {118, {L, R, Ls, Rs, C}}, {119, {L, C, R, Ls, Rs}}, {120, {C, L, R, Ls, Rs}},
  {122, {L, R, Ls, Rs, C, LFE}}, {123, {L, C, R, Ls, Rs, LFE}}, {124, {C, L, R, Ls, Rs, LFE}},
  {125, {L, R, C, LFE, Ls, Rs, Cs}}, {126, {L, R, C, LFE, Ls, Rs, Lc, Rc}},
  {127, {C, Lc, Rc, L, R, Ls, Rs, LFE}}, {128, {L, R, C, LFE, Ls, Rs, Rls, Rrs}},
  {129, {L, R, Ls, Rs, C, LFE, Lc, Rc}}, {130, {L, R, C, LFE, Ls, Rs, Lt, Rt}},
  {131, {L, R, Cs}}, {132, {L, R, Ls, Rs}}, {133, {L, R, LFE}}, {134, {L, R, LFE, Cs}},
  {135, {L, R, LFE, Ls, Rs}}, {136, {L, R, C, LFE}}, {137, {L, R, C, LFE, Cs}},
  {138, {L, R, Ls, Rs, LFE}}, {139, {L, R, Ls, Rs, C, Cs}}, {140, {L, R, Ls, Rs, C, Rls, Rrs}},
  {141, {C, L, R, Ls, Rs, Cs}}, {142, {C, L, R, Ls, Rs, Cs, LFE}}, {143, {C, L, R, Ls, Rs, Rls, Rrs}},
  {144, {C, L, R, Ls, Rs, Rls, Rrs, Cs}}, {148, {L, R, Ls, Rs, C, Lc, Rc}}, {149, {C, LFE}},
  {150, {L, C, R}}, {151, {L, C, R, Cs}}, {152, {L, C, R, LFE}}, {153, {L, R, Cs, LFE}},
  {154, {L, C, R, Cs, LFE}}, {155, {L, C, R, Ls, Rs, Cs}}, {156, {L, C, R, Ls, Rs, Rls, Rrs}},
  {157, {L, C, R, Ls, Rs, LFE, Cs}}, {160, {L, C, R, Ls, Rs, LFE, Rls, Rrs}},
  {161, {L, C, R, Ls, Rs, LFE, Lc, Rc}}, {183, {C, L, R, Ls, Rs, Rls, Rrs, LFE}},
  {185, {L, R, Rls, Rrs}}, {186, {L, R, C, Rls, Rrs}}, {187, {L, R, C, LFE, Rls, Rrs}},
  {188, {L, R, C, LFE, Cs, Ls, Rs}}, {189, {L, R, C, LFE, Rls, Rrs, Ls, Rs}}};
// clang-format on

struct Label {
  uint32_t label;
  uint8_t speaker;
};

constexpr Label kLaterLabels[] = {{kRearLeftLabel, Rls},
                                  {34, Rrs},
                                  {35, KILN_SPEAKER_WIDE_LEFT},
                                  {36, KILN_SPEAKER_WIDE_RIGHT},
                                  {37, KILN_SPEAKER_LFE2},
                                  {38, Lt},
                                  {39, Rt},
                                  {42, C},
                                  {301, L},
                                  {302, R}};

// Labels 5 and 6 are "the surrounds", which are at the sides when there are rear speakers too.
uint8_t SpeakerOf(uint32_t label, bool has_rears) {
  if (has_rears && (label == Rls || label == Rrs)) return label == Rls ? Ls : Rs;
  if (label <= kLastInMask) return static_cast<uint8_t>(label);
  const Label* found = std::ranges::find(kLaterLabels, label, &Label::label);
  return found != std::end(kLaterLabels) ? found->speaker : 0;
}

uint32_t LabelOf(uint8_t speaker) {
  if (speaker == KILN_SPEAKER_UNKNOWN) return kUnknownLabel;
  return speaker <= kLastInMask ? speaker
                                : std::ranges::find(kLaterLabels, speaker, &Label::speaker)->label;
}

std::vector<uint8_t> ReadLabels(Fields& fields, uint32_t count) {
  std::vector<uint32_t> labels(count);
  for (uint32_t& label : labels) {
    label = fields.U32();
    fields.Skip(kLabelBytes - 4);
  }
  const bool has_rears = std::ranges::count(labels, kRearLeftLabel) != 0;
  std::vector<uint8_t> speakers(count);
  std::ranges::transform(labels, speakers.begin(),
                         [&](uint32_t label) { return SpeakerOf(label, has_rears); });
  return speakers;
}

}  // namespace

void ReadSpeakers(const Atom& chan, kiln_sound_track& track) {
  if (track.channels > std::size(track.speakers)) return;
  Fields fields = chan.Load(16 + kLabelBytes * track.channels);
  const uint32_t tag = fields.Skip(kVersionBytes).U32();
  const uint32_t mask = fields.U32() & ((1U << kLastInMask) - 1);
  std::vector<uint8_t> speakers;
  if (tag == kByLabels) {
    speakers = ReadLabels(fields, std::min(fields.U32(), track.channels));
  } else if (tag == kByMask) {
    for (uint32_t left = mask; left != 0; left &= left - 1)
      speakers.push_back(static_cast<uint8_t>(std::countr_zero(left) + 1));
  } else if (const Layout* layout = std::ranges::find(kLayouts, tag >> 16, &Layout::tag);
             layout != std::end(kLayouts)) {
    speakers.assign(layout->channels().begin(), layout->channels().end());
  }
  if (speakers.size() == track.channels) std::ranges::copy(speakers, track.speakers);
}

void WriteSpeakers(const kiln_sound_track& track, AtomWriter& out) {
  if (track.channels > std::size(track.speakers)) return;
  const Bytes speakers(track.speakers, track.channels);
  if (std::ranges::none_of(speakers, std::identity())) return;
  const auto well_known = std::span(kLayouts).first(kWellKnownLayouts);
  const auto layout = std::ranges::find_if(well_known, [&](const Layout& known) {
    return std::ranges::equal(known.channels(), speakers);
  });
  // Editors take a lone channel's speaker from its label.
  const bool fits_mask =
      speakers.size() > 1 && speakers.front() != 0 && speakers.back() <= kLastInMask &&
      std::ranges::adjacent_find(speakers, std::greater_equal()) == speakers.end();
  out.Add("chan", [&] {
    if (layout != well_known.end()) {
      out.U32(0, uint32_t{layout->tag} << 16 | track.channels, 0, 0);
    } else if (fits_mask) {
      uint32_t mask = 0;
      for (const uint8_t speaker : speakers) mask |= 1U << (speaker - 1);
      out.U32(0, kByMask, mask, 0);
    } else {
      out.U32(0, kByLabels, 0, track.channels);
      for (const uint8_t speaker : speakers) out.U32(LabelOf(speaker), 0, 0, 0, 0);
    }
  });
}

}  // namespace kiln::movie
