#pragma once

#include <array>

#include "movie/quicktime/atoms.hpp"
#include "movie/quicktime/sample_table.hpp"
#include "movie/reader.hpp"

namespace kiln::movie {

// A piece of a track that its edit list shows.
struct Edit {
  int64_t start;        // In the movie.
  int64_t media_start;  // Among the track's own samples.
  int64_t length;
};

// What all kinds of track have in common.
class Track {
 public:
  Track(const Atom& trak, uint32_t movie_ticks);

  // Whether its samples are in this file, and not in one that it refers to.
  [[nodiscard]] bool IsSelfContained() const;
  // In ticks of this many a second, without the gaps, and cut to the samples that there are.
  [[nodiscard]] std::vector<Edit> Edits(uint32_t ticks_per_second) const;
  // One tick of the edit list in those ticks, rounded up.
  [[nodiscard]] int64_t EditRounding(uint32_t ticks_per_second) const;
  [[nodiscard]] bool HasEditList() const { return !edit_list_.empty(); }

  // Tracks that nobody reads may be broken, so their tables are left alone until this is called.
  void ReadTables();
  // The same for a track that the movie can do without. False if it is broken.
  bool TryReadTables();

  Atom atom;
  Atom minf;
  std::string kind;  // Such as "vide".
  uint32_t id;
  bool is_enabled;
  uint32_t ticks;  // Of its samples' times, a second.
  uint16_t language;
  // The first four numbers of its matrix, and its size on the screen, all in 16.16.
  std::array<int32_t, 4> matrix{};
  uint32_t width;
  uint32_t height;
  std::vector<Atom> descriptions;
  std::optional<SampleTable> samples;

 private:
  struct ListedEdit {
    int64_t duration;
    int64_t media_start;  // Negative for a gap.
  };

  void ReadEditList();

  uint32_t movie_ticks_;
  std::vector<ListedEdit> edit_list_;
};

// The ticks a second of an `mvhd` or an `mdhd` atom, at least 1.
uint32_t TicksOf(Fields& header);

}  // namespace kiln::movie
