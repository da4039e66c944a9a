// What every back end is told of a frame. Headers, colour and the report of damage are done here.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "codec/codec.hpp"
#include "picture/color.hpp"
#include "prores/dct_plan.hpp"
#include "prores/stream_labels.hpp"
#include "prores/syntax/frame_index.hpp"

namespace kiln::prores {

// The faults that only decoding finds.
inline constexpr const char* kInvalidCoefficients = "its coefficients are not valid";
inline constexpr const char* kShortAlpha = "its alpha ends too soon";

// How samples get from the transform to a picture.
struct OutputPlan {
  OutputPlan(const FrameHeader& header, const kiln_color& color, const PixelFormat& format)
      : is_direct(format.packing() == Packing::kPlanar && format.chroma() == header.chroma &&
                  format.depth() > 8),
        depth(is_direct ? format.depth() : 16),
        reserved_codes(format.is_rgb() ? 0 : ReservedCodes(format.depth())),
        conversion({.chroma = header.chroma, .color = color, .depth = 16},
                   {format.is_rgb(), format.chroma(), color, format.depth()}) {}

  // Video interfaces keep the outermost codes for themselves.
  static int ReservedCodes(int depth) { return depth >= 10 ? 4 : 1; }

  bool is_direct;  // Whether the transform's samples are the picture's.
  int depth;
  int reserved_codes;
  Conversion conversion;
};

struct DecodeJob {
  const FrameIndex& frame;
  OutputPlan output;
  int reduction;  // The picture is this many times smaller each way: 1, 2 or 4.
  std::array<DctPlan, kColorComponents> plans;
  int alpha_depth;  // To give alpha in, or 0 to leave it out.
  // By slice: what is wrong with it, or null. The back end sets them all.
  std::span<const char*> faults;

  [[nodiscard]] int macroblock_side() const { return kMacroblockSide / reduction; }
};

// Turns a stream's frames into jobs, one at a time.
class JobMaker {
 public:
  explicit JobMaker(const kiln_stream_info& stream) : stream_(stream), labels_(stream) {}

  [[nodiscard]] kiln_decoder_info Describe(Bytes frame) const {
    return labels_.Describe(labels_.ReadHeader(frame));
  }
  // Fails if a header is unreadable. The frame stays the caller's.
  DecodeJob Open(Bytes frame, const PictureView& picture);
  // Once a back end has done that job.
  [[nodiscard]] DecodedFrame Outcome() const;

 private:
  kiln_stream_info stream_;
  StreamLabels labels_;
  FrameIndex index_;
  std::vector<const char*> faults_;
  kiln_color color_{};
};

}  // namespace kiln::prores
