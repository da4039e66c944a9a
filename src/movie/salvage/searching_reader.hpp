#pragma once

#include <deque>

#include "movie/reader.hpp"
#include "movie/salvage/frame_scanner.hpp"
#include "movie/time.hpp"

namespace kiln::movie {

// What all salvaged movies share: frames that are found by a search, after any that an index lists.
class SearchingReader : public Reader {
 protected:
  using Reader::Reader;

  void StartSearch(uint64_t offset) { scanner_.emplace(source_, offset); }
  [[nodiscard]] const FrameScanner& scanner() const { return *scanner_; }

  // Nothing after the last.
  std::optional<Gap> NextGap() {
    if (!scanner_) return std::nullopt;
    const Gap gap = scanner_->Next();
    if (gap.ending == Gap::kCutFrame) ++labels_.info.salvage.lost_frames;
    if (gap.is_last()) scanner_.reset();
    return gap;
  }

  // Adds the frame that ends a gap, if one does.
  void AddFrameAfter(const Gap& gap) {
    if (gap.ending != Gap::kFrame) return;
    if (found_.empty()) search_start_ = labels_.info.duration;
    found_.push_back({gap.end(), gap.next_size});
    ++labels_.info.frame_count;
    labels_.info.duration = StartOf(found_.size());
  }

  void CountUnknown(const Gap& gap) {
    kiln_salvage& salvage = labels_.info.salvage;
    if (salvage.unknown_bytes == 0) salvage.first_unknown_frame = labels_.info.frame_count;
    salvage.unknown_bytes += gap.size;
  }

  kiln_movie_packet FoundFrame(uint64_t index) override {
    const auto number = static_cast<size_t>(index - labels_.info.salvage.indexed_frames);
    return {.size = static_cast<uint32_t>(found_[number].size),
            .offset = found_[number].offset,
            .time = {StartOf(number), StartOf(number + 1) - StartOf(number)},
            .stream = &labels_.stream};
  }

 private:
  [[nodiscard]] int64_t StartOf(size_t number) const {
    return search_start_ +
           Rate::Of(labels_.stream)
               .TicksFor(static_cast<int64_t>(number), labels_.info.ticks_per_second);
  }

  std::optional<FrameScanner> scanner_;
  std::deque<Extent> found_;
  int64_t search_start_ = 0;
};

}  // namespace kiln::movie
