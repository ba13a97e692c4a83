// The only file that includes CLI11, which is slow to compile.
#include <CLI/CLI.hpp>
#include <iostream>

#include "cli/command_tree.hpp"
#include "cli/commands.hpp"

namespace retrace {
namespace {

/// Shows an option whose value may be left out as it is typed: "--name[=VALUE]", where CLI11 has "--name{implied}".
class HelpFormatter : public CLI::Formatter {
 public:
  std::string make_option_name(const CLI::Option* option, bool is_positional) const override {
    const std::string name = CLI::Formatter::make_option_name(option, is_positional);
    const std::size_t brace = name.find('{');
    return brace == std::string::npos ? name : fmt::format("{}[={}]", name.substr(0, brace), option->get_type_name());
  }
};

void take_value(const Option& option, const std::string& value) {
  try {
    if (!option.choices.empty() && !contains(option.choices, value)) {
      fail("'{}' is not one of {}", value, join(option.choices, ", "));
    }
    option.take(value);
  } catch (const Error& error) {
    fail("{}: {}", split(option.names, ',').back(), error.what());
  }
}

void declare_option(CLI::App& app, const Option& option) {
  const std::string help = help_with_choices(option);
  const auto take_all = [&option](const Strings& values) {
    for (const std::string& value : values) take_value(option, value);
    return true;
  };
  if (option.value_name.empty()) {
    app.add_flag_callback(
           option.names, [&option] { option.take({}); }, help)
        ->disable_flag_override();
  } else if (option.implied_value) {
    // As a flag it takes a value after "=" only, and so never swallows the positional argument that follows.
    app.add_flag(fmt::format("{}{{{}}}", option.names, *option.implied_value))
        ->description(help)
        ->type_name(option.value_name)
        ->each([&option](const std::string& value) { take_value(option, value); });
  } else {
    CLI::Option* declared = app.add_option(option.names, CLI::callback_t(take_all), help);
    declared->type_name(option.is_positional() ? "" : option.value_name)->required(option.is_required);
    if (option.repeats && (option.is_positional() || option.takes_several)) {
      declared->expected(1, -1)->allow_extra_args();
    } else {
      declared->multi_option_policy(option.repeats ? CLI::MultiOptionPolicy::TakeAll
                                                   : CLI::MultiOptionPolicy::TakeLast);
    }
  }
}

void declare_command(CLI::App& app, const Command& command, const std::string& version, const Command*& chosen) {
  app.set_version_flag("--version", version);
  app.footer(command.examples.empty() ? "" : "Examples:\n  " + join(command.examples, "\n  "));
  app.preparse_callback([&](std::size_t) { chosen = &command; });
  app.require_subcommand(0, 1);
  for (const Option& option : command.options) declare_option(app, option);
  for (const Command& subcommand : command.subcommands) {
    declare_command(*app.add_subcommand(subcommand.name, subcommand.summary), subcommand, version, chosen);
  }
}

/// Names what the user may have meant by the first mistyped option or command among the words that were left over.
std::string hint_for_unknown(const Strings& left_over, const Command& command) {
  for (const std::string& word : left_over) {
    Strings known;
    if (word.starts_with("--") && word != "--") {
      for (const Option& option : command.options) {
        if (!option.is_positional()) known.push_back(split(option.names, ',').back());
      }
    } else if (!word.starts_with('-')) {
      for (const Command& subcommand : command.subcommands) known.push_back(subcommand.name);
    }
    const std::string name = split(word, '=').front();
    if (!known.empty()) return fmt::format("The nearest to '{}' is '{}'.\n", name, nearest_word(name, known));
  }
  return "";
}

/// In the reverse order, as CLI11 wants them. It would give "--name=" the next word for its value, not an empty one.
Strings words_to_parse(int argc, const char* const* argv) {
  Strings words;
  bool options_ended = false;
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    options_ended = options_ended || word == "--";
    const bool is_empty_option = !options_ended && word.starts_with("--") && word.find('=') == word.size() - 1;
    words.push_back(is_empty_option ? word.substr(0, word.size() - 1) : word);
    if (is_empty_option) words.emplace_back();
  }
  return {words.rbegin(), words.rend()};
}

/// It goes by the words, since the parser may have given up before it came to the flag.
int status_if_unusable(const Command& command, const Strings& words) {
  for (const Option& option : command.options) {
    if (option.status_if_unusable != kExitUnusable && contains(words, option.names)) return option.status_if_unusable;
  }
  return kExitUnusable;
}

}  // namespace

int run_command_line(const Command& program, const std::string& version, int argc, const char* const* argv) {
  const Command* chosen = &program;
  try {
    CLI::App app(program.summary, program.name);
    app.formatter(std::make_shared<HelpFormatter>());
    declare_command(app, program, program.name + " " + version, chosen);
    try {
      app.parse(words_to_parse(argc, argv));
    } catch (const CLI::ParseError& error) {
      if (app.exit(error) == 0) return kExitPassed;
      std::cerr << hint_for_unknown(app.remaining(true), *chosen);
      return status_if_unusable(*chosen, words_to_parse(argc, argv));
    }
    if (chosen->run) return chosen->run();
    std::cerr << app.help();
  } catch (const std::exception& error) {
    std::cout.flush();
    std::fflush(stdout);
    std::cerr << program.name << ": " << error.what() << '\n';
  }
  return status_if_unusable(*chosen, words_to_parse(argc, argv));
}

}  // namespace retrace
