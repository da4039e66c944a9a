#include "prores/syntax/tables.hpp"

#include "base/math.hpp"

namespace kiln::prores {
namespace {

// clang-format off
constexpr Matrix kProxyLuma{
     4,  7,  9, 11, 13, 14, 15, 63,
     7,  7, 11, 12, 14, 15, 63, 63,
     9, 11, 13, 14, 15, 63, 63, 63,
    11, 11, 13, 14, 63, 63, 63, 63,
    11, 13, 14, 63, 63, 63, 63, 63,
    13, 14, 63, 63, 63, 63, 63, 63,
    13, 63, 63, 63, 63, 63, 63, 63,
    63, 63, 63, 63, 63, 63, 63, 63};
constexpr Matrix kProxyChroma{
     4,  7,  9, 11, 13, 14, 63, 63,
     7,  7, 11, 12, 14, 63, 63, 63,
     9, 11, 13, 14, 63, 63, 63, 63,
    11, 11, 13, 14, 63, 63, 63, 63,
    11, 13, 14, 63, 63, 63, 63, 63,
    13, 14, 63, 63, 63, 63, 63, 63,
    13, 63, 63, 63, 63, 63, 63, 63,
    63, 63, 63, 63, 63, 63, 63, 63};
constexpr Matrix kLt{
     4,  5,  6,  7,  9, 11, 13, 15,
     5,  5,  7,  8, 11, 13, 15, 17,
     6,  7,  9, 11, 13, 15, 15, 17,
     7,  7,  9, 11, 13, 15, 17, 19,
     7,  9, 11, 13, 14, 16, 19, 23,
     9, 11, 13, 14, 16, 19, 23, 29,
     9, 11, 13, 15, 17, 21, 28, 35,
    11, 13, 16, 17, 21, 28, 35, 41};
constexpr Matrix kStandard{
     4,  4,  5,  5,  6,  7,  7,  9,
     4,  4,  5,  6,  7,  7,  9,  9,
     5,  5,  6,  7,  7,  9,  9, 10,
     5,  5,  6,  7,  7,  9,  9, 10,
     5,  6,  7,  7,  8,  9, 10, 12,
     6,  7,  7,  8,  9, 10, 12, 15,
     6,  7,  7,  9, 10, 11, 14, 17,
     7,  7,  9, 10, 11, 14, 17, 21};
constexpr Matrix kHq{
     4,  4,  4,  4,  4,  4,  4,  4,
     4,  4,  4,  4,  4,  4,  4,  4,
     4,  4,  4,  4,  4,  4,  4,  4,
     4,  4,  4,  4,  4,  4,  4,  5,
     4,  4,  4,  4,  4,  4,  5,  5,
     4,  4,  4,  4,  4,  5,  5,  6,
     4,  4,  4,  4,  5,  5,  6,  7,
     4,  4,  4,  4,  5,  6,  7,  7};
constexpr Matrix kXqLuma{
     2,  2,  2,  2,  2,  2,  2,  2,
     2,  2,  2,  2,  2,  2,  2,  2,
     2,  2,  2,  2,  2,  2,  2,  2,
     2,  2,  2,  2,  2,  2,  2,  3,
     2,  2,  2,  2,  2,  2,  3,  3,
     2,  2,  2,  2,  2,  3,  3,  3,
     2,  2,  2,  2,  3,  3,  3,  4,
     2,  2,  2,  2,  3,  3,  4,  4};
// clang-format on

// In the order of kiln_profile.
constexpr Profile kProfiles[] = {
    {"Apple ProRes 422 Proxy", "apco", KILN_CHROMA_422, 184, kProxyLuma, kProxyChroma},
    {"Apple ProRes 422 LT", "apcs", KILN_CHROMA_422, 417, kLt, kLt},
    {"Apple ProRes 422", "apcn", KILN_CHROMA_422, 601, kStandard, kStandard},
    {"Apple ProRes 422 HQ", "apch", KILN_CHROMA_422, 900, kHq, kHq},
    {"Apple ProRes 4444", "ap4h", KILN_CHROMA_444, 1349, kHq, kHq},
    {"Apple ProRes 4444 XQ", "ap4x", KILN_CHROMA_444, 2024, kXqLuma, kHq},
};

// Smaller frames get more for each macroblock: up to 720x576, 960x720 and 1440x1080.
int RatePercent(int macroblocks) {
  if (macroblocks <= 45 * 36) return 170;
  if (macroblocks <= 60 * 45) return 130;
  return macroblocks <= 90 * 68 ? 114 : 100;
}

}  // namespace

const Profile& Profile::Of(kiln_profile id) {
  RequireArgument(Exists(id), "unknown ProRes profile ", int{id});
  return kProfiles[id - KILN_PROFILE_PROXY];
}

size_t Profile::NominalFrameSize(int width, int height) const {
  const int macroblocks = DivCeil(width, 16) * DivCeil(height, 16);
  // A thumbnail would otherwise have no room beside its headers.
  constexpr uint64_t kLeast = 1024;
  return CheckedProduct(
      1, std::max(uint64_t{1} * macroblocks * bits_per_macroblock * RatePercent(macroblocks) / 800,
                  kLeast));
}

}  // namespace kiln::prores
