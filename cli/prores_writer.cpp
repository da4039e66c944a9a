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
  void Write(CodedFrame frame) override { output_.file().Write(frame); }
  void Finish() override { output_.Commit(); }

 private:
  OutputFile output_;
};

class ContainerWriter final : public CodedWriter {
 public:
  ContainerWriter(const OutputOptions& output, const std::string& format, const Clip& clip,
                  const kiln_stream_info& stream)
      : muxer_(output.path, output.rule, format == "mkv" ? "matroska" : format.c_str(), clip) {
    AVCodecParameters& track = muxer_.video();
    track.codec_id = AV_CODEC_ID_PRORES;
    track.codec_tag = AV_RL32(kiln_prores_fourcc(stream.profile));
    track.profile = stream.profile - KILN_PROFILE_PROXY;
    track.bits_per_coded_sample = stream.alpha_depth != 0 ? 32 : 24;
    track.bits_per_raw_sample = static_cast<int>(stream.bit_depth);
    muxer_.NameEncoder(kiln_prores_name(stream.profile));
    if (!muxer_.is_seekable() && format != "mkv") {
      throw FileError(output.path, "{} needs a file that can seek; for a pipe give --format mkv",
                      format);
    }
    // Without this, colour that is only partly known is left out.
    muxer_.Start(format == "mov" ? "movflags=+write_colr" : "");
  }

  void Write(CodedFrame frame) override { muxer_.Write(frame); }
  void Finish() override { muxer_.Finish(); }

 private:
  Muxer muxer_;
};

void CheckFitsMxf(const std::string& path, const Clip& clip) {
  if (clip.shape.field_order != KILN_PROGRESSIVE) {
    throw FileError(path,
                    "MXF would mark this interlaced video as progressive; write .mov instead");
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

bool IsProresFormat(const std::string& format) {
  return format == "mov" || format == "mxf" || format == "mkv" || format == "icpf";
}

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
