#include "ffmpeg/gop_skipper.hpp"

#include <algorithm>
#include <iterator>

#include "support/messages.hpp"

namespace kiln::cli {
namespace {

// Their parsers tell true key frames, and they show one frame for each packet.
constexpr AVCodecID kSkippable[] = {AV_CODEC_ID_H264, AV_CODEC_ID_HEVC, AV_CODEC_ID_MPEG2VIDEO,
                                    AV_CODEC_ID_VP9, AV_CODEC_ID_AV1};
// A longer group of pictures is decoded instead.
constexpr int64_t kMostHeldBytes = 256 << 20;
constexpr int64_t kBytesAroundPacket = 512;
constexpr int64_t kMostReorderedFrames = 32;

// A decoder needs these for later frames, or keeps an alpha stream with key frames of its own.
bool HasLastingSideData(const AVPacket& packet) {
  return av_packet_get_side_data(&packet, AV_PKT_DATA_NEW_EXTRADATA, nullptr) != nullptr ||
         av_packet_get_side_data(&packet, AV_PKT_DATA_MATROSKA_BLOCKADDITIONAL, nullptr) != nullptr;
}

}  // namespace

GopSkipper::GopSkipper(Demuxer& demuxer, bool may_skip) : demuxer_(demuxer) {
  const AVCodecParameters& track = *demuxer.video().codecpar;
  if (!may_skip || std::ranges::count(kSkippable, track.codec_id) == 0) return;
  parsed_codec_ = Own(avcodec_alloc_context3(nullptr));
  if (avcodec_parameters_to_context(parsed_codec_.get(), &track) < 0) throw std::bad_alloc();
  parser_ = OpenParser(track.codec_id);
}

const AVPacket* GopSkipper::Read() {
  const AVPacket* packet = nullptr;
  try {
    // An empty packet repeats a frame, but a decoder would take it for an error or for the end.
    while (!has_ended_ && (packet == nullptr || packet->size == 0)) {
      packet = demuxer_.Next();
      has_ended_ = packet == nullptr;
    }
  } catch (const FileError&) {
    failure_ = std::current_exception();
    has_ended_ = true;
  }
  return has_ended_ ? nullptr : packet;
}

void GopSkipper::RethrowFailure() const {
  if (failure_) std::rethrow_exception(failure_);
}

const AVPacket* GopSkipper::Next() {
  if (held_.empty()) {
    const AVPacket* packet = Read();
    if (packet != nullptr && parser_) Inspect(*packet);
    return packet;
  }
  handed_out_ = std::move(held_.front());
  held_.pop_front();
  return handed_out_.get();
}

bool GopSkipper::Inspect(const AVPacket& packet) {
  Parse(*parser_, *parsed_codec_, packet);
  // Containers also call it a key frame where a gradual refresh begins.
  const bool is_key = (packet.flags & AV_PKT_FLAG_KEY) != 0 && parser_->key_frame != 0 &&
                      parser_->pict_type == AV_PICTURE_TYPE_I;
  const bool is_field = parser_->picture_structure == AV_PICTURE_STRUCTURE_TOP_FIELD ||
                        parser_->picture_structure == AV_PICTURE_STRUCTURE_BOTTOM_FIELD;
  // An unknown time is the earliest of all.
  const bool is_in_order =
      packet.pts > (is_key ? latest_time_ : resume_time_) && !durations_.contains(packet.pts);
  if (is_field || !is_in_order || HasLastingSideData(packet)) {
    parser_.reset();
    return false;
  }
  latest_time_ = std::max(latest_time_, packet.pts);
  if ((packet.flags & AV_PKT_FLAG_DISCARD) == 0) durations_[packet.pts] = packet.duration;
  return is_key;
}

bool GopSkipper::MoveToNextKeyFrame(int64_t unwanted) {
  // Frames that are shown before a key frame may follow it, but not a frame that is shown later.
  while (key_times_.empty() || latest_time_ == key_times_.front()) {
    if (std::ssize(durations_) - kMostReorderedFrames > unwanted || held_bytes_ > kMostHeldBytes)
      return false;
    const AVPacket* packet = Read();
    if (packet == nullptr) return false;
    held_.push_back(Own(av_packet_clone(packet)));
    held_bytes_ += packet->size + kBytesAroundPacket;
    if (Inspect(*packet)) key_times_.push_back(packet->pts);
    if (!parser_) return false;
  }
  const int64_t key_time = key_times_.front();
  const int64_t frames = std::distance(durations_.begin(), durations_.lower_bound(key_time));
  if (frames == 0 || frames > unwanted) return false;
  key_times_.pop_front();
  resume_time_ = key_time;
  for (; held_.front()->pts != key_time; held_.pop_front())
    held_bytes_ -= held_.front()->size + kBytesAroundPacket;
  return true;
}

std::optional<FrameTime> GopSkipper::Skip(int64_t last_time, int64_t unwanted) {
  if (!durations_.contains(last_time)) parser_.reset();
  // Frames before the decoder's first could not be decoded, and have no number.
  durations_.erase(durations_.begin(), durations_.upper_bound(last_time));
  const bool is_within_skip = !durations_.empty() && durations_.begin()->first < resume_time_;
  if (!parser_ || !(is_within_skip || MoveToNextKeyFrame(unwanted))) {
    parser_.reset();
    return std::nullopt;
  }
  return FrameTime{durations_.begin()->first, durations_.begin()->second};
}

}  // namespace kiln::cli
