#include "input/matroska_header.hpp"

#include <bit>
#include <cmath>

#include "input/byte_fields.hpp"

namespace kiln::cli {
namespace {

constexpr uint64_t kSegment = 0x18538067;
constexpr uint64_t kTracks = 0x1654AE6B;
constexpr uint64_t kTrack = 0xAE;
constexpr uint64_t kVideo = 0xE0;
constexpr uint64_t kWidth = 0xB0;
constexpr uint64_t kHeight = 0xBA;
constexpr uint64_t kCropBottom = 0x54AA;
constexpr uint64_t kCropTop = 0x54BB;
constexpr uint64_t kCropLeft = 0x54CC;
constexpr uint64_t kCropRight = 0x54DD;
constexpr uint64_t kShownWidth = 0x54B0;
constexpr uint64_t kShownHeight = 0x54BA;
constexpr uint64_t kProjection = 0x7670;
constexpr uint64_t kYaw = 0x7673;
constexpr uint64_t kRoll = 0x7675;

struct Element {
  std::string_view body;     // As much of it as is there.
  uint64_t stated_size = 0;  // 0 if it is unknown.
};

// An element is an id, a size and a body. The leading zeros of the first two tell their lengths.
Element Find(std::string_view bytes, uint64_t id, int passed = 0) {
  const auto width_at = [&](size_t at) {
    return std::countl_zero(static_cast<uint8_t>(BigEndianAt(bytes, at, 1))) + size_t{1};
  };
  while (!bytes.empty()) {
    const size_t id_width = width_at(0);
    const size_t size_width = width_at(id_width);
    if (id_width > 4 || size_width > 8 || id_width + size_width > bytes.size()) break;
    const uint64_t all_ones = (uint64_t{1} << 7 * size_width) - 1;
    const uint64_t size = BigEndianAt(bytes, id_width, size_width) & all_ones;
    const std::string_view body = bytes.substr(id_width + size_width, size);
    if (BigEndianAt(bytes, 0, id_width) == id && passed-- == 0)
      return {body, size != all_ones ? size : 0};
    bytes.remove_prefix(id_width + size_width + body.size());
  }
  return {};
}

int32_t NumberIn(std::string_view parent, uint64_t id) {
  const std::string_view body = Find(parent, id).body;
  return static_cast<int32_t>(
      std::min<uint64_t>(BigEndianAt(body, 0, std::min<size_t>(body.size(), 8)), 1 << 20));
}

int DegreesIn(std::string_view parent, uint64_t id) {
  const std::string_view body = Find(parent, id).body;
  const double degrees = body.size() == 4
                             ? std::bit_cast<float>(static_cast<uint32_t>(BigEndianAt(body, 0, 4)))
                             : std::bit_cast<double>(BigEndianAt(body, 0, 8));
  return std::abs(degrees) <= 360 ? static_cast<int>(std::lround(degrees)) : 0;
}

void ReadCrop(std::string_view video, Clip& clip) {
  const int32_t left = NumberIn(video, kCropLeft);
  const int32_t right = NumberIn(video, kCropRight);
  const int32_t top = NumberIn(video, kCropTop);
  const int32_t bottom = NumberIn(video, kCropBottom);
  const int32_t width = NumberIn(video, kWidth) - left - right;
  const int32_t height = NumberIn(video, kHeight) - top - bottom;
  if (left + right + top + bottom == 0 || width <= 0 || height <= 0) return;
  clip.presentation.clean_aperture = {
      {width, 1}, {height, 1}, {left - right, 2}, {top - bottom, 2}};
  // The size on the screen is that of what is left.
  const int64_t across = int64_t{NumberIn(video, kShownWidth)} * height;
  const int64_t down = int64_t{NumberIn(video, kShownHeight)} * width;
  clip.aspect = {1, 1};
  if (across != 0 && down != 0)
    av_reduce(&clip.aspect.num, &clip.aspect.den, across, down, INT32_MAX);
}

}  // namespace

uint64_t StatedMatroskaLength(std::string_view start) {
  const Element segment = Find(start, kSegment);
  return segment.stated_size != 0 ? segment.body.data() - start.data() + segment.stated_size : 0;
}

void ReadMatroskaLabels(std::string_view start, int track_index, Clip& clip) {
  const std::string_view tracks = Find(Find(start, kSegment).body, kTracks).body;
  const std::string_view video = Find(Find(tracks, kTrack, track_index).body, kVideo).body;
  ReadCrop(video, clip);
  const std::string_view projection = Find(video, kProjection).body;
  if (projection.empty() || clip.presentation.is_turned()) return;
  // The roll is anticlockwise, and comes after the yaw, of which half a turn mirrors.
  clip.presentation.is_mirrored = std::abs(DegreesIn(projection, kYaw)) == 180;
  clip.presentation.rotation = (360 - DegreesIn(projection, kRoll)) % 360;
}

}  // namespace kiln::cli
