#include "movie/salvage/reader.hpp"

#include "movie/frame_file.hpp"
#include "movie/quicktime/atoms.hpp"
#include "movie/salvage/indexed_reader.hpp"
#include "movie/salvage/unindexed_reader.hpp"

namespace kiln::movie {

std::unique_ptr<Reader> Salvage(const Source& source, const kiln_movie_options& options,
                                Reader::StreamCheck check, Reader* good) {
  RequireArgument(source.size() != Source::kEndless, "salvaging needs the file's size");
  RequireArgument(good == nullptr || (good->labels().info.container == KILN_CONTAINER_QUICKTIME &&
                                      good->labels().stream.codec == KILN_CODEC_PRORES),
                  "the good clip is not ProRes in QuickTime");
  const std::vector<uint8_t> start = source.Load(0, kAtomHeaderBytes);
  // A search finds more in bare frames than their own reader does, which stops at damage.
  if (!IsProresFrame(start)) {
    try {
      // QuickTime's rate and sound need all its fragments, so it is never opened lazily.
      const kiln_movie_options whole{.video_track = options.video_track};
      return SalvageWithIndex(Reader::Open(source, whole, check));
    } catch (const Failure& failure) {
      if (!IsFilesFault(failure) || IsPwv1(start)) throw;
    }
  }
  return SalvageWithoutIndex(source, check, good);
}

}  // namespace kiln::movie
