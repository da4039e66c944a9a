#include "ffmpeg/sound_converter.hpp"

#include <cstring>
#include <functional>
#include <utility>

extern "C" {
#include <libswresample/swresample.h>
}

#include "framekiln/movie.hpp"

namespace kiln::cli {
namespace {

constexpr int kSilent = -1;

// For each of a track's channels, the one of the source that it takes.
std::vector<int> ChannelMap(const Speakers& track, const Speakers& source) {
  const auto has_unknown = [](const Speakers& speakers) {
    return !std::ranges::all_of(speakers, std::identity());
  };
  const bool goes_by_place = track == source || has_unknown(track) || has_unknown(source);
  if (source.size() == 1 && track == Speakers{KILN_SPEAKER_LEFT, KILN_SPEAKER_RIGHT}) return {0, 0};
  std::vector<int> map;
  for (const uint8_t speaker : track) {
    const ptrdiff_t channel =
        goes_by_place ? std::ssize(map) : std::ranges::find(source, speaker) - source.begin();
    map.push_back(channel < std::ssize(source) ? static_cast<int>(channel) : kSilent);
  }
  return map;
}

// Of 32-bit values, 24-bit PCM keeps the upper three bytes.
template <size_t kFromBytes, size_t kToBytes>
void Gather(const uint8_t* from, size_t channels, const std::vector<int>& map,
            std::span<uint8_t> to) {
  for (uint8_t* next = to.data(); next != to.data() + to.size(); from += channels * kFromBytes) {
    for (const int channel : map) {
      if (channel != kSilent)
        std::memcpy(next, from + (channel + 1) * kFromBytes - kToBytes, kToBytes);
      next += kToBytes;
    }
  }
}

}  // namespace

AVCodecID PcmCodecOf(kiln_sound_format format) {
  constexpr AVCodecID kCodecs[] = {AV_CODEC_ID_PCM_S16LE, AV_CODEC_ID_PCM_S24LE,
                                   AV_CODEC_ID_PCM_S32LE, AV_CODEC_ID_PCM_F32LE};
  return kCodecs[format];
}

int64_t SampleBytesOf(const SoundInfo& info) {
  return static_cast<int64_t>(
      SampleBytes({.format = info.format, .channels = static_cast<uint32_t>(info.channels())}));
}

bool FitsInto(const SoundInfo& track, int sample_rate, const Speakers& speakers) {
  const std::vector<int> map = ChannelMap(track.speakers, speakers);
  for (int channel = 0; channel < std::ssize(speakers); ++channel) {
    if (std::ranges::count(map, channel) == 0) return false;
  }
  return sample_rate <= track.sample_rate;
}

void SoundConverter::Free::operator()(SwrContext* converter) const { swr_free(&converter); }

std::vector<uint8_t> SoundConverter::Convert(const AVFrame& frame, const Speakers& speakers,
                                             const SoundInfo& track, std::string_view path) {
  const auto check = [&](int result) { return CheckAv(result, path, "convert its sound"); };
  AVSampleFormat format = track.format == KILN_SOUND_S16 ? AV_SAMPLE_FMT_S16 : AV_SAMPLE_FMT_S32;
  if (track.format == KILN_SOUND_F32) format = AV_SAMPLE_FMT_FLT;
  const uint8_t* samples = frame.data[0];
  int count = frame.nb_samples;
  std::vector<uint8_t> converted;
  if (frame.format != format || frame.sample_rate != track.sample_rate) {
    const std::array job{frame.format, frame.sample_rate, frame.ch_layout.nb_channels,
                         track.sample_rate};
    if (std::exchange(made_for_, job) != job) {
      // Without speakers it leaves the channels alone.
      AVChannelLayout layout{.order = AV_CHANNEL_ORDER_UNSPEC,
                             .nb_channels = frame.ch_layout.nb_channels};
      SwrContext* made = nullptr;
      check(swr_alloc_set_opts2(&made, &layout, format, track.sample_rate, &layout,
                                static_cast<AVSampleFormat>(frame.format), frame.sample_rate, 0,
                                nullptr));
      converter_.reset(made);
      check(swr_init(made));
    }
    const int room = check(swr_get_out_samples(converter_.get(), frame.nb_samples));
    converted.resize(speakers.size() * av_get_bytes_per_sample(format) * room);
    uint8_t* to = converted.data();
    count = check(swr_convert(converter_.get(), &to, room,
                              const_cast<const uint8_t**>(frame.extended_data), frame.nb_samples));
    samples = to;
  }
  std::vector<uint8_t> bytes(SampleBytesOf(track) * count);
  auto* gather = track.format == KILN_SOUND_S16 ? Gather<2, 2> : Gather<4, 4>;
  if (track.format == KILN_SOUND_S24) gather = Gather<4, 3>;
  gather(samples, speakers.size(), ChannelMap(track.speakers, speakers), bytes);
  return bytes;
}

}  // namespace kiln::cli
