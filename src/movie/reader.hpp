// What every container offers the API. A reader takes one call at a time, and a call that the
// source cuts short can be made again.
#pragma once

#include <memory>
#include <optional>

#include "base/error.hpp"
#include "base/function_ref.hpp"
#include "movie/labels.hpp"
#include "movie/storage.hpp"

namespace kiln::movie {

// Samples of PCM sound that lie back to back in the file.
struct SoundPiece {
  std::optional<uint64_t> offset;  // None for silence.
  int64_t samples;
};

// How a channel's sample is stored.
struct PcmCoding {
  enum Kind : uint8_t { kSigned, kUnsigned, kFloat, kMuLaw, kALaw };

  Kind kind;
  uint32_t bytes;
  bool is_big_endian;

  bool operator==(const PcmCoding&) const = default;
};

class Reader {
 public:
  // Refuses a stream that is over the caller's limits.
  using StreamCheck = FunctionRef<void(const kiln_stream_info&)>;

  // Finds what kind of file it is, and reads as far as its first frame.
  static std::unique_ptr<Reader> Open(const Source& source, const kiln_movie_options& options,
                                      StreamCheck check);
  virtual ~Reader() = default;

  [[nodiscard]] const Source& source() const { return source_; }
  [[nodiscard]] const Labels& labels() const { return labels_; }

  // Reads on in a file that has no index, until it has found this many frames or its end.
  virtual void FindFrames(uint64_t count) = 0;
  // These refuse an index past the end.
  kiln_movie_packet Frame(uint64_t index);
  virtual kiln_movie_packet SoundPacket(uint32_t track, uint64_t index);
  virtual SoundPiece SoundAt(uint32_t track, int64_t position);
  [[nodiscard]] virtual PcmCoding CodingOf(uint32_t track) const;

  // These three show how the file was recorded. The first counts samples as they are stored,
  // whatever the edit list plays, and the second is of the first frame's timecode.
  virtual SoundPiece StoredSoundAt(uint32_t track, int64_t position) {
    return SoundAt(track, position);
  }
  virtual std::optional<uint64_t> TimecodeOffset() { return std::nullopt; }
  // Whether any frames that lie after the last one would be ones that the index has yet to list.
  [[nodiscard]] virtual bool may_have_more_frames() const { return false; }

 protected:
  explicit Reader(const Source& source) : source_(source) {}

  // Checks the labels' stream, and sets what follows from it.
  void CompleteLabels(StreamCheck check);

  // Of those that have been found.
  virtual kiln_movie_packet FoundFrame(uint64_t index) = 0;

  const Source& source_;
  Labels labels_;
};

// Several times what any encoder can fill.
uint64_t LargestFrameOf(const kiln_stream_info& stream);

// Whether a failure lies in the file's contents, as against in reaching them.
bool IsFilesFault(const Failure& failure);

// Throws for a frame of which only this many bytes are in the file.
[[noreturn]] void FailCutOff(uint64_t index, uint64_t present, uint64_t size);

// What a ProRes frame at this offset says of its stream.
kiln_stream_info ProbeProres(const Source& source, uint64_t offset, uint64_t size);

}  // namespace kiln::movie
