#include "movie/pcm.hpp"

#include <algorithm>
#include <array>

namespace kiln::movie {
namespace {

// The two laws of ITU-T G.711 keep a sign, an exponent of three bits and a mantissa of four.
int FromMuLaw(uint8_t code) {
  const int bits = code ^ 0xFF;
  const int size = (((bits & 15) * 8 + 132) << (bits >> 4 & 7)) - 132;
  return (bits & 0x80) != 0 ? -size : size;
}

int FromALaw(uint8_t code) {
  const int bits = code ^ 0x55;
  const int exponent = bits >> 4 & 7;
  const int size =
      exponent == 0 ? (bits & 15) * 16 + 8 : ((bits & 15) * 16 + 264) << (exponent - 1);
  return (bits & 0x80) != 0 ? size : -size;
}

int16_t FromByte(uint8_t code, PcmCoding::Kind kind) {
  if (kind == PcmCoding::kMuLaw) return static_cast<int16_t>(FromMuLaw(code));
  if (kind == PcmCoding::kALaw) return static_cast<int16_t>(FromALaw(code));
  return static_cast<int16_t>((kind == PcmCoding::kUnsigned ? code ^ 0x80 : code) << 8);
}

void Convert(uint8_t* from, const PcmCoding& coding, uint8_t* to) {
  if (coding.is_big_endian) std::reverse(from, from + coding.bytes);
  if (coding.bytes == 1) {
    StoreLittle(to, FromByte(*from, coding.kind));
  } else if (coding.bytes == 8) {
    StoreLittle(to, static_cast<float>(LoadLittle<double>(from)));
  } else {
    std::copy_n(from, coding.bytes, to);
  }
}

}  // namespace

kiln_sound_format FormatFor(const PcmCoding& coding) {
  if (coding.kind == PcmCoding::kFloat) return KILN_SOUND_F32;
  if (coding.bytes <= 2) return KILN_SOUND_S16;
  return coding.bytes == 3 ? KILN_SOUND_S24 : KILN_SOUND_S32;
}

bool ReadPcm(const Source& source, uint64_t offset, const PcmCoding& coding, MutableBytes to) {
  const size_t each = BytesOf(FormatFor(coding));
  size_t done = 0;
  if (each == coding.bytes && !coding.is_big_endian) {
    done = source.Read(offset, to) / each * each;
  } else {
    std::array<uint8_t, 24 << 10> stored;  // Whole values of any width.
    for (size_t count = stored.size(); done < to.size() && count == stored.size();
         offset += count) {
      const size_t wanted = std::min(stored.size() / coding.bytes, (to.size() - done) / each);
      count = source.Read(offset, std::span(stored).first(wanted * coding.bytes));
      for (size_t at = 0; at + coding.bytes <= count; at += coding.bytes, done += each)
        Convert(&stored[at], coding, &to[done]);
    }
  }
  std::ranges::fill(to.subspan(done), 0);
  return done == to.size();
}

}  // namespace kiln::movie
