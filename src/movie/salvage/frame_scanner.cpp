#include "movie/salvage/frame_scanner.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "movie/frame_file.hpp"
#include "movie/quicktime/atoms.hpp"
#include "movie/reader.hpp"

namespace kiln::movie {
namespace {

// What is read of the next frame is wasted, so this is small beside one.
constexpr size_t kWindowBytes = 8 << 10;
// Enough for a filler's header and its first zeros, and for a frame's size and signature.
constexpr size_t kMarkBytes = 2 * kAtomHeaderBytes;
// Enough for a frame's header and its first picture's.
constexpr size_t kHeadersBytes = 512;

// A recorder that was stopped has left a size of 0 there, or one that is too large.
std::optional<uint64_t> StatedEndOfData(const Source& source) {
  const Atom data = Atom(source).Find("mdat");
  if (!data || data.is_cut() || Fields(source.Load(data.offset(), 4)).U32() == 0)
    return std::nullopt;
  return data.end();
}

bool IsFiller(Bytes start) {
  return start.size() >= kMarkBytes && LoadBig<uint32_t>(start.data()) >= kMarkBytes &&
         std::ranges::equal(start.subspan(4, 4), std::string_view("free")) &&
         std::ranges::none_of(start.subspan(kAtomHeaderBytes, kAtomHeaderBytes), std::identity());
}

}  // namespace

FrameScanner::FrameScanner(const Source& source, uint64_t start)
    : source_(&source), position_(start), stated_end_(StatedEndOfData(source)) {
  if (stated_end_ < start) stated_end_.reset();
}

Gap FrameScanner::Next() {
  Gap gap = Search();
  if (gap.ending == Gap::kFrame && !first_header_) first_header_ = HeaderAt(gap.end());
  position_ = gap.end() + gap.next_size;
  gap.frames_before = frames_;
  if (gap.ending == Gap::kFrame) {
    ++frames_;
    if (stated_end_ < position_) stated_end_.reset();
  } else if (gap.ending != Gap::kCutFrame && stated_end_ && *stated_end_ <= gap.end()) {
    // What is left of an index lies after that.
    gap.size = *stated_end_ - std::min(gap.offset, *stated_end_);
    if (gap.is_last()) gap.ending = Gap::kEndOfData;
  }
  return gap;
}

Gap FrameScanner::Search() const {
  std::array<uint8_t, kWindowBytes> window;
  for (uint64_t offset = position_;; offset += kWindowBytes - kMarkBytes) {
    const Bytes bytes = Bytes(window).first(source_->Read(offset, window));
    const bool is_last = bytes.size() < window.size();
    const size_t starts = is_last ? bytes.size() : kWindowBytes - kMarkBytes;
    // Both icpf and free have one letter f, which is quick to search for.
    const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    for (size_t at = text.find('f'); at != std::string_view::npos; at = text.find('f', at + 1)) {
      const size_t before = text[std::max<size_t>(at, 1) - 1] == 'p' ? 7 : 4;
      if (at < before || at - before >= starts) continue;
      if (const auto gap = EndAt(offset + at - before, bytes.subspan(at - before))) return *gap;
    }
    if (is_last) return {{position_, offset + bytes.size() - position_}, Gap::kEndOfFile};
  }
}

// `start` holds the first bytes at that offset.
std::optional<Gap> FrameScanner::EndAt(uint64_t offset, Bytes start) const {
  const bool is_frame = IsProresFrame(start);
  if (!is_frame && !IsFiller(start)) return std::nullopt;
  const Extent gap{position_, offset - position_};
  const auto size = LoadBig<uint32_t>(start.data());
  const uint64_t left = source_->size() - offset;
  if (!is_frame)
    return Gap{gap, Gap::kFiller, static_cast<uint32_t>(std::min<uint64_t>(size, left))};
  if (size > left && (left < kHeadersBytes || HeaderAt(offset))) return Gap{gap, Gap::kCutFrame};
  return HeaderAt(offset) ? std::optional(Gap{gap, Gap::kFrame, size}) : std::nullopt;
}

// Sound may hold the signature by chance, and damage may have spared it.
std::optional<prores::FrameHeader> FrameScanner::HeaderAt(uint64_t offset) const {
  const std::vector<uint8_t> bytes = source_->Load(offset, kHeadersBytes);
  try {
    const prores::FrameHeader header = prores::FrameHeader::Read(bytes);
    const auto picture = prores::PictureHeader::Read(Bytes(bytes).subspan(header.first_picture));
    const prores::FrameHeader& usual = first_header_ ? *first_header_ : header;
    const bool is_sound =
        header.width == usual.width && header.height == usual.height &&
        header.frame_size >= uint64_t{header.first_picture} + picture.picture_size &&
        header.frame_size <= LargestFrameOf(header.ToStreamInfo());
    return is_sound ? std::optional(header) : std::nullopt;
  } catch (const Failure&) {
    return std::nullopt;
  }
}

}  // namespace kiln::movie
