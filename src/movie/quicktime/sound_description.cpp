#include "movie/quicktime/sound_description.hpp"

#include <bit>
#include <cmath>

#include "base/math.hpp"
#include "movie/pcm.hpp"
#include "movie/quicktime/speakers.hpp"

namespace kiln::movie {
namespace {

// Where the extensions start in a description's body, by its version.
constexpr size_t kExtensionsAt[] = {28, 44, 64};

// The flags of version 2.
constexpr uint32_t kIsFloat = 1;
constexpr uint32_t kIsBigEndian = 2;
constexpr uint32_t kIsSigned = 4;
constexpr uint32_t kIsPacked = 8;

std::optional<PcmCoding> CodingOf(const std::string& codec, const Atom& extensions, uint32_t bits,
                                  uint32_t flags) {
  const bool is_big = extensions.Find("wave").Find("enda").Load().U16() != 1;
  if (codec == "sowt") return {{PcmCoding::kSigned, bits / 8, false}};
  if (codec == "twos") return {{PcmCoding::kSigned, bits / 8, true}};
  if (codec == "raw " || codec == "NONE")
    return {{bits == 8 ? PcmCoding::kUnsigned : PcmCoding::kSigned, bits / 8, true}};
  if (codec == "in24") return {{PcmCoding::kSigned, 3, is_big}};
  if (codec == "in32") return {{PcmCoding::kSigned, 4, is_big}};
  if (codec == "fl32") return {{PcmCoding::kFloat, 4, is_big}};
  if (codec == "fl64") return {{PcmCoding::kFloat, 8, is_big}};
  if (codec == "ulaw") return {{PcmCoding::kMuLaw, 1, false}};
  if (codec == "alaw") return {{PcmCoding::kALaw, 1, false}};
  if (codec == "ipcm" || codec == "fpcm") {
    Fields format = extensions.Find("pcmC").Load();
    const bool is_little = (format.Skip(kVersionBytes).U8() & 1) != 0;
    return {
        {codec == "fpcm" ? PcmCoding::kFloat : PcmCoding::kSigned, format.U8() / 8U, !is_little}};
  }
  if (codec != "lpcm") return std::nullopt;
  const PcmCoding::Kind whole =
      (flags & kIsSigned) != 0 ? PcmCoding::kSigned : PcmCoding::kUnsigned;
  return {
      {(flags & kIsFloat) != 0 ? PcmCoding::kFloat : whole, bits / 8, (flags & kIsBigEndian) != 0}};
}

bool IsReadable(const PcmCoding& coding) {
  if (coding.kind == PcmCoding::kFloat) return IsOneOf(coding.bytes, {4, 8});
  return coding.kind == PcmCoding::kSigned ? IsOneOf(coding.bytes, {1, 2, 3, 4})
                                           : coding.bytes == 1;
}

}  // namespace

SoundDescription::SoundDescription(const Atom& description, uint32_t ticks) {
  Fields fields = description.Load();
  const uint32_t version = std::min<uint32_t>(fields.Skip(8).U16(), 2);
  facts.channels = fields.Skip(6).U16();
  uint32_t bits = fields.U16();
  // This field holds only the low 16 bits of a rate, and the time scale is usually all of it.
  const uint32_t low_rate = fields.Skip(4).U32() >> 16;
  facts.sample_rate = low_rate == 0 || low_rate == ticks % (1 << 16) ? ticks : low_rate;
  uint32_t flags = 0;
  if (version == 1) {
    samples_per_packet = fields.U32();
    bytes_per_packet = fields.Skip(4).U32();
  } else if (version == 2) {
    const auto rate = std::bit_cast<double>(fields.Skip(4).Next(8));
    facts.sample_rate =
        rate >= 1 && rate <= kMaxSampleRate ? static_cast<uint32_t>(std::lround(rate)) : 0;
    facts.channels = fields.U32();
    bits = fields.Skip(4).U32();
    flags = fields.U32();
    bytes_per_packet = fields.U32();
    samples_per_packet = fields.U32();
  } else if (description.type() == "ima4") {
    samples_per_packet = 64;
    bytes_per_packet = 34 * facts.channels;
  }

  const Atom extensions = description.After(kExtensionsAt[version]);
  Printable(description.type()).copy(facts.codec, 4);
  pcm = CodingOf(description.type(), extensions, bits, flags);
  facts.format = pcm ? FormatFor(*pcm) : KILN_SOUND_COMPRESSED;
  const bool is_padded =
      pcm && version == 2 &&
      bytes_per_packet != uint64_t{pcm->bytes} * facts.channels * samples_per_packet;
  if (facts.channels == 0 || facts.channels > kMaxChannels || facts.sample_rate == 0 ||
      facts.sample_rate > kMaxSampleRate || (pcm && !IsReadable(*pcm)) || is_padded) {
    facts.format = KILN_SOUND_UNREADABLE;
    return;
  }
  const Atom chan = extensions.Find("chan");
  ReadSpeakers(chan ? chan : extensions.Find("wave").Find("chan"), facts);
}

// Version 2 holds every format, rate and count of channels, and is what Apple's own programs write.
void WriteSoundDescription(const kiln_sound_track& track, AtomWriter& out) {
  const uint32_t bytes = BytesOf(track.format);
  out.Add("lpcm", [&] {
    out.U64(1);  // The data reference.
    out.U16(2, 0, 0, 0, 3, 16, -2, 0);
    out.U32(1 << 16, kAtomHeaderBytes + kExtensionsAt[2]);
    out.U64(std::bit_cast<uint64_t>(static_cast<double>(track.sample_rate)));
    out.U32(track.channels, 0x7F000000, 8 * bytes,
            kIsPacked | (track.format == KILN_SOUND_F32 ? kIsFloat : kIsSigned),
            bytes * track.channels, 1);
    WriteSpeakers(track, out);
  });
}

}  // namespace kiln::movie
