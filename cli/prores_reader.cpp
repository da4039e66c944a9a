#include "prores_reader.hpp"

#include <algorithm>
#include <deque>
#include <tuple>
#include <vector>

extern "C" {
#include <libavutil/intreadwrite.h>
}

#include "framekiln/prores.h"
#include "messages.hpp"
#include "pictures.hpp"

namespace kiln::cli {
namespace {

constexpr size_t kPrefixBytes = 8;
// A container knows the size of its pictures, so a spoiled start need not lose the rest.
constexpr size_t kMaxFramesToProbe = 8;

kiln_profile ProfileOf(const AVCodecParameters& track) {
  for (int profile = KILN_PROFILE_PROXY; profile <= KILN_PROFILE_4444_XQ; ++profile) {
    const char* fourcc = kiln_prores_fourcc(static_cast<kiln_profile>(profile));
    if (track.codec_tag == AV_RL32(fourcc)) return static_cast<kiln_profile>(profile);
  }
  return KILN_PROFILE_UNKNOWN;
}

class BareReader final : public CodedReader {
 public:
  explicit BareReader(std::unique_ptr<File> file) : file_(std::move(file)) {
    constexpr size_t kLargestHeader = kPrefixBytes + UINT16_MAX;
    stream_ =
        About(file_->name(), [&] { return Probe(KILN_CODEC_PRORES, file_->Peek(kLargestHeader)); });
    container_ = stream_;
    color_in_frames_ = stream_.color;
    clip_ = {.name = file_->name(), .container = "none", .codec = "prores"};
  }

  [[nodiscard]] std::optional<double> ShareRead() const override { return file_->ShareRead(); }

  std::optional<CodedFrame> Next() override {
    const std::span<const uint8_t> prefix = file_->Peek(kPrefixBytes);
    if (prefix.empty()) return std::nullopt;
    if (!IsBareProres(*file_))
      throw FileError(file_->name(), "has no frame where frame {} should start", index_);
    const size_t size = AV_RB32(file_->Peek(4).data());
    if (size < kPrefixBytes)
      throw FileError(file_->name(), "frame {} claims {} bytes", index_, size);
    return ReadFrame(*file_, size, index_++);
  }

 private:
  std::unique_ptr<File> file_;
  int64_t index_ = 0;
};

class ContainerReader final : public CodedReader {
 public:
  explicit ContainerReader(std::unique_ptr<Demuxer> demuxer) : demuxer_(std::move(demuxer)) {
    clip_ = demuxer_->clip();
    const AVCodecParameters& track = *demuxer_->video().codecpar;
    stream_ = ProbeFirstFrames();
    color_in_frames_ = stream_.color;
    container_ = Sized<kiln_stream_info>({.codec = KILN_CODEC_PRORES,
                                          .width = static_cast<uint32_t>(track.width),
                                          .height = static_cast<uint32_t>(track.height),
                                          .color = ColorOf(track),
                                          .profile = ProfileOf(track),
                                          .field_order = track.field_order == AV_FIELD_UNKNOWN
                                                             ? stream_.field_order
                                                             : FromAv(track.field_order)});
    // MXF states a size that is padded to whole macroblocks, or that of one field.
    if (clip_.container == "mxf") {
      container_.width = stream_.width;
      container_.height = stream_.height;
    }
    stream_.color = Overridden(stream_.color, container_.color);
    stream_.profile = container_.profile;
    stream_.is_opaque = clip_.container == "mov" && track.bits_per_coded_sample == 24 ? 1 : 0;
  }

  [[nodiscard]] Demuxer* demuxer() const override { return demuxer_.get(); }
  [[nodiscard]] std::optional<double> ShareRead() const override { return demuxer_->ShareRead(); }

  std::optional<CodedFrame> Next() override {
    if (probed_.empty()) return NextPacket();
    std::tie(frame_, stamp_) = std::move(probed_.front());
    probed_.pop_front();
    return frame_;
  }

 private:
  std::optional<CodedFrame> NextPacket() {
    const AVPacket* packet = demuxer_->NextShown();
    if (packet == nullptr) return std::nullopt;
    stamp_ = {packet->pts, packet->duration};
    return CodedFrame(packet->data, packet->size);
  }

  kiln_stream_info ProbeFirstFrames() {
    std::string cause = "holds no frames";
    while (probed_.size() < kMaxFramesToProbe) {
      const std::optional<CodedFrame> frame = NextPacket();
      if (!frame) break;
      probed_.emplace_back(std::vector(frame->begin(), frame->end()), stamp_);
      auto stream = Sized<kiln_stream_info>();
      if (kiln_probe(KILN_CODEC_PRORES, frame->data(), frame->size(), &stream) == KILN_OK)
        return stream;
      if (probed_.size() == 1) cause = fmt::format("frame 0: {}", kiln_last_error());
    }
    throw FileError(clip_.name, "{}", cause);
  }

  std::unique_ptr<Demuxer> demuxer_;
  std::deque<std::pair<std::vector<uint8_t>, FrameTime>> probed_;
};

}  // namespace

bool IsBareProres(File& file) {
  const std::span<const uint8_t> prefix = file.Peek(kPrefixBytes);
  return prefix.size() == kPrefixBytes &&
         std::ranges::equal(prefix.last(4), std::string_view("icpf"));
}

std::unique_ptr<CodedReader> ReadBareProres(std::unique_ptr<File> file) {
  return std::make_unique<BareReader>(std::move(file));
}

std::unique_ptr<CodedReader> ReadProres(std::unique_ptr<Demuxer> demuxer) {
  return std::make_unique<ContainerReader>(std::move(demuxer));
}

}  // namespace kiln::cli
