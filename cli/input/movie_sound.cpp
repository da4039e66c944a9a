#include "input/movie_sound.hpp"

namespace kiln::cli {
namespace {

constexpr int64_t kPcmSamplesAPacket = 4096;
constexpr uint32_t kLargestPacket = 16 << 20;

class MovieSound final : public SoundSource {
 public:
  MovieSound(const MovieFile& movie, InputFile& file, uint32_t index)
      : movie_(movie.movie()),
        file_(file),
        index_(index),
        track_(movie.info().sound[index]),
        position_(track_.start) {}

  [[nodiscard]] int sample_rate() const override { return static_cast<int>(track_.sample_rate); }

  // A compressed track is decoded from its start, since some codecs would otherwise give other
  // samples.
  void SkipTo(int64_t position) override { position_ = std::max(position_, position); }

  std::optional<CutPacket> Next() override {
    if (is_damaged_) return std::nullopt;
    return track_.format == KILN_SOUND_COMPRESSED ? NextCompressed() : NextPcm();
  }

  [[nodiscard]] bool is_damaged() const override { return is_damaged_; }

 private:
  // The end of a track that is being salvaged moves on as it is read.
  void LookAhead(int64_t position) {
    std::vector<uint8_t> sample(SampleBytes(track_));
    kiln_movie_read_sound(movie_.get(), index_, position, sample.data(), sample.size());
    track_.end = movie_.Describe().sound[index_].end;
  }

  std::optional<CutPacket> NextPcm() {
    if (position_ >= track_.end) LookAhead(position_);
    const int64_t count = std::min(track_.end - position_, kPcmSamplesAPacket);
    if (count <= 0) return std::nullopt;
    CutPacket next{NewPacket(count * SampleBytes(track_)), position_, 0, count};
    const kiln_status status = kiln_movie_read_sound(movie_.get(), index_, position_,
                                                     next.packet->data, next.packet->size);
    position_ += count;
    is_damaged_ = status != KILN_OK;
    if (is_damaged_ && status != KILN_ERROR_DAMAGED) return std::nullopt;
    return next;
  }

  std::optional<CutPacket> NextCompressed() {
    if (packets_ == track_.packet_count) return std::nullopt;
    auto place = Sized<kiln_movie_packet>();
    is_damaged_ = kiln_movie_locate(movie_.get(), static_cast<int32_t>(index_), packets_++,
                                    &place) != KILN_OK ||
                  place.size > kLargestPacket;
    if (is_damaged_) return std::nullopt;
    CutPacket next{NewPacket(place.size), place.time.start, place.skip, place.time.duration};
    is_damaged_ = file_.ReadAt(place.offset, {next.packet->data, place.size}) < place.size;
    return is_damaged_ ? std::nullopt : std::optional(std::move(next));
  }

  const Movie& movie_;
  InputFile& file_;
  uint32_t index_;
  kiln_sound_track track_;
  int64_t position_;
  uint64_t packets_ = 0;
  bool is_damaged_ = false;
};

}  // namespace

AvOwner<AVPacket> NewPacket(size_t size) {
  auto packet = Own(av_packet_alloc());
  if (av_new_packet(packet.get(), static_cast<int>(size)) < 0) throw std::bad_alloc();
  return packet;
}

Speakers SpeakersOf(const kiln_sound_track& track) {
  Speakers speakers(std::begin(track.speakers), std::end(track.speakers));
  speakers.resize(track.channels);
  return speakers;
}

AvOwner<AVCodecParameters> PcmParametersOf(const kiln_sound_track& track) {
  auto parameters = Own(avcodec_parameters_alloc());
  parameters->codec_type = AVMEDIA_TYPE_AUDIO;
  parameters->codec_id = PcmCodecOf(track.format);
  parameters->sample_rate = static_cast<int>(track.sample_rate);
  parameters->ch_layout.nb_channels = static_cast<int>(track.channels);
  return parameters;
}

std::unique_ptr<SoundSource> OpenMovieSound(const MovieFile& movie, InputFile& file,
                                            uint32_t track) {
  return std::make_unique<MovieSound>(movie, file, track);
}

}  // namespace kiln::cli
