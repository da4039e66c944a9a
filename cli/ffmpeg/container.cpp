#include "ffmpeg/container.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "ffmpeg/labels.hpp"
#include "support/file_names.hpp"
#include "support/messages.hpp"
#include "support/sequence.hpp"
#include "support/size_limits.hpp"
#include "support/y4m_header.hpp"

namespace kiln::cli {
namespace {

// How far to look for the first packets of a track that starts late. They are held in memory.
constexpr int64_t kLongSearchBytes = 64 << 20;
constexpr int64_t kLongSearchSeconds = 600;

// The file that is being opened, for limits and for messages.
struct Opening {
  const std::string& name;
  uint64_t max_pixels;
  Content content = Content::kVideo;

  void Check(int result) const {
    if (content == Content::kSound) {
      CheckAv(result, name, "read it as sound", "check that it is a whole sound file");
      return;
    }
    if (result < 0) CheckRefusedPicture(name, max_pixels);
    CheckAv(result, name, "read it as video", "check that it is a whole video or image file");
  }
};

void CheckTrackSizes(const AVFormatContext& container, const Opening& opening) {
  for (const AVStream* track : TracksOf(container))
    CheckPictureSize(opening.name, SizeOf(*track->codecpar), opening.max_pixels);
}

void ProbeTracks(AVFormatContext& container, const Opening& opening) {
  std::vector<AVDictionary*> options(container.nb_streams);
  for (AVDictionary*& track : options)
    av_dict_set_int(&track, "max_pixels", AvPixelLimit(opening.max_pixels), 0);
  const int result = avformat_find_stream_info(&container, options.data());
  for (AVDictionary*& track : options) av_dict_free(&track);
  CheckTrackSizes(container, opening);
  opening.Check(result);
}

bool IsProres(const AVStream* track) { return track->codecpar->codec_id == AV_CODEC_ID_PRORES; }

bool IsSoundYetToStart(const AVStream* track) {
  return IsSound(track) && track->codecpar->sample_rate == 0;
}

AvOwner<AVFormatContext> OpenHeader(const Opening& opening, const std::string& url, AVIOContext* io,
                                    const AVInputFormat* format, const Tags& options) {
  AVFormatContext* opened = Own(avformat_alloc_context()).release();
  opened->pb = io;
  AVDictionary* dictionary = nullptr;
  SetTags(options, dictionary);
  const int result = avformat_open_input(&opened, url.c_str(), format, &dictionary);
  av_dict_free(&dictionary);
  AvOwner<AVFormatContext> container(opened);
  opening.Check(result);
  return container;
}

AvOwner<AVFormatContext> Open(const Opening& opening, const std::string& url, AVIOContext* io,
                              const AVInputFormat* format, const Tags& options) {
  auto container = OpenHeader(opening, url, io, format, options);
  CheckTrackSizes(*container, opening);
  if (std::ranges::any_of(TracksOf(*container), IsProres)) {
    // Probing and parsing would run libavcodec's ProRes code, and the headers say all that we need.
    container->flags |= AVFMT_FLAG_NOPARSE | AVFMT_FLAG_NOFILLIN;
    return container;
  }
  ProbeTracks(*container, opening);
  return container;
}

// Matroska states a frame's nanoseconds, which libavformat turns into a ratio such as 19001/317.
AVRational ExactRate(AVRational rate) {
  const AVRational ntsc{1000 * static_cast<int>(std::lround(std::min(av_q2d(rate), 1e3) * 1.001)),
                        1001};
  return std::abs(av_q2d(ntsc) / av_q2d(rate) - 1) < 6e-7 ? ntsc : rate;
}

}  // namespace

AvOwner<AVFormatContext> OpenContainer(InputFile& file, AVIOContext& io, uint64_t max_pixels,
                                       Content content) {
  const std::string& name = file.name();
  const Opening opening{name, max_pixels, content};
  // The name only hints at the format, and must not pass for a pattern.
  const std::string hint = "input." + ExtensionOf(name);
  const AVInputFormat* format = nullptr;
  opening.Check(av_probe_input_buffer(&io, &format, hint.c_str(), nullptr, 0, 0));
  CheckY4mRate(file.header(), name);
  if (av_match_name(format->name, "concat,dash,hls,imf,sdp") != 0) {
    throw FileError(name,
                    "is a playlist, and the files that it names are not opened; join them with "
                    "ffmpeg first");
  }
  // That list only improves the message. With no protocol, no format can open anything.
  Tags options{{"protocol_whitelist", "none"}};
  auto container = Open(opening, hint, &io, format, options);
  if (io.seekable == 0 || std::ranges::none_of(TracksOf(*container), IsSoundYetToStart))
    return container;

  // A container can be probed only once.
  container.reset();
  opening.Check(static_cast<int>(avio_seek(&io, 0, SEEK_SET)));
  options["probesize"] = std::to_string(kLongSearchBytes);
  options["analyzeduration"] = std::to_string(kLongSearchSeconds * AV_TIME_BASE);
  return Open(opening, hint, &io, format, options);
}

AvOwner<AVFormatContext> OpenRawPictures(InputFile& file, AVIOContext& io, const RawLayout& layout,
                                         uint64_t max_pixels) {
  CheckPictureSize(file.name(), layout.size, max_pixels);
  // To FFmpeg, v210 is a codec with a reader of its own.
  const char* format = layout.pixel_format == "v210" ? "v210" : "rawvideo";
  return Open({file.name(), max_pixels}, "", &io, av_find_input_format(format),
              {{"video_size", fmt::format("{}x{}", layout.size.width, layout.size.height)},
               {"pixel_format", layout.pixel_format}});
}

AvOwner<AVFormatContext> OpenNumberedImages(const std::string& pattern, int first_number,
                                            uint64_t max_pixels) {
  return Open({pattern, max_pixels}, "file:" + PercentPattern(pattern), nullptr,
              av_find_input_format("image2"),
              {{"protocol_whitelist", "file"},
               {"pattern_type", "sequence"},
               {"start_number", std::to_string(first_number)}});
}

TrackParameters ReadTrackParameters(InputFile& file) {
  const AvOwner<AVIOContext> io = file.OpenAvio();
  const auto container =
      OpenHeader({file.name(), UINT64_MAX}, "", io.get(), av_find_input_format("mov"),
                 {{"protocol_whitelist", "none"}, {"ignore_editlist", "1"}});
  TrackParameters parameters;
  for (const AVStream* track : TracksOf(*container)) {
    AvOwner<AVCodecParameters>& copy = parameters[track->id] = Own(avcodec_parameters_alloc());
    if (avcodec_parameters_copy(copy.get(), track->codecpar) < 0) throw std::bad_alloc();
  }
  return parameters;
}

bool IsVideo(const AVStream* track) {
  return track->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
         (track->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0;
}

bool IsSound(const AVStream* track) { return track->codecpar->codec_type == AVMEDIA_TYPE_AUDIO; }

void LabelSound(const AVFormatContext& container, const AVStream& track, SoundInfo& info) {
  const auto is_default = [](const AVStream* other) {
    return IsSound(other) && (other->disposition & AV_DISPOSITION_DEFAULT) != 0;
  };
  info.tags = TagsOf(track.metadata);
  info.is_disabled = !is_default(&track) && std::ranges::any_of(TracksOf(container), is_default);
}

AVStream& FindMainVideo(AVFormatContext& container, const std::string& name) {
  const std::span<AVStream*> tracks = TracksOf(container);
  const int best = av_find_best_stream(&container, AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  if (best >= 0 && IsVideo(tracks[best])) return *tracks[best];
  const auto first = std::ranges::find_if(tracks, IsVideo);
  if (first == tracks.end()) throw FileError(name, "holds no video");
  return **first;
}

void DescribeClip(AVFormatContext& container, AVStream& video, Clip& clip) {
  const std::string_view format = container.iformat->name;
  AVRational rate = av_guess_frame_rate(&container, &video, nullptr);
  if (rate.num <= 0 || rate.den <= 0) rate = video.avg_frame_rate;
  if (rate.num > 0 && rate.den > 0 && !format.ends_with("_pipe")) {
    rate = ExactRate(rate);
    clip.rate_numerator = rate.num;
    clip.rate_denominator = rate.den;
    clip.time_base = video.time_base;
  }
  clip.container = format.substr(0, format.find_first_of(",_"));
  clip.codec = avcodec_get_name(video.codecpar->codec_id);
  // The codec's own is left to its frames, where it may change.
  const AVRational aspect = video.sample_aspect_ratio;
  if (aspect.num > 0 && aspect.den > 0)
    av_reduce(&clip.aspect.num, &clip.aspect.den, aspect.num, aspect.den, INT32_MAX);
  if ((container.iformat->flags & AVFMT_TS_DISCONT) != 0) clip.longest_gap_seconds = 10;
  ReadLabels(container, video, clip);
}

}  // namespace kiln::cli
