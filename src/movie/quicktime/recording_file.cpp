#include "movie/quicktime/recording_file.hpp"

#include <algorithm>
#include <utility>

namespace kiln::movie {
namespace {

constexpr uint64_t kDataHeaderOffset = 20;
constexpr size_t kDataHeaderBytes = 2 * kAtomHeaderBytes;
// Shelves double in size, so that a short movie wastes little and a long one has few.
constexpr size_t kSmallestShelf = 2 << 10;
constexpr size_t kLargestShelf = 1 << 20;

// These take the same 16 bytes for any size: an empty `wide` atom gives way to a 64-bit size. A
// size of 0 runs to the end of the file.
AtomWriter DataHeader(uint64_t data_bytes, bool is_open = false) {
  AtomWriter out;
  if (data_bytes + kAtomHeaderBytes <= UINT32_MAX) {
    out.Add("wide", [] {});
    out.U32(is_open ? 0 : data_bytes + kAtomHeaderBytes);
    out.Letters("mdat");
  } else {
    out.U32(1);
    out.Letters("mdat");
    out.U64(data_bytes + kDataHeaderBytes);
  }
  return out;
}

void WriteFreeHeader(size_t size, AtomWriter& out) {
  out.U32(size);
  out.Letters("free");
}

}  // namespace

void RecordingFile::Start(Bytes samples, Bytes index) {
  AtomWriter out;
  out.Add("ftyp", [&] {
    out.Letters("qt  ");
    out.U32(0);
    out.Letters("qt  ");
  });
  out.Add("wide", [] {});
  out.Add("free", [] {});
  if (!samples.empty()) out.Add("free", [&] { out.Append(samples); });
  out.Append(index);
  Append(out.bytes());
  provisional_.push_back({end_ - index.size(), index.size()});
}

void RecordingFile::Append(Bytes samples) {
  const bool had_leftovers = std::exchange(may_have_leftovers_, true);
  sink_.Write(end_, samples);
  may_have_leftovers_ = had_leftovers;
  end_ += samples.size();
}

void RecordingFile::BeginFragment(size_t most_index_bytes) {
  const size_t needed = most_index_bytes + kAtomHeaderBytes;
  if (room_.size >= needed) return;
  const size_t doubled = std::clamp(2 * provisional_.back().size, kSmallestShelf, kLargestShelf);
  AddShelf(std::max(doubled, 2 * needed));
}

// The new atoms lie unseen in the open `mdat` until that is given its size.
void RecordingFile::AddShelf(size_t size) {
  AtomWriter out;
  WriteFreeHeader(size, out);
  out.Zeros(size - kAtomHeaderBytes);
  out.Append(DataHeader(0, true).bytes());
  const uint64_t start = end_;
  Append(out.bytes());
  if (open_mdat_ != 0)
    sink_.Write(open_mdat_, DataHeader(start - open_mdat_ - kDataHeaderBytes).bytes());
  open_mdat_ = start + size;
  room_ = {start, size};
  provisional_.push_back({start, size + kDataHeaderBytes});
}

// Likewise, the index lies unseen in the `free` atom until its header replaces that one's.
void RecordingFile::EndFragment(Bytes moof) {
  AtomWriter rest;
  rest.Append(moof.subspan(kAtomHeaderBytes));
  WriteFreeHeader(room_.size - moof.size(), rest);
  sink_.Write(room_.offset + kAtomHeaderBytes, rest.bytes());
  sink_.Write(room_.offset, moof.first(kAtomHeaderBytes));
  room_ = {room_.offset + moof.size(), room_.size - moof.size()};
}

void RecordingFile::Finish(Bytes index) {
  sink_.Write(end_, index);
  if (may_have_leftovers_) {
    AtomWriter cover;
    WriteFreeHeader(0, cover);
    sink_.Write(end_ + index.size(), cover.bytes());
  }
  sink_.Write(kDataHeaderOffset, DataHeader(end_ - kDataHeaderOffset - kDataHeaderBytes).bytes());
  // Programs that search a damaged movie for its index must not find these. Bare zeros would pass
  // for silence there, so each keeps the header of a `free` atom.
  for (const auto& [offset, size] : provisional_) {
    AtomWriter filler;
    filler.Add("free", [&] { filler.Zeros(size - kAtomHeaderBytes); });
    sink_.Write(offset, filler.bytes());
  }
}

}  // namespace kiln::movie
