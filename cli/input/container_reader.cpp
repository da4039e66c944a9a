#include "input/container_reader.hpp"

#include <deque>

extern "C" {
#include <libavutil/intreadwrite.h>
}

#include "ffmpeg/pictures.hpp"
#include "framekiln/prores.h"
#include "input/repair_advice.hpp"

namespace kiln::cli {
namespace {

// A container knows the size of its pictures, so a spoiled start need not lose the rest.
constexpr size_t kMaxFramesToProbe = 8;

kiln_profile ProfileOf(const AVCodecParameters& track) {
  for (int profile = KILN_PROFILE_PROXY; profile <= KILN_PROFILE_4444_XQ; ++profile) {
    const char* fourcc = kiln_prores_fourcc(static_cast<kiln_profile>(profile));
    if (track.codec_tag == AV_RL32(fourcc)) return static_cast<kiln_profile>(profile);
  }
  return KILN_PROFILE_UNKNOWN;
}

class ContainerReader final : public CodedReader {
 public:
  ContainerReader(std::unique_ptr<Demuxer> demuxer, bool salvages)
      : demuxer_(std::move(demuxer)), salvages_(salvages) {
    const AVCodecParameters& track = *demuxer_->video().codecpar;
    const std::string& format = demuxer_->clip().container;
    stream_ = ProbeFirstFrames();
    container_ = Sized<kiln_stream_info>({.codec = KILN_CODEC_PRORES,
                                          .width = static_cast<uint32_t>(track.width),
                                          .height = static_cast<uint32_t>(track.height),
                                          .color = ColorOf(track),
                                          .profile = ProfileOf(track),
                                          .field_order = track.field_order == AV_FIELD_UNKNOWN
                                                             ? stream_.field_order
                                                             : FromAv(track.field_order)});
    // MXF states a size that is padded to whole macroblocks, or that of one field.
    if (format == "mxf") {
      container_.width = stream_.width;
      container_.height = stream_.height;
      // Its rate is that of its clock, and not every encoder states one in the frames.
      stream_.rate_numerator = demuxer_->video().time_base.den;
      stream_.rate_denominator = demuxer_->video().time_base.num;
    }
    // The decoder adds what the frames say.
    stream_.color = container_.color;
    stream_.found_color = {};
    stream_.profile = container_.profile;
    stream_.is_opaque = format == "mov" && track.bits_per_coded_sample == 24 ? 1 : 0;
  }

  [[nodiscard]] Tracks& tracks() override { return *demuxer_; }
  [[nodiscard]] const kiln_stream_info& stream() const override { return stream_; }
  [[nodiscard]] const kiln_stream_info& container() const override { return container_; }
  [[nodiscard]] size_t frame_size() const override { return packet_->size; }
  [[nodiscard]] kiln_salvage salvage() const override { return salvage_; }
  // The demuxer does not read a packet again once it has handed it out.
  std::span<uint8_t> WritableFrame() override { return {packet_->data, frame_size()}; }

  std::optional<FrameTime> Advance() override {
    if (probed_.empty() && !ReadPacket()) return std::nullopt;
    packet_ = std::move(probed_.front());
    probed_.pop_front();
    return FrameTime{packet_->pts, packet_->duration};
  }

 private:
  bool ReadPacket() {
    try {
      const AVPacket* packet = demuxer_->NextShown();
      if (packet == nullptr) return false;
      probed_.push_back(Own(av_packet_clone(packet)));
      ++salvage_.indexed_frames;
      return true;
    } catch (const FileError& error) {
      if (!salvages_) throw WithRepairAdvice(error);
      salvage_.lost_frames = 1;
      return false;
    }
  }

  kiln_stream_info ProbeFirstFrames() {
    std::string cause = "holds no frames";
    while (probed_.size() < kMaxFramesToProbe && ReadPacket()) {
      auto stream = Sized<kiln_stream_info>();
      if (kiln_probe(KILN_CODEC_PRORES, probed_.back()->data, probed_.back()->size, &stream) ==
          KILN_OK)
        return stream;
      if (probed_.size() == 1) cause = fmt::format("frame 0: {}", kiln_last_error());
    }
    throw FileError(demuxer_->clip().name, "{}", cause);
  }

  std::unique_ptr<Demuxer> demuxer_;
  bool salvages_;
  kiln_salvage salvage_{};
  kiln_stream_info stream_{};
  kiln_stream_info container_{};
  std::deque<AvOwner<AVPacket>> probed_;
  AvOwner<AVPacket> packet_;
};

}  // namespace

std::unique_ptr<CodedReader> ReadContainer(std::unique_ptr<Demuxer> demuxer, bool salvages) {
  return std::make_unique<ContainerReader>(std::move(demuxer), salvages);
}

}  // namespace kiln::cli
