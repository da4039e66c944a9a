#include "movie/reader.hpp"

#include <array>
#include <tuple>

#include "movie/frame_file.hpp"
#include "movie/quicktime/reader.hpp"
#include "prores/codec.hpp"

namespace kiln::movie {
namespace {

[[noreturn]] void FailWithoutSound() {
  Fail(KILN_ERROR_INVALID_ARGUMENT, "the movie has no sound");
}

std::unique_ptr<Reader> OpenByContents(const Source& source, const kiln_movie_options& options,
                                       Reader::StreamCheck check) {
  const std::vector<uint8_t> start = source.Load(0, 8);
  if (start.empty()) Fail(KILN_ERROR_CORRUPT, "the file is empty");
  if (IsPwv1(start)) return ReadPwv1(source);
  if (IsProresFrame(start)) return ReadBareProres(source);
  if (IsQuickTime(start)) return ReadQuickTime(source, options, check);
  Fail(KILN_ERROR_UNSUPPORTED, "not a PWV1 file, a QuickTime movie or bare ProRes frames");
}

}  // namespace

std::unique_ptr<Reader> Reader::Open(const Source& source, const kiln_movie_options& options,
                                     StreamCheck check) {
  std::unique_ptr<Reader> reader = OpenByContents(source, options, check);
  reader->CompleteLabels(check);
  return reader;
}

void Reader::CompleteLabels(StreamCheck check) {
  labels_.stream.struct_size = labels_.declared.struct_size = sizeof(kiln_stream_info);
  const kiln_stream_info& stream = labels_.stream;
  if (stream.codec == kiln_codec{}) return;
  check(stream);
  const bool has_alpha = stream.alpha_depth != 0 && stream.is_opaque == 0;
  const int depth = stream.bit_depth != 0 ? static_cast<int>(stream.bit_depth) : 16;
  labels_.info.format = PixelFormat::Planar(stream.chroma, depth, has_alpha).id();
}

kiln_movie_packet Reader::Frame(uint64_t index) {
  FindFrames(std::max(index, index + 1));
  RequireArgument(index < labels_.info.frame_count, "the movie has ", labels_.info.frame_count,
                  " frames, and so no frame ", index);
  const kiln_movie_packet frame = FoundFrame(index);
  const uint64_t limit = LargestFrameOf(*frame.stream);
  if (frame.size > limit) {
    Fail(KILN_ERROR_OVER_LIMIT, "frame ", index, " claims ", frame.size,
         " bytes, over the limit of ", limit, " for its size");
  }
  const uint64_t present = source_.size() - std::min(frame.offset, source_.size());
  if (present < frame.size || frame.offset > source_.size()) FailCutOff(index, present, frame.size);
  return frame;
}

kiln_movie_packet Reader::SoundPacket(uint32_t /*track*/, uint64_t /*index*/) {
  FailWithoutSound();
}
SoundPiece Reader::SoundAt(uint32_t /*track*/, int64_t /*position*/) { FailWithoutSound(); }
PcmCoding Reader::CodingOf(uint32_t /*track*/) const { FailWithoutSound(); }

uint64_t LargestFrameOf(const kiln_stream_info& stream) {
  return std::min<uint64_t>(uint64_t{32} * (stream.width + 256) * (stream.height + 256), INT32_MAX);
}

bool IsFilesFault(const Failure& failure) {
  return IsOneOf(failure.status(),
                 {KILN_ERROR_CORRUPT, KILN_ERROR_UNSUPPORTED, KILN_ERROR_OVER_LIMIT});
}

void FailCutOff(uint64_t index, uint64_t present, uint64_t size) {
  Fail(KILN_ERROR_CORRUPT, "the file is cut off ", present, " bytes into frame ", index,
       ", which has ", size);
}

kiln_stream_info ProbeProres(const Source& source, uint64_t offset, uint64_t size) {
  // The frame's size and signature come first, and then the header, which starts with its own size.
  constexpr size_t kPrefixBytes = 8;
  constexpr size_t kSmallestHeader = 20;
  std::array<uint8_t, 2> field{};
  std::ignore = source.Read(offset + kPrefixBytes, field);
  const size_t wanted =
      kPrefixBytes + std::max<size_t>(LoadBig<uint16_t>(field.data()), kSmallestHeader);
  kiln_stream_info stream = prores::kCodec.probe(
      source.Load(offset, static_cast<size_t>(std::min<uint64_t>(wanted, size))));
  stream.found_color = stream.color;
  return stream;
}

}  // namespace kiln::movie
