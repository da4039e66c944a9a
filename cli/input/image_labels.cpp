#include "input/image_labels.hpp"

#include <cmath>
#include <tuple>

extern "C" {
#include <libavutil/csp.h>
}

#include "input/byte_fields.hpp"

namespace kiln::cli {
namespace {

// A TIFF file is a chain of directories, each a list of tags of 12 bytes.
void ReadTiff(std::string_view file, ImageLabels& labels) {
  constexpr uint64_t kSubfileKind = 254;
  constexpr uint64_t kOrientation = 274;
  constexpr uint64_t kExtraSamples = 338;
  constexpr int kMostDirectories = 16;
  const auto number = file.starts_with("II") ? LittleEndianAt : BigEndianAt;
  uint64_t directory = number(file, 4, 4);
  for (int page = 0; directory != 0 && page < kMostDirectories; ++page) {
    const uint64_t count = number(file, directory, 2);
    const uint64_t end = directory + 2 + 12 * count;
    bool is_preview = false;
    for (uint64_t at = directory + 2; at < end; at += 12) {
      const uint64_t tag = number(file, at, 2);
      const uint64_t value = number(file, at + 8, number(file, at + 2, 2) == 3 ? 2 : 4);
      if (tag == kSubfileKind) is_preview = (value & 1) != 0;
      if (tag == kOrientation && page == 0) labels.orientation = static_cast<int>(value);
      if (tag == kExtraSamples && page == 0) labels.is_premultiplied = value == 1;
    }
    if (page > 0 && count != 0 && !is_preview) labels.has_more_pages = true;
    directory = number(file, end, 4);
  }
}

uint32_t PrimariesOf(std::string_view chrm) {
  const auto point = [&](size_t at) {
    return AVCIExy{{static_cast<int>(BigEndianAt(chrm, at, 4) & 0xFFFFF), 100'000},
                   {static_cast<int>(BigEndianAt(chrm, at + 4, 4) & 0xFFFFF), 100'000}};
  };
  const AVColorPrimariesDesc primaries{point(0), {point(8), point(16), point(24)}};
  return av_csp_primaries_id_from_desc(&primaries);
}

// Of PNG's ways to state a colour, cICP comes first, then a profile or sRGB, and then gAMA and
// cHRM.
void ReadPng(std::string_view file, ImageLabels& labels) {
  std::map<std::string_view, std::string_view> chunks;
  for (uint64_t at = 8; at + 8 <= file.size() && !chunks.contains("IDAT");
       at += 12 + BigEndianAt(file, at, 4))
    chunks[file.substr(at + 4, 4)] = file.substr(at + 8, BigEndianAt(file, at, 4));
  if (chunks.contains("eXIf")) ReadTiff(chunks["eXIf"], labels);
  labels.has_more_pages = labels.is_premultiplied = false;

  if (chunks.contains("cICP")) {
    labels.color.primaries = BigEndianAt(chunks["cICP"], 0, 1);
    labels.color.transfer = BigEndianAt(chunks["cICP"], 1, 1);
  } else if (chunks.contains("sRGB")) {
    labels.color = {KILN_PRIMARIES_BT709, KILN_TRANSFER_SRGB};
  } else if (!chunks.contains("iCCP") && (chunks.contains("gAMA") || chunks.contains("cHRM"))) {
    labels.color.primaries =
        chunks.contains("cHRM") ? PrimariesOf(chunks["cHRM"]) : uint32_t{KILN_PRIMARIES_BT709};
    const auto inverse = static_cast<double>(BigEndianAt(chunks["gAMA"], 0, 4));
    const double gamma = inverse > 1000 ? std::round(1e8 / inverse) / 1000 : 0;
    // FFmpeg and Apple give BT.709's curve this gamma.
    const bool is_bt709 = std::abs(gamma - 1.961) < 0.005;
    labels.color.transfer = is_bt709 ? KILN_TRANSFER_BT709 : 0;
    labels.gamma = is_bt709 ? 0 : gamma;
  }
}

}  // namespace

ImageLabels::ImageLabels(AVCodecID codec, const AVPacket& file) {
  const std::string_view bytes(reinterpret_cast<const char*>(file.data), file.size);
  if (codec == AV_CODEC_ID_PNG) ReadPng(bytes, *this);
  if (codec == AV_CODEC_ID_TIFF) ReadTiff(bytes, *this);
}

void ImageLabels::AddTo(Presentation& presentation) const {
  // By orientation, from 1.
  constexpr std::pair<bool, uint32_t> kMirrorAndTurn[] = {{false, 0},  {true, 0},   {false, 180},
                                                          {true, 180}, {true, 270}, {false, 90},
                                                          {true, 90},  {false, 270}};
  if (orientation > 1 && orientation <= std::ssize(kMirrorAndTurn))
    std::tie(presentation.is_mirrored, presentation.rotation) = kMirrorAndTurn[orientation - 1];
  if (gamma != 0) presentation.gamma = gamma;
}

}  // namespace kiln::cli
