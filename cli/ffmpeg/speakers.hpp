// The library's speakers in FFmpeg's terms.
#pragma once

#include <string>

#include "input/clip.hpp"

namespace kiln::cli {

Speakers SpeakersOf(const AVChannelLayout& layout);
// In WAVE's order, which is what programs that ignore labels assume. As they are, unless each
// channel has a speaker of its own.
Speakers InUsualOrder(const Speakers& speakers);
// Says only how many channels there are, unless they are in the usual order.
AVChannelLayout LayoutOf(const Speakers& speakers);
// Such as "5.1".
std::string NameOf(const Speakers& speakers);
// Whether the count of channels alone tells them, as for mono and stereo.
bool IsObvious(const Speakers& speakers);

}  // namespace kiln::cli
