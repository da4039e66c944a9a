#include "support/sequence.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>
#include <optional>
#include <set>
#include <string_view>

#include "support/messages.hpp"

namespace kiln::cli {
namespace {

namespace fs = std::filesystem;

struct Pattern {
  std::string before;
  size_t digits;
  std::string after;
};

std::string ReplaceAll(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

// Hashes count only just before the extension, where no ordinary name has them.
std::optional<Pattern> ParseHashes(const std::string& path) {
  const size_t end = path.size() - fs::path(path).extension().native().size();
  if (end == 0 || end == path.size() || path[end - 1] != '#') return std::nullopt;
  const size_t start = path.find_last_not_of('#', end - 1) + 1;
  return Pattern{path.substr(0, start), end - start, path.substr(end)};
}

// The last %d, %4d or %04d. Any other percent sign, as in "My%20dog", "50% off" or "50%done", is
// itself: only a number with its leading zero may have a letter after it.
std::optional<Pattern> ParsePercent(const std::string& path) {
  std::optional<Pattern> last;
  for (size_t at = path.find('%'); at != std::string::npos; at = path.find('%', at + 1)) {
    if (path[at + 1] == '%') {
      ++at;
      continue;
    }
    uint8_t digits = 0;
    const char* end = std::from_chars(&path[at + 1], path.data() + path.size(), digits).ptr;
    if (*end != 'd') continue;
    const bool starts_word = std::isalpha(static_cast<unsigned char>(end[1])) != 0;
    if (path[at + 1] != '0' && (digits > 9 || starts_word)) continue;
    last = {ReplaceAll(path.substr(0, at), "%%", "%"), digits, ReplaceAll(end + 1, "%%", "%")};
  }
  return last;
}

std::optional<Pattern> Parse(const std::string& path) {
  const std::optional<Pattern> hashes = ParseHashes(path);
  return hashes ? hashes : ParsePercent(path);
}

}  // namespace

bool IsNumberedPattern(const std::string& path) { return Parse(path).has_value(); }

bool NamesNumberedImages(const std::string& path) {
  std::error_code ignored;
  return IsNumberedPattern(path) && !fs::exists(path, ignored);
}

std::string TextBeforeNumber(const std::string& pattern) { return Parse(pattern).value().before; }

std::string NumberedPath(const std::string& pattern, int number) {
  const auto [before, digits, after] = Parse(pattern).value();
  return fmt::format("{}{:0{}}{}", before, number, std::max<size_t>(digits, 1), after);
}

std::string PercentPattern(const std::string& pattern) {
  const auto [before, digits, after] = Parse(pattern).value();
  return fmt::format("{}%0{}d{}", ReplaceAll(before, "%", "%%"), digits,
                     ReplaceAll(after, "%", "%%"));
}

SequenceNumbers FindSequence(const std::string& pattern) {
  const std::string before = TextBeforeNumber(pattern);
  const size_t number_at = before.size();
  // The number may be in a folder's name.
  const std::string folder = before.substr(0, before.rfind('/') + 1);

  std::set<int> numbers;
  std::error_code ignored;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(folder.empty() ? "." : folder, ignored)) {
    const std::string path = folder + entry.path().filename().string();
    int number = -1;
    std::from_chars(path.data() + std::min(number_at, path.size()), path.data() + path.size(),
                    number);
    if (number >= 0 && fs::exists(NumberedPath(pattern, number), ignored)) numbers.insert(number);
  }
  if (numbers.empty())
    throw FileError(
        pattern,
        "no file is numbered like this; check the folder, the capitals and the count of digits");

  const auto gap = std::ranges::adjacent_find(numbers, [](int a, int b) { return b != a + 1; });
  if (gap != numbers.end()) {
    throw FileError(
        pattern,
        "{} is missing, though the numbers go on to {}; restore it, or move the later images away",
        NumberedPath(pattern, *gap + 1), *numbers.rbegin());
  }
  for (const int number : numbers) {
    const std::string path = NumberedPath(pattern, number);
    if (!fs::is_regular_file(path, ignored) || fs::is_empty(path, ignored))
      throw FileError(pattern, "{} is empty; restore it, or move it and the later images away",
                      path);
  }
  return {*numbers.begin(), static_cast<int>(numbers.size())};
}

}  // namespace kiln::cli
