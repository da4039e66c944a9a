// Kinds of option, whose help and errors are in words for people instead of the parser's.
#pragma once

#include <charconv>
#include <cmath>
#include <regex>
#include <string>
#include <utility>
#include <vector>

#include <fmt/ranges.h>
#include <CLI/CLI.hpp>

#include "support/file_names.hpp"

namespace kiln::cli {

// An option whose values are a few names.
template <class Value, class Target>
CLI::Option* AddChoice(CLI::App& app, const char* name, Target& target,
                       const std::vector<std::pair<std::string, Value>>& values, const char* help) {
  std::vector<std::string> names;
  names.reserve(values.size());
  for (const auto& [text, value] : values) names.push_back(text);
  const auto set = [&target, name, values, names](const std::string& text) {
    const auto found = std::ranges::find(names, InLowerCase(text));
    if (found == names.end())
      throw CLI::ValidationError(name,
                                 fmt::format("{} is not one of {}", text, fmt::join(names, ", ")));
    target = values[found - names.begin()].second;
  };
  return app.add_option_function<std::string>(name, set, help)
      ->type_name(fmt::format("{}", fmt::join(names, "|")));
}

inline CLI::Option* AddWord(CLI::App& app, const char* name, std::string& target,
                            const std::vector<std::string>& words, const char* help) {
  std::vector<std::pair<std::string, std::string>> values;
  values.reserve(words.size());
  for (const std::string& word : words) values.emplace_back(word, word);
  return AddChoice<std::string>(app, name, target, values, help);
}

// A decimal number, even with the leading zeros of a frame's name. `kind` follows "is not".
template <class Number>
Number ParseNumber(const char* name, const std::string& text, Number least, Number most,
                   const char* kind) {
  Number number{};
  const char* start = text.data() + (text.starts_with('+') ? 1 : 0);
  const auto [end, error] = std::from_chars(start, text.data() + text.size(), number);
  if (error != std::errc() || *end != 0 || !(number >= least && number <= most))
    throw CLI::ValidationError(name, fmt::format("{} is not {}", text, kind));
  return number;
}

template <class Number, class Target>
CLI::Option* AddNumber(CLI::App& app, const char* name, Target& target, Number least, Number most,
                       const char* kind, const char* help) {
  const auto set = [=, &target](const std::string& text) {
    target = ParseNumber(name, text, least, most, kind);
  };
  return app.add_option_function<std::string>(name, set, help)->type_name("N");
}

// An option for a positive amount, which may end in k, M or G.
template <class Number>
CLI::Option* AddAmount(CLI::App& app, const char* name, Number& target, const char* help) {
  const auto set = [&target, name](const std::string& text) {
    std::smatch parts;
    const bool is_number =
        std::regex_match(text, parts, std::regex(R"((\d{1,15}(?:\.\d{1,9})?)([kKmMgG]?))"));
    const std::map<std::string, double> units{{"", 1}, {"k", 1e3}, {"m", 1e6}, {"g", 1e9}};
    const double amount = is_number ? std::stod(parts[1]) * units.at(InLowerCase(parts[2])) : 0;
    if (amount < 1 || amount > 1e18) {
      throw CLI::ValidationError(name, text + " is not an amount such as 400000, 400k or 1.5M");
    }
    target = static_cast<Number>(std::round(amount));
  };
  return app.add_option_function<std::string>(name, set, help)->type_name("N");
}

}  // namespace kiln::cli
