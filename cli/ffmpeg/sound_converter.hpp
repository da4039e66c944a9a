#pragma once

#include <array>
#include <memory>
#include <vector>

#include "input/clip.hpp"

struct SwrContext;

namespace kiln::cli {

AVCodecID PcmCodecOf(kiln_sound_format format);
// Of one instant of all channels.
int64_t SampleBytesOf(const SoundInfo& info);

// Whether sound of this rate and these speakers can take a track's format without loss.
bool FitsInto(const SoundInfo& track, int sample_rate, const Speakers& speakers);

// Turns decoded sound into a track's PCM, and moves each signal to its speaker's channel.
class SoundConverter {
 public:
  std::vector<uint8_t> Convert(const AVFrame& frame, const Speakers& speakers,
                               const SoundInfo& track, std::string_view path);

 private:
  struct Free {
    void operator()(SwrContext* converter) const;
  };

  std::unique_ptr<SwrContext, Free> converter_;
  std::array<int, 4> made_for_{};
};

}  // namespace kiln::cli
