#include "output/container_writer.hpp"

#include <cmath>

extern "C" {
#include <libavutil/intreadwrite.h>
}

#include "ffmpeg/labels.hpp"
#include "ffmpeg/muxer.hpp"
#include "ffmpeg/pixel_formats.hpp"
#include "framekiln/prores.h"
#include "support/messages.hpp"

namespace kiln::cli {
namespace {

// Also gives the clip the exact rate that MXF has for one such as 2997/100.
void FitToMxf(const std::string& path, Clip& clip) {
  if (clip.shape.field_order != KILN_PROGRESSIVE)
    throw FileError(path,
                    "MXF would mark this interlaced video as progressive; write .mov instead");
  for (const SoundInfo& sound : clip.sound) {
    if (sound.is_readable() && (sound.sample_rate != 48000 || sound.format > KILN_SOUND_S24)) {
      throw FileError(
          path, "MXF holds only 48000 Hz sound of up to 24 bits, not {} Hz {}; write .mov instead",
          sound.sample_rate, sound.codec);
    }
  }
  if (clip.rate_numerator == 0) return;
  constexpr AVRational kRates[] = {{24000, 1001}, {24, 1}, {25, 1},       {30000, 1001}, {30, 1},
                                   {48, 1},       {50, 1}, {60000, 1001}, {60, 1}};
  const AVRational* rate = std::ranges::find_if(kRates, [&](AVRational known) {
    return std::abs(clip.frame_rate() / av_q2d(known) - 1) < 2e-6;
  });
  if (rate == std::end(kRates))
    throw FileError(path, "MXF cannot hold {:g} frames a second; write .mov instead",
                    clip.frame_rate());
  clip.rate_numerator = rate->num;
  clip.rate_denominator = rate->den;
}

// The container takes its labels from the first frame, so that the two agree.
Clip CodedClip(const WriterJob& job, CodedFrame first_frame) {
  const kiln_stream_info frame = Probe(KILN_CODEC_PRORES, first_frame);
  Clip clip = job.clip;
  clip.shape.format = PlanarFormat(frame.chroma, frame.bit_depth, frame.alpha_depth != 0);
  clip.shape.color = job.is_copy ? job.stream.color : frame.color;
  clip.shape.field_order = frame.field_order;
  if (job.format == "mxf") FitToMxf(job.output.path, clip);
  return clip;
}

class ContainerWriter final : public CodedWriter {
 public:
  ContainerWriter(const WriterJob& job, const Clip& coded, const std::string& timecode)
      : file_(job.output.path, job.output.rule),
        period_(job.format == "mxf" ? av_rescale_q(1, FramePeriodOf(job.clip), job.tick) : 0),
        muxer_(file_, period_ != 0 ? "mxf" : "matroska", coded,
               period_ != 0 ? FramePeriodOf(coded) : job.tick, timecode) {
    const kiln_stream_info& stream = job.stream;
    AVCodecParameters& track = *muxer_.video().codecpar;
    track.codec_id = AV_CODEC_ID_PRORES;
    track.codec_tag = AV_RL32(kiln_prores_fourcc(stream.profile));
    track.profile = stream.profile - KILN_PROFILE_PROXY;
    track.bits_per_coded_sample = stream.alpha_depth != 0 ? 32 : 24;
    track.bits_per_raw_sample = static_cast<int>(stream.bit_depth);
    SetTags({{"encoder", kiln_prores_name(stream.profile)}}, muxer_.video().metadata);
    if (period_ != 0 && !file_.is_seekable())
      throw FileError(job.output.path,
                      "mxf needs a file that can seek; for a pipe give --format mkv");
    // libavformat holds a cluster of Matroska in memory until it is complete.
    muxer_.Start(job.output.rule.is_live ? Tags{{"cluster_time_limit", "500"}} : Tags{});
  }

  void Write(CodedFrame frame, FrameTime time) override {
    if (period_ != 0) {
      if (time.start != frames_ * period_) {
        throw FileError(file_.name(),
                        "MXF cannot hold the timing of frame {}, which is off the frame rate; "
                        "write .mov instead",
                        frames_);
      }
      time = {frames_++, 1};
    }
    muxer_.Write(frame, time);
    file_.MarkUsable();
  }

  void WriteSound(const SoundChunk& sound) override { muxer_.Write(sound); }

  void Finish() override {
    muxer_.Finish();
    file_.Commit();
  }

 private:
  OutputFile file_;
  int64_t period_;  // 0 if frames may come at any time.
  Muxer muxer_;
  int64_t frames_ = 0;
};

}  // namespace

std::unique_ptr<CodedWriter> WriteContainer(const WriterJob& job, CodedFrame first_frame,
                                            FrameTime first_time) {
  return std::make_unique<ContainerWriter>(job, CodedClip(job, first_frame),
                                           job.timecodes.AtVideoRate(first_time.start));
}

}  // namespace kiln::cli
