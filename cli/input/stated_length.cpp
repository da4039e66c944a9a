#include "input/stated_length.hpp"

#include "input/byte_fields.hpp"
#include "input/matroska_header.hpp"

namespace kiln::cli {
namespace {

using namespace std::string_view_literals;

// An AVI file over a gigabyte is several RIFF chunks. One written to a pipe has no sizes.
uint64_t StatedAviLength(InputFile& file) {
  uint64_t end = 0;
  for (std::string chunk = file.header(); chunk.starts_with("RIFF");
       chunk = file.Peek(8, end + end % 2)) {
    const uint64_t size = LittleEndianAt(chunk, 4, 4);
    if (size == 0 || size == UINT32_MAX) break;
    end += end % 2 + 8 + size;
    if (file.is_live()) break;
  }
  return end;
}

// The header's partition says where the footer's starts.
uint64_t StatedMxfLength(std::string_view header) {
  const size_t key = header.find("\x06\x0E\x2B\x34\x02\x05\x01\x01\x0D\x01\x02\x01\x01\x02");
  if (key == std::string::npos) return 0;
  const uint64_t length_byte = BigEndianAt(header, key + 16, 1);
  const uint64_t footer =
      BigEndianAt(header, key + 17 + (length_byte > 0x80 ? length_byte - 0x80 : 0) + 24, 8);
  return footer != 0 ? key + footer + 1 : 0;
}

// In the object of the file's properties, unless that marks it as a broadcast.
uint64_t StatedAsfLength(std::string_view header) {
  const size_t object = header.find("\xA1\xDC\xAB\x8C\x47\xA9\xCF\x11");
  if (object == std::string::npos || (LittleEndianAt(header, object + 88, 4) & 1) != 0) return 0;
  return LittleEndianAt(header, object + 40, 8);
}

// A text transfer may have added a line's end, or a disk its padding.
bool EndsWith(InputFile& file, std::string_view mark) {
  constexpr uint64_t kTailBytes = 4096;
  const std::string tail = file.Peek(kTailBytes, *file.size() - std::min(*file.size(), kTailBytes));
  return std::string_view(tail)
      .substr(0, tail.find_last_not_of("\0\r\n\x1A "sv) + 1)
      .ends_with(mark);
}

}  // namespace

bool IsShorterThanStated(InputFile& file, const std::string& container) {
  if (!file.size()) return false;
  if (container == "gif") return !EndsWith(file, "\0;"sv);
  if (container == "apng") return !EndsWith(file, "IEND\xAE\x42\x60\x82");
  if (container == "avi") return *file.size() < StatedAviLength(file);
  if (container == "asf") return *file.size() < StatedAsfLength(file.header());
  if (container == "mxf") return *file.size() < StatedMxfLength(file.header());
  return container == "matroska" && *file.size() < StatedMatroskaLength(file.header());
}

}  // namespace kiln::cli
