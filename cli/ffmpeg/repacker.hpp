#pragma once

#include <memory>

#include "ffmpeg/av.hpp"

struct SwsContext;

namespace kiln::cli {

// Moves samples between formats that only FFmpeg has and the nearest ones that the library has.
// Both are RGB or both are not, so colours never change.
class Repacker {
 public:
  // Returns the source itself, or a frame that lives until the next call.
  const AVFrame* Repack(const AVFrame* source, AVPixelFormat format, std::string_view path);
  // In the nearest format of the library's that loses nothing. `alpha` is null, or a grey picture.
  AvOwner<AVFrame> ToShared(const AVFrame& source, const AVFrame* alpha, std::string_view path);

 private:
  struct Free {
    void operator()(SwsContext* scaler) const;
  };

  std::unique_ptr<SwsContext, Free> scaler_;
  AvOwner<AVFrame> result_;
};

}  // namespace kiln::cli
