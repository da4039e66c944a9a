// What every back end is told of a frame. Headers, colour and the report of damage are done here.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "codec/codec.hpp"
#include "picture/scaling.hpp"
#include "prores/dct_plan.hpp"
#include "prores/stream_labels.hpp"
#include "prores/syntax/frame_index.hpp"

namespace kiln::prores {

// The faults that only decoding finds.
inline constexpr const char* kInvalidCoefficients = "its coefficients are not valid";
inline constexpr const char* kShortAlpha = "its alpha ends too soon";

// How samples get from the transform to a picture.
struct OutputPlan {
  OutputPlan(const FrameHeader& header, const kiln_color& color, const PictureView& picture)
      : is_direct(!picture.crop && picture.format.packing() == Packing::kPlanar &&
                  picture.format.chroma() == header.chroma && picture.format.depth() > 8),
        depth(is_direct ? picture.format.depth() : 16),
        reserved_codes(picture.format.is_rgb() ? 0 : ReservedCodes(picture.format.depth())),
        conversion({.chroma = header.chroma, .color = color, .depth = 16},
                   SpaceOf(picture, color)) {}

  static SampleSpace SpaceOf(const PictureView& picture, const kiln_color& color) {
    SampleSpace space = SampleSpace::Of(picture, {});
    space.color = color;
    return space;
  }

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
  int reduction;  // The transform's samples are this many times fewer each way: 1, 2 or 4.
  std::array<DctPlan, kColorComponents> plans;
  int alpha_depth;  // To give alpha in, or 0 to leave it out.
  // By slice: what is wrong with it, or null. The back end sets them all.
  std::span<const char*> faults;
  // For a picture with a crop. Its conversion replaces the output's.
  std::optional<Scaling> scaling;

  [[nodiscard]] bool HasFaultsIn(const FrameIndex::Picture& picture, int row) const {
    const int count = picture.grid.slices_per_row();
    return std::ranges::any_of(faults.subspan(picture.first_slice + row * count, count),
                               std::identity());
  }
  // That of the transform's samples.
  [[nodiscard]] Size decoded_size() const {
    return {DivCeil(frame.header().width, reduction), DivCeil(frame.header().height, reduction)};
  }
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
