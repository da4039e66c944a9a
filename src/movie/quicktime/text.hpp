// QuickTime's texts, languages and dates, which come in old forms and new.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kiln::movie {

// From UTF-8, UTF-16 with its mark, or the Macintosh's old code page. It ends at a zero.
std::string ToUtf8(std::string_view text);

inline constexpr uint16_t kUndeterminedLanguage = 0x55C4;
// Three letters of ISO 639-2, or none.
std::string LanguageOf(uint16_t code);
uint16_t LanguageCode(std::string_view letters);

// Between seconds since 1904 and a text such as "2024-05-01T12:00:00.000000Z".
std::string DateText(uint64_t seconds);
std::optional<uint64_t> DateSeconds(const std::string& text);

}  // namespace kiln::movie
