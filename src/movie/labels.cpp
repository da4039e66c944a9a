#include "movie/labels.hpp"

#include "base/error.hpp"
#include "movie/timecode.hpp"

namespace kiln::movie {
namespace {

template <class Item>
std::vector<Item> CopyOf(const Item* items, size_t count, const char* name) {
  RequireArgument(items != nullptr || count == 0, name, " is null");
  return {items, items + count};
}

void CheckSound(const kiln_sound_track& track) {
  RequireArgument(track.format >= KILN_SOUND_S16 && track.format <= KILN_SOUND_F32,
                  "only PCM sound can be recorded");
  RequireArgument(track.channels >= 1 && track.channels <= kMaxChannels, "sound has 1 to ",
                  kMaxChannels, " channels, not ", track.channels);
  RequireArgument(track.sample_rate >= 1 && track.sample_rate <= kMaxSampleRate,
                  "sound cannot have ", track.sample_rate, " samples a second");
  RequireArgument(std::ranges::max(track.speakers) <= KILN_SPEAKER_LFE2, "unknown speaker");
}

void CheckTimecodes(const std::vector<kiln_timecode>& timecodes, const kiln_stream_info& stream) {
  for (size_t i = 0; i < timecodes.size(); ++i) {
    const Counting counting = TimecodeRun::Of(timecodes[i], stream).counting;
    RequireArgument(i == 0 || (timecodes[i].start > timecodes[i - 1].start &&
                               counting == TimecodeRun::Of(timecodes[0], stream).counting),
                    "a movie's timecodes must start in order, and count alike");
  }
}

// A hundred ticks a frame, as editors like, unless the rate is a fraction with more.
uint32_t UsualTicks(const kiln_stream_info& stream) {
  const Rate rate = Rate::Of(stream);
  return rate.numerator < 1000 ? 100 * rate.numerator : rate.numerator;
}

}  // namespace

Labels::Labels(const kiln_movie_info& callers, const kiln_stream_info& its_stream)
    : info(callers), stream(its_stream) {
  if (info.icc_profile_size > kMaxLabelBytes || info.sound_count >= kMaxTracks)
    Fail(KILN_ERROR_OVER_LIMIT, "the ICC profile is too large, or there are too many tracks");
  RequireArgument(info.alpha_mode >= KILN_ALPHA_STRAIGHT &&
                      info.alpha_mode <= KILN_ALPHA_PREMULTIPLIED_WITH_WHITE,
                  "unknown alpha mode ", int{info.alpha_mode});
  RequireArgument(info.gamma >= 0 && info.gamma < 100, "gamma is 0 to 100");
  RequireArgument(stream.rate_numerator == 0 || stream.rate_denominator != 0,
                  "the frame rate has a denominator of 0");
  if (info.ticks_per_second == 0) info.ticks_per_second = UsualTicks(stream);

  icc_profile = CopyOf(info.icc_profile, info.icc_profile_size, "icc_profile");
  timecodes = CopyOf(info.timecodes, info.timecode_count, "timecodes");
  CheckTimecodes(timecodes, stream);
  tags = CopyOf(info.tags, info.tag_count, "tags");
  sound = CopyOf(info.sound, info.sound_count, "sound");
  std::ranges::for_each(sound, CheckSound);
  KeepTexts();
}

void Labels::CopyFrom(const Labels& other) {
  info = other.info;
  stream = other.stream;
  declared = other.declared;
  icc_profile = other.icc_profile;
  timecodes = other.timecodes;
  tags = other.tags;
  sound = other.sound;
  KeepTexts();
}

const char* Labels::Keep(std::string text) { return texts_.emplace_back(std::move(text)).c_str(); }

void Labels::KeepTexts() {
  const auto keep = [&](const char*& text) {
    const std::string_view given = text != nullptr ? text : "";
    if (given.size() > kMaxLabelBytes)
      Fail(KILN_ERROR_OVER_LIMIT, "a text is over the limit of ", kMaxLabelBytes, " bytes");
    text = Keep(std::string(given));
  };
  for (const char** text : {&info.log_curve, &info.reel, &info.title}) keep(*text);
  for (kiln_tag& tag : tags) {
    keep(tag.key);
    keep(tag.value);
  }
  for (kiln_sound_track& track : sound) keep(track.title);
}

kiln_movie_info Labels::View() const {
  kiln_movie_info view = info;
  view.stream = &stream;
  view.declared = &declared;
  view.icc_profile = icc_profile.data();
  view.icc_profile_size = static_cast<uint32_t>(icc_profile.size());
  view.timecodes = timecodes.data();
  view.timecode_count = static_cast<uint32_t>(timecodes.size());
  view.tags = tags.data();
  view.tag_count = static_cast<uint32_t>(tags.size());
  view.sound = sound.data();
  view.sound_count = static_cast<uint32_t>(sound.size());
  return view;
}

}  // namespace kiln::movie
