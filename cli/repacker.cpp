#include "repacker.hpp"

extern "C" {
#include <libswscale/swscale.h>
}

#include "messages.hpp"

namespace kiln::cli {

void Repacker::Free::operator()(SwsContext* scaler) const { sws_freeContext(scaler); }

const AVFrame* Repacker::Repack(const AVFrame* source, AVPixelFormat format,
                                std::string_view path) {
  if (source->format == format) return source;
  const AVFrame& frame = *source;
  const auto from = static_cast<AVPixelFormat>(frame.format);
  constexpr int kFlags = SWS_BICUBIC | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT | SWS_FULL_CHR_H_INP;
  scaler_.reset(sws_getCachedContext(scaler_.release(), frame.width, frame.height, from,
                                     frame.width, frame.height, format, kFlags, nullptr, nullptr,
                                     nullptr));
  if (!scaler_) throw FileError(path, "cannot convert pixels of {}", av_get_pix_fmt_name(from));
  // Equal ranges keep the samples as they are, grey ones included.
  const int* factors = sws_getCoefficients(SWS_CS_DEFAULT);
  sws_setColorspaceDetails(scaler_.get(), factors, 0, factors, 0, 0, 1 << 16, 1 << 16);

  result_ = FrameLike(frame, format, path);
  CheckAv(sws_scale(scaler_.get(), frame.data, frame.linesize, 0, frame.height, result_->data,
                    result_->linesize),
          path, "convert a picture");
  return result_.get();
}

}  // namespace kiln::cli
