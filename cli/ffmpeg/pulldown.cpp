#include "ffmpeg/pulldown.hpp"

#include <map>

namespace kiln::cli {

size_t PacketsToFindPulldown(const AVCodecParameters& track) {
  return track.codec_id == AV_CODEC_ID_MPEG2VIDEO || track.codec_id == AV_CODEC_ID_H264 ? 12 : 0;
}

std::optional<Pulldown> FindPulldown(const AVCodecParameters& track,
                                     const std::deque<AvOwner<AVPacket>>& packets) {
  if (PacketsToFindPulldown(track) == 0) return std::nullopt;
  const AvOwner<AVCodecParserContext> parser = OpenParser(track.codec_id);
  const auto codec = Own(avcodec_alloc_context3(nullptr));
  if (!parser || avcodec_parameters_to_context(codec.get(), &track) < 0) return std::nullopt;
#if LIBAVCODEC_VERSION_INT < AV_VERSION_INT(60, 12, 100)
  // Otherwise H.264's parser gives the rate of fields.
  codec->ticks_per_frame = 2;
#endif
  std::map<int, size_t> frames_by_fields;
  for (const AvOwner<AVPacket>& packet : packets) {
    if (packet->size == 0) continue;
    Parse(*parser, *codec, *packet);
    ++frames_by_fields[parser->repeat_pict + 1];
  }
  if (frames_by_fields.size() != 2 || codec->framerate.num <= 0) return std::nullopt;
  // Packets are not in the order of showing, so only the counts can tell. Progressive video at 60
  // repeats whole frames, for four fields and for six.
  const auto [fewer, short_frames] = *frames_by_fields.begin();
  const auto [more, long_frames] = *frames_by_fields.rbegin();
  if (2 * more != 3 * fewer || 3 * std::min(short_frames, long_frames) < packets.size())
    return std::nullopt;
  return Pulldown{av_mul_q(codec->framerate, {4, fewer + more}), codec->framerate};
}

}  // namespace kiln::cli
