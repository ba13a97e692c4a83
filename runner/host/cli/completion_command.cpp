#include <algorithm>
#include <memory>

#include "cli/command_tree.hpp"
#include "cli/commands.hpp"
#include "manifest/presets.hpp"

namespace retrace {
namespace {

using CommandPaths = std::vector<CommandPath>;

Strings values_to_offer(const Option& option) {
  if (option.value_name == "BACKEND") return preset_backend_names();
  if (option.value_name == "LANE") return preset_lane_names();
  return option.choices;
}

bool takes_path(const Option& option) {
  if (option.is_positional()) return option.choices.empty();
  return contains(Strings{"FILE", "DIR", "MANIFEST", "TRACE"}, option.value_name) ||
         option.value_name.ends_with(".png");
}

/// A command's options, and those that the parser adds to every command.
std::vector<Option> options_to_offer(const Command& command) {
  std::vector<Option> options(command.options.begin(), command.options.end());
  options.push_back({.names = "-h,--help", .help = "Print the options and examples"});
  options.push_back({.names = "--version", .help = "Print the version"});
  return options;
}

std::string shell_word(const std::string& word) { return shell_line({word}); }

constexpr std::string_view kBashCompletion = R"(# shellcheck shell=bash
_retrace() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} option=${{COMP_WORDS[COMP_CWORD - 1]}} path=retrace word words options
  if [[ $current == = ]]; then  # Bash makes "=" a word of its own.
    option+='=' current=''
  elif [[ $option == = ]]; then
    option=${{COMP_WORDS[COMP_CWORD - 2]}}=
  fi
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case "$path $word" in {}) path+=" $word" ;; esac
  done
  case "$path $option" in
{}    *)
      case $path in
{}      esac
      [[ $current != -* ]] || words=$options ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _retrace retrace
)";

std::string bash_value_branch(const CommandPath& path, const Option& option) {
  Strings patterns;
  for (const std::string& name : split(option.names, ',')) {
    if (name.starts_with("--")) patterns.push_back(shell_word(path.words + " " + name + "="));
    if (!option.implied_value) patterns.push_back(shell_word(path.words + " " + name));
  }
  return fmt::format("    {}) words={}{} ;;\n", join(patterns, " | "), shell_word(join(values_to_offer(option), " ")),
                     takes_path(option) ? "" : "; compopt +o default 2>/dev/null");
}

std::string bash_completion(const CommandPaths& paths) {
  Strings patterns;
  std::string value_branches;
  std::string command_branches;
  for (const CommandPath& path : paths) {
    patterns.push_back(shell_word(path.words));
    Strings words;
    Strings options;
    for (const Command& subcommand : path.command.subcommands) words.push_back(subcommand.name);
    for (const Option& option : options_to_offer(path.command)) {
      if (option.is_positional()) {
        std::ranges::copy(option.choices, std::back_inserter(words));
        continue;
      }
      std::ranges::copy(split(option.names, ','), std::back_inserter(options));
      if (!option.value_name.empty()) value_branches += bash_value_branch(path, option);
    }
    command_branches += fmt::format("        {}) words={} options={} ;;\n", patterns.back(),
                                    shell_word(join(words, " ")), shell_word(join(options, " ")));
  }
  patterns.erase(patterns.begin());
  return fmt::format(kBashCompletion, join(patterns, " | "), value_branches, command_branches);
}

/// What zsh's _arguments is told of an option, once for each of its names.
Strings zsh_specifications(const Option& option) {
  const Strings values = values_to_offer(option);
  const std::string action = !values.empty() ? "(" + join(values, " ") + ")" : takes_path(option) ? "_files" : " ";
  const std::string value = fmt::format(":{}:{}", backslashed(option.value_name, ":"), action);
  const char* repeats = option.repeats ? "*" : "";
  if (option.is_positional()) return {repeats + value};
  Strings specifications;
  for (const std::string& name : split(option.names, ',')) {
    const bool is_flag = option.value_name.empty();
    const char* joint = is_flag ? "" : option.implied_value ? "=-" : name.starts_with("--") ? "=" : "+";
    specifications.push_back(fmt::format("{}{}{}[{}]{}{}", repeats, name, joint, backslashed(option.help, "[]:\\"),
                                         option.implied_value ? ":" : "", is_flag ? "" : value));
  }
  return specifications;
}

std::string zsh_function(const CommandPath& path) {
  const std::string name = "_" + join(split(path.words, ' '), "__");
  std::string text = fmt::format("{}() {{\n  local context state state_descr line\n  local -A opt_args\n", name);
  text += "  _arguments";
  for (const Option& option : options_to_offer(path.command)) {
    for (const std::string& specification : zsh_specifications(option)) text += " \\\n    " + shell_word(specification);
  }
  if (path.command.subcommands.empty()) return text + "\n}\n";
  Strings commands;
  for (const Command& command : path.command.subcommands) commands.push_back(command.name + ":" + command.summary);
  return text + fmt::format(R"( \
    ': :->command' '*:: :->rest' && return
  local -a subcommands=({})
  case $state in
    command) _describe command subcommands ;;
    rest) (( $+functions[{name}__$words[1]] )) && {name}__$words[1] ;;
  esac
}}
)",
                            shell_line(commands), fmt::arg("name", name));
}

std::string zsh_completion(const CommandPaths& paths) {
  std::string text = "#compdef retrace\n";
  for (const CommandPath& path : paths) text += zsh_function(path);
  return text + "if [[ $funcstack[1] == _retrace ]]; then _retrace \"$@\"; else compdef _retrace retrace; fi\n";
}

constexpr std::string_view kFishCompletion = R"(function __retrace_in
    set -l path retrace
    for word in (commandline -opc)[2..]
        contains -- "$path $word" {}; and set path "$path $word"
    end
    test "$path" = "$argv"
end
)";

std::string fish_word(std::string_view text) { return "'" + backslashed(text, "'\\") + "'"; }

std::string fish_option(const Option& option) {
  std::string text;
  if (!option.is_positional()) {
    for (const std::string& name : split(option.names, ',')) {
      text += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
    }
    if (!option.value_name.empty() && !option.implied_value) text += " -r";
  }
  if (!option.value_name.empty()) text += takes_path(option) ? " -F" : " -f";
  if (const Strings values = values_to_offer(option); !values.empty()) text += " -a " + fish_word(join(values, " "));
  return text + " -d " + fish_word(option.help);
}

std::string fish_completion(const CommandPaths& paths) {
  Strings known;
  std::string lines;
  for (const CommandPath& path : paths) {
    known.push_back(fish_word(path.words));
    const std::string start = "complete -c retrace -n " + fish_word("__retrace_in " + path.words);
    for (const Command& command : path.command.subcommands) {
      lines += fmt::format("{} -f -a {} -d {}\n", start, command.name, fish_word(command.summary));
    }
    for (const Option& option : options_to_offer(path.command)) lines += start + fish_option(option) + "\n";
  }
  return fmt::format(kFishCompletion, join(known, " ")) + lines;
}

int print_completion(const std::string& shell) {
  const Command program = retrace_program();
  const auto completion = shell == "bash" ? bash_completion : shell == "zsh" ? zsh_completion : fish_completion;
  fmt::print("{}", completion(all_commands(program)));
  return kExitPassed;
}

}  // namespace

Command completion_command() {
  const auto shell = std::make_shared<std::string>();
  Command command{.name = "completion",
                  .summary = "Print a script that completes retrace's commands and options in a shell",
                  .examples = {"retrace completion bash > ~/.local/share/bash-completion/completions/retrace",
                               "retrace completion fish | source"},
                  .run = [shell] { return print_completion(*shell); }};
  command.positional("SHELL", *shell, "The shell").one_of({"bash", "zsh", "fish"}).required();
  return command;
}

}  // namespace retrace
