#include "clean_aperture.hpp"

#include <algorithm>
#include <vector>

extern "C" {
#include <libavutil/intreadwrite.h>
}

namespace kiln::cli {
namespace {

// Where the contents of a box lie in the file.
struct Box {
  int64_t start;
  int64_t end;
};

// The contents of the boxes of one type within others, or of all if the type is null.
std::vector<Box> Children(AVIOContext& movie, const std::vector<Box>& parents, const char* type) {
  constexpr int kHeaderBytes = 8;
  constexpr size_t kMostFound = 256;
  std::vector<Box> found;
  for (auto [at, end] : parents) {
    while (end - at >= kHeaderBytes && found.size() < kMostFound &&
           avio_seek(&movie, at, SEEK_SET) >= 0) {
      int64_t size = avio_rb32(&movie);
      const uint32_t its_type = avio_rb32(&movie);
      if (size == 1) size = static_cast<int64_t>(avio_rb64(&movie));
      if (size < kHeaderBytes || size > end - at) break;
      at += size;
      if (type == nullptr || its_type == AV_RB32(type)) found.push_back({avio_tell(&movie), at});
    }
  }
  return found;
}

bool Crops(AVIOContext& movie, Box description) {
  constexpr int kSizeAt = 24;
  constexpr int kExtensionsAt = 78;
  const auto apertures =
      Children(movie, {{description.start + kExtensionsAt, description.end}}, "clap");
  if (apertures.empty()) return false;
  avio_seek(&movie, description.start + kSizeAt, SEEK_SET);
  const uint64_t width = avio_rb16(&movie);
  const uint64_t height = avio_rb16(&movie);
  avio_seek(&movie, apertures.front().start, SEEK_SET);
  const auto next_ratio_is_below = [&](uint64_t whole) {
    const uint64_t numerator = avio_rb32(&movie);
    return numerator < whole * avio_rb32(&movie);
  };
  return next_ratio_is_below(width) || next_ratio_is_below(height);
}

}  // namespace

bool HasCroppingAperture(AVIOContext& movie) {
  if (movie.seekable == 0) return false;
  const int64_t position = avio_tell(&movie);
  std::vector<Box> boxes{{0, avio_size(&movie)}};
  for (const char* type : {"moov", "trak", "mdia", "minf", "stbl", "stsd"})
    boxes = Children(movie, boxes, type);
  constexpr int kDescriptionsAt = 8;
  for (Box& table : boxes) table.start += kDescriptionsAt;
  const bool crops = std::ranges::any_of(
      Children(movie, boxes, nullptr), [&](Box description) { return Crops(movie, description); });
  avio_seek(&movie, position, SEEK_SET);
  return crops;
}

}  // namespace kiln::cli
