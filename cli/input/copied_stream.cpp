#include "input/copied_stream.hpp"

#include "ffmpeg/pictures.hpp"
#include "framekiln/prores.h"
#include "support/messages.hpp"

namespace kiln::cli {

kiln_stream_info CopiedStreamOf(const VideoInput& input) {
  const Clip& clip = input.clip();
  if (input.reader() == nullptr)
    throw FileError(clip.name, "holds {}, and only ProRes and PyroWave can be copied; use encode",
                    clip.codec);
  if (input.index() < 0) throw FileError(clip.name, "holds no whole frame");
  const CodedFrame frame = input.reader()->Frame();
  kiln_stream_info stream = *input.stream();
  auto own = Sized<kiln_stream_info>();
  if (kiln_probe(stream.codec, frame.data(), frame.size(), &own) != KILN_OK) {
    throw FileError(clip.name,
                    "a copy cannot begin with frame {}, which is damaged ({}); see --start",
                    input.index(), kiln_last_error());
  }
  stream.rate_numerator = clip.rate_numerator;
  stream.rate_denominator = clip.rate_denominator;
  if (stream.codec != KILN_CODEC_PRORES) return stream;

  // The stream has these from the file's first frame, which the range may leave out.
  kiln_color found = stream.found_color;
  found.range = KILN_RANGE_UNKNOWN;
  stream.color = Overridden(own.color, Without(stream.color, found));
  stream.chroma = own.chroma;
  stream.bit_depth = own.bit_depth;
  stream.alpha_depth = own.alpha_depth;
  stream.field_order = own.field_order;
  stream.aspect_numerator = clip.aspect.num;
  stream.aspect_denominator = clip.aspect.den;
  if (stream.profile == KILN_PROFILE_UNKNOWN)
    stream.profile = kiln_prores_guess_profile(frame.data(), frame.size());
  return stream;
}

}  // namespace kiln::cli
