#include "demuxer.hpp"

#include <utility>
#include <vector>

#include "messages.hpp"

namespace kiln::cli {
namespace {

bool IsRotated(const AVStream& track) {
#if LIBAVFORMAT_VERSION_MAJOR >= 61
  const AVCodecParameters& codec = *track.codecpar;
  return av_packet_side_data_get(codec.coded_side_data, codec.nb_coded_side_data,
                                 AV_PKT_DATA_DISPLAYMATRIX) != nullptr;
#else
  return av_stream_get_side_data(&track, AV_PKT_DATA_DISPLAYMATRIX, nullptr) != nullptr;
#endif
}

}  // namespace

Demuxer::Demuxer(std::unique_ptr<File> file, uint64_t max_pixels)
    : name_(file->name()), file_(std::move(file)), io_(file_->OpenAvio(File::Access::kRead)) {
  if (file_->Peek(1).empty()) throw FileError(name_, "is empty");
  // The name only hints at the format, and must not pass for a pattern.
  Open("input." + ExtensionOf(name_), nullptr);
  FindVideo(max_pixels);
}

Demuxer::Demuxer(const std::string& pattern, uint64_t max_pixels) : name_(pattern) {
  Open("file:" + pattern, av_find_input_format("image2"));
  FindVideo(max_pixels);
}

void Demuxer::Open(const std::string& url, const AVInputFormat* format) {
  AVFormatContext* input = Own(avformat_alloc_context()).release();
  input->pb = io_.get();
  AVDictionary* options = nullptr;
  // A playlist must not lead to the network.
  av_dict_set(&options, "protocol_whitelist", "file", 0);
  av_dict_set(&options, "start_number_range", "200000", 0);
  const int result = avformat_open_input(&input, url.c_str(), format, &options);
  av_dict_free(&options);
  input_.reset(input);
  CheckAv(result, name_, "read it as video");
}

void Demuxer::FindVideo(uint64_t max_pixels) {
  bool has_prores = false;
  for (uint32_t i = 0; i < input_->nb_streams; ++i) {
    const AVCodecParameters& track = *input_->streams[i]->codecpar;
    has_prores = has_prores || track.codec_id == AV_CODEC_ID_PRORES;
    if (std::cmp_greater(int64_t{track.width} * track.height, max_pixels)) {
      throw FileError(name_, "a {}x{} picture is over the limit of {} pixels; see --max-pixels",
                      track.width, track.height, max_pixels);
    }
  }
  if (has_prores) {
    // Probing and parsing would run libavcodec's ProRes code, and the headers say all that we need.
    input_->flags |= AVFMT_FLAG_NOPARSE | AVFMT_FLAG_NOFILLIN;
  } else {
    std::vector<AVDictionary*> options(input_->nb_streams);
    for (AVDictionary*& track : options)
      av_dict_set_int(&track, "max_pixels", AvPixelLimit(max_pixels), 0);
    const int result = avformat_find_stream_info(input_.get(), options.data());
    for (AVDictionary*& track : options) av_dict_free(&track);
    CheckAv(result, name_, "read it as video");
  }

  const int index = av_find_best_stream(input_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  if (index < 0) throw FileError(name_, "holds no video");
  video_ = input_->streams[index];
}

Clip Demuxer::Describe() const {
  const std::string_view format = input_->iformat->name;
  AVRational rate = av_guess_frame_rate(input_.get(), video_, nullptr);
  if (rate.num <= 0 || rate.den <= 0) rate = video_->avg_frame_rate;
  if (rate.num <= 0 || rate.den <= 0 || format.ends_with("_pipe")) rate = {};
  const AVRational aspect = av_guess_sample_aspect_ratio(input_.get(), video_, nullptr);
  return {
      .name = name_,
      .container = std::string(format.substr(0, format.find_first_of(",_"))),
      .codec = avcodec_get_name(video_->codecpar->codec_id),
      .rate_numerator = static_cast<uint32_t>(rate.num),
      .rate_denominator = static_cast<uint32_t>(rate.num != 0 ? rate.den : 0),
      .aspect_numerator = static_cast<uint32_t>(aspect.num),
      .aspect_denominator = static_cast<uint32_t>(aspect.num != 0 ? aspect.den : 0),
      .has_sound = av_find_best_stream(input_.get(), AVMEDIA_TYPE_AUDIO, -1, -1, nullptr, 0) >= 0,
      .is_rotated = IsRotated(*video_)};
}

const AVPacket* Demuxer::Next() {
  do {
    av_packet_unref(packet_.get());
    const int result = av_read_frame(input_.get(), packet_.get());
    if (result == AVERROR_EOF) {
      // libavformat passes over a partial Y4M frame, and a movie whose index promises more.
      const bool has_partial_frame =
          Is("yuv4mpegpipe") && avio_tell(io_.get()) > end_of_last_packet_;
      const bool lacks_frames =
          video_->nb_frames > 0 && packets_ < avformat_index_get_entries_count(video_);
      if (has_partial_frame || lacks_frames)
        throw FileError(name_, "is cut off in frame {}", packets_);
      return nullptr;
    }
    CheckAv(result, name_, fmt::format("read frame {}", packets_));
  } while (packet_->stream_index != video_->index);
  if ((packet_->flags & AV_PKT_FLAG_CORRUPT) != 0 && io_ && avio_feof(io_.get()) != 0) {
    throw FileError(name_, "is cut off in frame {}", packets_);
  }
  end_of_last_packet_ = packet_->pos + packet_->size;
  ++packets_;
  return packet_.get();
}

}  // namespace kiln::cli
