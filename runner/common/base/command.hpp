#pragma once

#include <concepts>
#include <functional>
#include <limits>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace retrace {

constexpr int kExitPassed = 0;
constexpr int kExitFailed = 1;
/// The arguments or the manifest cannot be used, and nothing ran. An Error that leaves a command gives this.
constexpr int kExitUnusable = 2;
/// What makes `git bisect run` pass over a commit.
constexpr int kExitNoVerdict = 125;

/// An option, a flag or a positional argument.
struct Option {
  std::string names;       ///< "-o,--output", or "MANIFEST" for a positional argument.
  std::string value_name;  ///< Empty for a flag.
  std::string help;
  std::function<void(const std::string&)> take;  ///< Throws an Error for a value that it cannot use.
  bool repeats = false;
  bool takes_several = false;  ///< All words up to the next option are its values, so that a shell pattern serves.
  bool is_required = false;
  Strings choices;
  std::optional<std::string> implied_value;
  int status_if_unusable = kExitUnusable;  ///< A flag that is given puts this in the place of kExitUnusable.

  bool is_positional() const { return !names.starts_with('-'); }
  Option& required();
  Option& one_of(Strings values);
  /// The value may be left out, and is then `value`; where it is given, it must follow "=".
  Option& implies(std::string value);
};

/// How the text of an argument becomes a value. Numbers are decimal and never negative.
void parse_argument(const std::string& text, std::string& target);
void parse_argument(const std::string& text, fs::path& target);
void parse_argument(const std::string& text, double& target);
std::int64_t parse_count(const std::string& text, std::uint64_t most);

template <std::integral T>
void parse_argument(const std::string& text, T& target) {
  target = static_cast<T>(parse_count(text, std::numeric_limits<T>::max()));
}

template <class T>
void parse_argument(const std::string& text, std::optional<T>& target) {
  parse_argument(text, target.emplace());
}

template <class T>
void parse_argument(const std::string& text, std::vector<T>& target) {
  parse_argument(text, target.emplace_back());
}

/// A command as data. The parser, the help, the manual page and the shell completions are all made from it.
/// Options write into variables that must live as long as `run`, which usually owns them through a shared_ptr.
struct Command {
  std::string name;
  std::string summary;
  Strings examples;
  std::function<int()> run;  ///< Empty where a subcommand must be given.
  std::list<Option> options;
  std::vector<Command> subcommands;

  /// A vector takes the option any number of times.
  template <class T>
  Option& option(std::string names, std::string value_name, T& target, std::string help) {
    constexpr bool kIsList = requires { target.emplace_back(); };
    return options.emplace_back(Option{std::move(names), std::move(value_name), std::move(help),
                                       [&target](const std::string& text) { parse_argument(text, target); }, kIsList});
  }

  template <class T>
  Option& positional(const std::string& value_name, T& target, std::string help) {
    return option(value_name, value_name, target, std::move(help));
  }

  Option& flag(std::string names, bool& target, std::string help);
};

}  // namespace retrace
