// The layout of a recording, which is a valid movie after every single write.
//
//   while recording:  ftyp wide free  moov  [moof moof ... free] mdat ...  [moof ... free] mdat ...
//   when finished:    ftyp wide mdat ....................................................  moov
//
// Samples are appended to an `mdat` that runs to the end of the file. Each fragment's index goes
// into a shelf that was set aside before them, so it needs no new space on the disk. Finishing
// appends the whole index, and then one small write turns everything before that into a single
// `mdat`.
#pragma once

#include <vector>

#include "movie/quicktime/atoms.hpp"

namespace kiln::movie {

class RecordingFile {
 public:
  // Where the samples that Start takes will lie.
  static constexpr uint64_t kFirstSamplesOffset = 44;

  explicit RecordingFile(Sink& sink) : sink_(sink) {}

  // Where the next bytes will go.
  [[nodiscard]] uint64_t end() const { return end_; }

  // `samples` are those that are known from the start, and `index` announces fragments.
  void Start(Bytes samples, Bytes index);
  // Comes before a fragment's samples, and sees that the shelf has room for its index.
  void BeginFragment(size_t most_index_bytes);
  // If this fails, the next call writes over what it left.
  void Append(Bytes samples);
  void EndFragment(Bytes moof);
  void Finish(Bytes index);

 private:
  struct Extent {
    uint64_t offset;
    size_t size;
  };

  void AddShelf(size_t size);

  Sink& sink_;
  uint64_t end_ = 0;
  bool may_have_leftovers_ = false;
  uint64_t open_mdat_ = 0;  // 0 for none.
  Extent room_{};           // What is left of the shelf.
  std::vector<Extent> provisional_;
};

}  // namespace kiln::movie
