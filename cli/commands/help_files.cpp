#include "commands/help_files.hpp"

#include <regex>
#include <vector>

#include <fmt/ranges.h>

namespace kiln::cli {
namespace {

std::string Replace(const std::string& text, const char* pattern, const char* with) {
  return std::regex_replace(text, std::regex(pattern), with);
}

std::vector<const CLI::Option*> NamedOptionsOf(const CLI::App& command) {
  return command.get_options([](const CLI::Option* option) { return option->nonpositional(); });
}

bool TakesValue(const CLI::Option& option) { return option.get_expected_min() > 0; }

// With spaces between. Empty if any text will do.
std::string ChoicesOf(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  std::smatch choices;
  if (!std::regex_search(type, choices, std::regex(R"(^\w+(\|\w+)+)"))) return "";
  return Replace(choices.str(), R"(\|)", " ");
}

std::string Roff(const std::string& text) {
  return Replace(Replace(text, R"(\\)", R"(\e)"), "-", R"(\-)");
}

std::string ManualPage(const CLI::App& app) {
  std::string page = fmt::format(
      ".TH FRAMEKILN 1\n.SH NAME\nframekiln \\- {}\n.SH SYNOPSIS\n.B framekiln\n.I "
      "COMMAND\n[OPTION...]\n.SH COMMANDS\n",
      Roff(app.get_description()));
  const auto verbatim = [](const std::string& text) {
    return fmt::format(".PP\n.nf\n{}\n.fi\n", Roff(text));
  };
  for (const CLI::App* command : app.get_subcommands({})) {
    page += fmt::format(".SS {}\n{}\n", command->get_name(), Roff(command->get_description()));
    for (const CLI::Option* option : command->get_options()) {
      if (option == command->get_help_ptr()) continue;
      std::string value = Replace(ChoicesOf(*option), " ", "|");
      if (value.empty() && option->nonpositional() && TakesValue(*option)) value = "VALUE";
      page += fmt::format(".TP\n\\fB{}\\fR {}\n\\&{}\n",
                          Roff(option->get_name(option->get_positional(), option->nonpositional())),
                          value, Roff(option->get_description()));
    }
    if (!command->get_footer().empty()) page += verbatim(command->get_footer());
  }
  return page + ".SH NOTES\n" + verbatim(app.get_footer());
}

std::string BashCompletion(const CLI::App& app) {
  std::vector<std::string> names;
  std::string cases;
  for (const CLI::App* command : app.get_subcommands({})) {
    names.push_back(command->get_name());
    std::string options;
    for (const CLI::Option* option : NamedOptionsOf(*command)) {
      options += " " + option->get_name();
      if (!ChoicesOf(*option).empty())
        cases += fmt::format("    {}:{}:*) words='{}' ;;\n", names.back(), option->get_name(),
                             ChoicesOf(*option));
    }
    cases += fmt::format("    {}:*:-*) words='{}' ;;\n", names.back(), options);
  }
  return fmt::format(R"(_framekiln() {{
  local words=
  ((COMP_CWORD == 1)) && words='{}'
  case ${{COMP_WORDS[1]}}:$3:$2 in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _framekiln framekiln
)",
                     fmt::join(names, " "), cases);
}

std::string ZshCompletion(const CLI::App& app) {
  const auto quoted = [](const std::string& text) {
    return Replace(Replace(text, R"([\[\]:])", R"(\$&)"), "'", R"('\'')");
  };
  std::string commands;
  std::string cases;
  for (const CLI::App* command : app.get_subcommands({})) {
    commands += fmt::format(" '{}[{}]'", command->get_name(), quoted(command->get_description()));
    cases += fmt::format("  {}) _arguments '*:file:_files'", command->get_name());
    for (const CLI::Option* option : NamedOptionsOf(*command)) {
      const std::string choices = ChoicesOf(*option);
      const std::string value = choices.empty() ? ":value:_files" : ":value:(" + choices + ")";
      cases += fmt::format(" '{}[{}]{}'", option->get_name(), quoted(option->get_description()),
                           TakesValue(*option) ? value : "");
    }
    cases += " ;;\n";
  }
  return fmt::format(
      "#compdef framekiln\nif ((CURRENT == 2)); then\n  _values command{}\n  return\nfi\nshift "
      "words\n((CURRENT--))\ncase $words[1] in\n{}esac\n",
      commands, cases);
}

std::string FishCompletion(const CLI::App& app) {
  const auto quoted = [](const std::string& text) { return Replace(text, "'", R"(\')"); };
  std::string lines;
  for (const CLI::App* command : app.get_subcommands({})) {
    lines += fmt::format("complete -c framekiln -n __fish_use_subcommand -f -a {} -d '{}'\n",
                         command->get_name(), quoted(command->get_description()));
    for (const CLI::Option* option : NamedOptionsOf(*command)) {
      const std::string choices = ChoicesOf(*option);
      const std::string value = choices.empty() ? " -r" : " -x -a '" + choices + "'";
      lines +=
          fmt::format("complete -c framekiln -n '__fish_seen_subcommand_from {}' -l {}{} -d '{}'\n",
                      command->get_name(), option->get_lnames().front(),
                      TakesValue(*option) ? value : "", quoted(option->get_description()));
    }
  }
  return lines;
}

}  // namespace

std::string HelpFile(const CLI::App& app, const std::string& kind) {
  if (kind == "man") return ManualPage(app);
  if (kind == "bash") return BashCompletion(app);
  return kind == "zsh" ? ZshCompletion(app) : FishCompletion(app);
}

}  // namespace kiln::cli
