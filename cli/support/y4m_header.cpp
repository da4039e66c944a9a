#include "support/y4m_header.hpp"

#include <cstdio>
#include <utility>

#include "support/messages.hpp"

namespace kiln::cli {
namespace {

// H.273's primaries, transfer and matrix. It is short, since FFmpeg refuses a header over 95 bytes.
constexpr std::string_view kColorTag = "XH273=";

// With its name. Empty if there is none.
std::string FindTag(std::string_view start, std::string_view name) {
  const std::string_view header = start.substr(0, start.find('\n'));
  const size_t at = header.find(" " + std::string(name));
  if (!header.starts_with("YUV4MPEG2 ") || at == std::string::npos) return "";
  return std::string(header.substr(at + 1, header.find_first_of(" \r", at + 1) - at - 1));
}

}  // namespace

std::string Y4mColorTag(const kiln_color& color) {
  const auto code = [](uint32_t stated) { return stated != 0 ? stated : 2; };
  const std::string codes =
      fmt::format("{},{},{}", code(color.primaries), code(color.transfer), code(color.matrix));
  return codes != "2,2,2" ? fmt::format(" {}{}", kColorTag, codes) : "";
}

kiln_color ReadY4mColor(std::string_view start) {
  kiln_color color{};
  const int count = std::sscanf(FindTag(start, kColorTag).c_str(), "%*[^=]=%3u,%3u,%3u",
                                &color.primaries, &color.transfer, &color.matrix);
  return count == 3 && (color.primaries | color.transfer | color.matrix) <= UINT8_MAX
             ? color
             : kiln_color{};
}

void CheckY4mRate(std::string_view start, const std::string& name) {
  const std::string rate = FindTag(start, "F");
  int length = 0;
  std::sscanf(rate.c_str(), "F%*10[0-9]:%*10[0-9]%n", &length);
  if (std::cmp_not_equal(length, rate.size()))
    throw FileError(name, "its frame rate {} is not a ratio such as F25:1 or F30000:1001",
                    Printable(rate));
}

}  // namespace kiln::cli
