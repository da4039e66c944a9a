#include "sequence.hpp"

#include <array>
#include <charconv>
#include <climits>
#include <filesystem>
#include <regex>
#include <set>

#include "av.hpp"
#include "messages.hpp"

namespace kiln::cli {

namespace fs = std::filesystem;

std::string PercentPattern(const std::string& pattern) {
  // Hashes count only just before the extension, where no ordinary name has them.
  std::smatch hashes;
  if (av_filename_number_test(pattern.c_str()) != 0 ||
      !std::regex_search(pattern, hashes, std::regex(R"((#+)(\.\w+)$)")))
    return pattern;
  return fmt::format("{}%0{}d{}", std::regex_replace(hashes.prefix().str(), std::regex("%"), "%%"),
                     hashes.length(1), hashes.str(2));
}

bool IsNumberedPattern(const std::string& path) {
  return av_filename_number_test(PercentPattern(path).c_str()) != 0;
}

std::string NumberedPath(const std::string& pattern, int number) {
  std::array<char, PATH_MAX> path{};
  CheckAv(av_get_frame_filename(path.data(), path.size(), PercentPattern(pattern).c_str(), number),
          pattern, "number it");
  return path.data();
}

SequenceNumbers FindSequence(const std::string& pattern) {
  const std::string percent = PercentPattern(pattern);
  const std::string one = NumberedPath(percent, 1'000'000'000);
  const size_t number_at =
      std::ranges::mismatch(one, NumberedPath(percent, 2'000'000'000)).in1 - one.begin();
  // The number may be in a folder's name.
  const size_t name_at = one.rfind('/', number_at) + 1;
  const std::string folder = one.substr(0, name_at);

  std::set<int> numbers;
  std::error_code ignored;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(folder.empty() ? "." : folder, ignored)) {
    const std::string path = folder + entry.path().filename().string();
    int number = -1;
    std::from_chars(path.data() + std::min(number_at, path.size()), path.data() + path.size(),
                    number);
    if (number >= 0 && fs::exists(NumberedPath(percent, number), ignored)) numbers.insert(number);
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
        NumberedPath(percent, *gap + 1), *numbers.rbegin());
  }
  return {*numbers.begin(), static_cast<int>(numbers.size())};
}

}  // namespace kiln::cli
