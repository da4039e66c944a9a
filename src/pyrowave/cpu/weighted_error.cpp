#include "pyrowave/cpu/weighted_error.hpp"

#include <vector>

#include "pyrowave/cpu/analysis.hpp"
#include "pyrowave/cpu/band_reader.hpp"
#include "pyrowave/ladder.hpp"

namespace kiln::pyrowave {

std::array<double, kColorComponents> MeasureWeightedError(const Layout& layout,
                                                          const PictureView& source,
                                                          const Conversion& conversion,
                                                          FrameIndex& frame, const Simd& simd) {
  const auto gain_of = [&](const Band& band) {
    return LiftingGain(band, layout.FinestLevel(band.component));
  };
  std::vector<BandReader> readers;
  for (const Band& band : layout.bands()) {
    readers.emplace_back(simd, band, gain_of(band)).Open(frame, 0);
  }

  std::array<double, kColorComponents> errors{};
  const auto compare = [&](const Band& band, int column, int strip_row, const Strip& original) {
    Strip scratch;
    const Strip& decoded = readers[band.index].Read(column, strip_row, scratch);
    double sum = 0;
    for (int y = 0; y < std::min(kStripRows, band.height - strip_row * kStripRows); ++y) {
      for (int x = 0; x < std::min(kBlockSide, band.width - column * kBlockSide); ++x) {
        const double difference = original.rows[y][x] - decoded.rows[y][x];
        sum += difference * difference;
      }
    }
    const double root = ErrorWeightRoot(band, layout.chroma()) / gain_of(band);
    errors[band.component] += root * root * sum;
  };
  PictureLoad load;
  load.Open(source, conversion, {{layout.width(), layout.height()}, source.field_count()});
  PictureAnalysis analysis(simd, layout, kCoarsestLevel);
  analysis.Prepare(load);
  analysis.Run({0, kColorComponents}, {0, DivCeil(layout.BandHeight(kCoarsestLevel), kStripRows)},
               compare, nullptr);

  for (const BandReader& reader : readers) {
    if (reader.short_block() != FrameIndex::kAbsent) frame.NoteShortSigns(reader.short_block());
  }
  return errors;
}

}  // namespace kiln::pyrowave
