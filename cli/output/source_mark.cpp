#include "output/source_mark.hpp"

#include <sys/xattr.h>

#include <array>
#include <tuple>

extern "C" {
#include <libavutil/crc.h>
}

#include "input/input_file.hpp"
#include "support/messages.hpp"
#include "support/sequence.hpp"

namespace kiln::cli {
namespace {

constexpr const char* kAttribute = "user.framekiln.source";
constexpr size_t kSampleBytes = 1 << 16;

// The size, and a checksum of bytes from the start, the middle and the end. Names and dates are
// left out, since they change when a card is copied. Numbered images go by the one in the middle.
std::string FingerprintOf(const std::string& input) {
  std::string path = input;
  if (NamesNumberedImages(input)) {
    const auto [first, count] = FindSequence(input);
    path = NumberedPath(input, first + count / 2);
  }
  InputFile file(path);
  const uint64_t size = file.size().value_or(0);
  const uint64_t last = size - std::min<uint64_t>(size, kSampleBytes);
  uint32_t checksum = 0;
  for (const uint64_t offset : {uint64_t{0}, last / 2, last}) {
    const std::string bytes = file.Peek(kSampleBytes, offset);
    checksum = av_crc(av_crc_get_table(AV_CRC_32_IEEE), checksum,
                      reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  }
  return fmt::format("{}:{:08x}", size, checksum);
}

}  // namespace

SourceMark::SourceMark(const std::string& input) : fingerprint_(FingerprintOf(input)) {}

void SourceMark::PutOn(const std::string& output) const {
  std::ignore = setxattr(output.c_str(), kAttribute, fingerprint_.data(), fingerprint_.size(), 0);
}

bool SourceMark::DiffersFromThatOf(const std::string& output) const {
  std::array<char, 64> mark{};
  const ssize_t size = getxattr(output.c_str(), kAttribute, mark.data(), mark.size());
  return size > 0 && std::string_view(mark.data(), size) != fingerprint_;
}

}  // namespace kiln::cli
