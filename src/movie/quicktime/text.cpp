#include "movie/quicktime/text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cstdio>

namespace kiln::movie {
namespace {

// Codes 128 to 255.
constexpr std::u16string_view kMacRoman =
    u"ÄÅÇÉÑÖÜáàâäãåçéèêëíìîïñóòôöõúùûü†°¢£§•¶ß®©"
    u"™´¨≠ÆØ∞±≤≥¥µ∂∑∏π∫ªºΩæø¿¡¬√ƒ≈∆«»…\u00A0ÀÃÕŒœ–—“”‘’÷◊ÿŸ⁄€‹›ﬁﬂ‡·‚„‰ÂÊÁËÈÍÎÏÌÓÔ\uF8FFÒÚÛÙıˆ˜¯˘˙˚¸"
    u"˝˛ˇ";
static_assert(kMacRoman.size() == 128);

// The Macintosh's language codes, from 0.
constexpr std::string_view kMacLanguages =
    "eng fra deu ita nld swe spa dan por nor heb jpn ara fin ell isl mlt tur hrv zho urd hin tha "
    "kor lit pol hun est lav smi fao fas rus zho nld gle sqi ron ces slk slv yid srp mkd bul ukr "
    "bel uzb kaz aze aze hye kat ron kir tgk tuk mon mon pus kur kas snd bod nep san mar ben asm "
    "guj pan ori mal kan tam tel sin mya khm lao vie ind tgl msa msa amh tir orm som swa kin run "
    "nya mlg epo ";
constexpr uint16_t kFirstWesternCode = 128;
constexpr std::string_view kWesternLanguages = "cym eus cat lat que grn aym tat uig dzo jav ";
// From here on, a code is three letters of five bits.
constexpr uint16_t kFirstPackedCode = 0x400;

constexpr std::chrono::sys_days kEpoch = std::chrono::year(1904) / 1 / 1;

void AppendUtf8(char32_t letter, std::string& to) {
  if (letter < 0x80) {
    to += static_cast<char>(letter);
    return;
  }
  const int more = letter < 0x800 ? 1 : letter < 0x10000 ? 2 : 3;
  to += static_cast<char>(0xFF80 >> more | letter >> 6 * more);
  for (int i = more - 1; i >= 0; --i) to += static_cast<char>(0x80 | (letter >> 6 * i & 0x3F));
}

bool IsUtf8(std::string_view text) {
  int awaited = 0;
  for (const char letter : text) {
    const int ones = std::countl_one(static_cast<uint8_t>(letter));
    if ((awaited > 0) != (ones == 1) || ones > 4) return false;
    awaited = ones == 1 ? awaited - 1 : std::max(ones - 1, 0);
  }
  return awaited == 0;
}

std::string FromUtf16(std::string_view text) {
  const auto unit = [&](size_t at) -> char32_t {
    return at + 1 < text.size()
               ? static_cast<uint8_t>(text[at]) << 8 | static_cast<uint8_t>(text[at + 1])
               : 0;
  };
  std::string result;
  for (size_t at = 0; unit(at) != 0; at += 2) {
    char32_t letter = unit(at);
    if (letter >> 10 == 0x36 && unit(at + 2) >> 10 == 0x37)
      letter = 0x10000 + ((letter & 0x3FF) << 10 | (unit(at += 2) & 0x3FF));
    AppendUtf8(letter, result);
  }
  return result;
}

}  // namespace

// The language is meant to tell the encoding, but writers put UTF-8 under the old codes too.
std::string ToUtf8(std::string_view text) {
  if (text.starts_with("\xFE\xFF")) return FromUtf16(text.substr(2));
  text = text.substr(0, text.find('\0'));
  if (IsUtf8(text)) return std::string(text);
  std::string result;
  for (const char letter : text) {
    const auto code = static_cast<uint8_t>(letter);
    AppendUtf8(code < 128 ? code : kMacRoman[code - 128], result);
  }
  return result;
}

std::string LanguageOf(uint16_t code) {
  if (code < kFirstPackedCode) {
    const std::string_view list = code < kFirstWesternCode ? kMacLanguages : kWesternLanguages;
    const size_t at = size_t{4} * (code < kFirstWesternCode ? code : code - kFirstWesternCode);
    return std::string(at < list.size() ? list.substr(at, 3) : "");
  }
  std::string letters;
  for (const int shift : {10, 5, 0}) letters += static_cast<char>(0x60 + (code >> shift & 31));
  return LanguageCode(letters) != kUndeterminedLanguage ? letters : "";
}

uint16_t LanguageCode(std::string_view letters) {
  if (letters.size() != 3 ||
      !std::ranges::all_of(letters, [](char c) { return c >= 'a' && c <= 'z'; }))
    return kUndeterminedLanguage;
  return static_cast<uint16_t>((letters[0] & 31) << 10 | (letters[1] & 31) << 5 |
                               (letters[2] & 31));
}

std::string DateText(uint64_t seconds) {
  // Some writers count from 1970 instead.
  constexpr auto kUnixEpoch =
      static_cast<uint64_t>(std::chrono::seconds(-kEpoch.time_since_epoch()).count());
  if (seconds < kUnixEpoch) seconds += kUnixEpoch;
  const std::chrono::year_month_day date(kEpoch + std::chrono::days(seconds / 86400 % 2'000'000));
  const auto time = static_cast<int>(seconds % 86400);
  std::array<char, 48> text{};
  std::snprintf(text.data(), text.size(), "%04d-%02u-%02uT%02d:%02d:%02d.000000Z", int{date.year()},
                unsigned{date.month()}, unsigned{date.day()}, time / 3600, time / 60 % 60,
                time % 60);
  return text.data();
}

std::optional<uint64_t> DateSeconds(const std::string& text) {
  int year = 0;
  std::array<unsigned, 5> parts{};
  auto& [month, day, hours, minutes, seconds] = parts;
  int length = 0;
  std::sscanf(text.c_str(), "%4d-%2u-%2u%*1[T ]%2u:%2u:%2u%n", &year, &month, &day, &hours,
              &minutes, &seconds, &length);
  const auto date = std::chrono::year(year) / std::chrono::month(month) / std::chrono::day(day);
  const bool is_utc = text.find_first_not_of(".0123456789Z", length) == std::string::npos;
  if (length == 0 || !is_utc || !date.ok() || year < 1970) return std::nullopt;
  const auto days = static_cast<uint64_t>((std::chrono::sys_days(date) - kEpoch).count());
  return ((days * 24 + hours) * 60 + minutes) * 60 + seconds;
}

}  // namespace kiln::movie
