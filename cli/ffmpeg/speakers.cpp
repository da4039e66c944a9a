#include "ffmpeg/speakers.hpp"

#include <array>
#include <functional>

namespace kiln::cli {
namespace {

constexpr AVChannel kLaterChannels[] = {AV_CHAN_STEREO_LEFT, AV_CHAN_STEREO_RIGHT,
                                        AV_CHAN_WIDE_LEFT, AV_CHAN_WIDE_RIGHT,
                                        AV_CHAN_LOW_FREQUENCY_2};

// The first 18 have WAVE's order in both.
AVChannel ChannelOf(uint8_t speaker) {
  if (speaker < KILN_SPEAKER_TOTAL_LEFT) return static_cast<AVChannel>(speaker - 1);
  return kLaterChannels[speaker - KILN_SPEAKER_TOTAL_LEFT];
}

bool IsInUsualOrder(const Speakers& speakers) {
  return !speakers.empty() && speakers.front() != KILN_SPEAKER_UNKNOWN &&
         std::ranges::adjacent_find(speakers, std::greater_equal()) == speakers.end();
}

}  // namespace

Speakers SpeakersOf(const AVChannelLayout& layout) {
  Speakers speakers(std::max(layout.nb_channels, 0));
  for (uint8_t speaker = KILN_SPEAKER_LEFT; speaker <= KILN_SPEAKER_LFE2; ++speaker) {
    const int index = av_channel_layout_index_from_channel(&layout, ChannelOf(speaker));
    if (index >= 0 && index < layout.nb_channels) speakers[index] = speaker;
  }
  return speakers;
}

Speakers InUsualOrder(const Speakers& speakers) {
  Speakers sorted = speakers;
  std::ranges::sort(sorted);
  return IsInUsualOrder(sorted) ? sorted : speakers;
}

AVChannelLayout LayoutOf(const Speakers& speakers) {
  AVChannelLayout layout{.order = AV_CHANNEL_ORDER_UNSPEC,
                         .nb_channels = static_cast<int>(speakers.size())};
  if (!IsInUsualOrder(speakers)) return layout;
  layout.order = AV_CHANNEL_ORDER_NATIVE;
  for (const uint8_t speaker : speakers) layout.u.mask |= uint64_t{1} << ChannelOf(speaker);
  return layout;
}

std::string NameOf(const Speakers& speakers) {
  const AVChannelLayout layout = LayoutOf(InUsualOrder(speakers));
  std::array<char, 512> name{};
  av_channel_layout_describe(&layout, name.data(), name.size());
  return name.data();
}

bool IsObvious(const Speakers& speakers) {
  return std::ranges::none_of(speakers, std::identity()) ||
         speakers == Speakers{KILN_SPEAKER_CENTER} ||
         speakers == Speakers{KILN_SPEAKER_LEFT, KILN_SPEAKER_RIGHT};
}

}  // namespace kiln::cli
