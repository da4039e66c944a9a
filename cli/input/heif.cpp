#include "input/heif.hpp"

#include <array>

#include "support/messages.hpp"

namespace kiln::cli {
namespace {

using namespace std::string_view_literals;

constexpr size_t kLongestHeader = 1 << 20;
constexpr size_t kLargestWithAlpha = 60 << 20;

}  // namespace

bool IsHeif(InputFile& file) {
  const std::string start = file.Peek(12);
  return std::ranges::any_of(
      std::array{"ftypavif", "ftypavis", "ftypheic", "ftypheix", "ftypmif1", "ftypmsf1"},
      [&](const char* brand) { return start.ends_with(brand); });
}

std::optional<HeifAlpha> InspectHeif(InputFile& file) {
  std::string header = file.Peek(kLongestHeader);
  header.resize(std::min(header.size(), header.find("mdat")));
  const auto has = [&](std::string_view text) { return header.find(text) != std::string::npos; };
  if (has("\0\0grid"sv))
    throw FileError(file.name(),
                    "is an image made of tiles, which FFmpeg's libraries do not join; convert it "
                    "to PNG or TIFF first");
  if (!has(":auxiliary:alpha") && !has(":auxid:1")) return std::nullopt;

  HeifAlpha alpha{file.Peek(file.is_live() ? kLargestWithAlpha : SIZE_MAX), has("prem")};
  // The first of these names the main item, and the second starts with the alpha's, in 16 bits.
  const size_t main_item = header.find("pitm\0"sv);
  const size_t reference = header.find("auxl");
  if (main_item != std::string::npos && reference != std::string::npos &&
      std::max(main_item + 10, reference + 6) <= header.size())
    alpha.file.replace(main_item + 8, 2, header, reference + 4, 2);
  return alpha;
}

}  // namespace kiln::cli
