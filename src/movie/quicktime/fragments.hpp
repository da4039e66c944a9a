// A fragmented movie has a small index, a `moof` atom, for each part of its samples.
#pragma once

#include <map>

#include "movie/quicktime/track.hpp"

namespace kiln::movie {

// The flags of a `tfhd` atom and of a `trun` atom, which say what fields they have.
inline constexpr uint32_t kHasBaseOffset = 0x1;
inline constexpr uint32_t kHasDescription = 0x2;
inline constexpr uint32_t kHasUsualDuration = 0x8;
inline constexpr uint32_t kHasUsualSize = 0x10;
inline constexpr uint32_t kBaseIsFragment = 0x20000;

inline constexpr uint32_t kHasDataOffset = 0x1;
inline constexpr uint32_t kHasFirstFlags = 0x4;
inline constexpr uint32_t kHasDurations = 0x100;
inline constexpr uint32_t kHasSizes = 0x200;
inline constexpr uint32_t kHasFlagsAndDelays = 0xC00;

class FragmentReader {
 public:
  // From the movie's `mvex` atom.
  explicit FragmentReader(const Atom& mvex);

  // The runs of samples in a fragment, with their tracks' ids.
  [[nodiscard]] std::vector<std::pair<uint32_t, FragmentRun>> Read(const Atom& moof) const;

 private:
  std::map<uint32_t, FragmentRun> defaults_;
};

}  // namespace kiln::movie
