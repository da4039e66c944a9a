#include "prores_writer.hpp"

extern "C" {
#include <libavutil/intreadwrite.h>
}

#include "coded_input.hpp"
#include "framekiln/prores.h"
#include "messages.hpp"
#include "muxer.hpp"

namespace kiln::cli {
namespace {

class BareWriter final : public CodedWriter {
 public:
  explicit BareWriter(const OutputOptions& output) : output_(output.path, output.rule) {}
  void Write(CodedFrame frame, FrameTime /*time*/) override { output_.file().Write(frame); }
  void Finish() override { output_.Commit(); }

 private:
  OutputFile output_;
};

class ContainerWriter final : public CodedWriter {
 public:
  ContainerWriter(const OutputOptions& output, const std::string& format, const Clip& clip,
                  const kiln_stream_info& stream)
      : path_(output.path),
        tick_(Timeline(clip).tick()),
        period_(format == "mxf" ? av_rescale_q(1, FramePeriodOf(clip), tick_) : 0),
        muxer_(output.path, output.rule, format == "mkv" ? "matroska" : format.c_str(), clip,
               period_ != 0 ? FramePeriodOf(clip) : tick_) {
    AVCodecParameters& track = muxer_.video();
    track.codec_id = AV_CODEC_ID_PRORES;
    track.codec_tag = AV_RL32(kiln_prores_fourcc(stream.profile));
    track.profile = stream.profile - KILN_PROFILE_PROXY;
    track.bits_per_coded_sample = stream.alpha_depth != 0 ? 32 : 24;
    track.bits_per_raw_sample = static_cast<int>(stream.bit_depth);
    muxer_.Carry(clip, kiln_prores_name(stream.profile));
    if (!muxer_.is_seekable() && format != "mkv") {
      throw FileError(output.path, "{} needs a file that can seek; for a pipe give --format mkv",
                      format);
    }
    // Without write_colr, colour that is only partly known is left out.
    muxer_.Start(format == "mov" ? Tags{{"movflags", "+write_colr"},
                                        {"movie_timescale", std::to_string(tick_.den)}}
                                 : Tags{});
  }

  void Write(CodedFrame frame, FrameTime time) override {
    if (period_ != 0) {
      if (time.start != frames_ * period_)
        throw FileError(path_,
                        "MXF cannot hold the timing of frame {}, which is off the frame rate or "
                        "starts after the sound; write .mov instead",
                        frames_);
      time = {frames_++, 1};
    }
    muxer_.Write(frame, time);
  }
  void WriteSound(const SoundChunk& sound) override { muxer_.Write(sound); }
  void Finish() override { muxer_.Finish(); }

 private:
  std::string path_;
  AVRational tick_;
  int64_t period_;  // 0 if frames may come at any time.
  Muxer muxer_;
  int64_t frames_ = 0;
};

void CheckFitsMxf(const std::string& path, const Clip& clip) {
  if (clip.shape.field_order != KILN_PROGRESSIVE) {
    throw FileError(path,
                    "MXF would mark this interlaced video as progressive; write .mov instead");
  }
  for (const SoundInfo& sound : clip.sound) {
    if (sound.pcm != AV_CODEC_ID_NONE &&
        (sound.sample_rate != 48000 || av_get_bits_per_sample(sound.pcm) > 24)) {
      throw FileError(
          path, "MXF holds only 48000 Hz sound of up to 24 bits, not {} Hz {}; write .mov instead",
          sound.sample_rate, sound.codec);
    }
  }
  constexpr AVRational kRates[] = {{24000, 1001}, {24, 1}, {25, 1},       {30000, 1001}, {30, 1},
                                   {48, 1},       {50, 1}, {60000, 1001}, {60, 1}};
  if (clip.rate_numerator != 0 && std::ranges::none_of(kRates, [&](AVRational rate) {
        return int64_t{rate.num} * clip.rate_denominator == int64_t{rate.den} * clip.rate_numerator;
      })) {
    throw FileError(path, "MXF cannot hold {:g} frames a second; write .mov instead",
                    clip.frame_rate());
  }
}

}  // namespace

bool IsMovieFormat(const std::string& format) {
  return format == "mov" || format == "mxf" || format == "mkv";
}
bool IsProresFormat(const std::string& format) { return IsMovieFormat(format) || format == "icpf"; }

std::unique_ptr<CodedWriter> WriteProres(const OutputOptions& output, const Clip& clip,
                                         kiln_profile profile, CodedFrame first_frame) {
  const std::string format = output.FormatOr("");
  if (format == "icpf") return std::make_unique<BareWriter>(output);

  kiln_stream_info stream = Probe(KILN_CODEC_PRORES, first_frame);
  stream.profile = profile;
  Clip coded = clip;
  coded.shape = ShapeOf(stream);
  if (coded.aspect_numerator == 0) coded.aspect_numerator = coded.aspect_denominator = 1;
  if (format == "mxf") CheckFitsMxf(output.path, coded);
  return std::make_unique<ContainerWriter>(output, format, coded, stream);
}

}  // namespace kiln::cli
