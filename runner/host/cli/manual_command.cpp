#include "cli/command_tree.hpp"
#include "cli/commands.hpp"

namespace retrace {
namespace {

constexpr std::string_view kManualStart = R"(.SH NAME
retrace \- trace regression suite for graphics drivers
.SH SYNOPSIS
.B retrace
.I COMMAND
.RI [ OPTIONS ]
.RI [ ARGUMENTS ]
.SH DESCRIPTION
retrace replays a recorded trace through a graphics driver to one call, and holds the picture against a golden.
A manifest lists the cases.
A row is one case on one backend in one lane.
.PP
Every command takes
.B \-\-help
and
.BR \-\-version .
.SH COMMANDS
)";

constexpr std::string_view kManualEnd = R"(.SH EXIT STATUS
.TP
.B 0
All passed.
.TP
.B 1
A row did not pass.
.TP
.B 2
The arguments or the manifest cannot be used, and nothing ran.
.PP
.B retrace cases
and
.B retrace piglit compare
keep the statuses of the programs that they stand in for.
.SH ENVIRONMENT
.TP
.B RETRACE_CACHE_DIR
The folder of unpacked traces, downloads and plans (default: retrace in the XDG cache folder).
.TP
.B RETRACE_CACHE_LIMIT
Its size (default: 20G).
.TP
.B RETRACE_UNPACK_LIMIT
The most that an archive may unpack to, and the largest download (default: 64G).
.TP
.BR RETRACE_UPDATE_GOLDENS ", " RETRACE_FAST_FORWARD ", " RETRACE_RETRIES
As the options of these names, also under CTest.
.PP
fixtures.md has the variables for downloads, and formats.md those that name outside tools.
.SH FILES
Below the prefix of the installation:
.TP
.I share/doc/retrace/
The whole manual.
.TP
.I share/retrace/manifest.schema.json
The JSON Schema of a manifest.
.SH SECURITY
A trace is code for the driver, and a manifest can name libraries and programs.
The worker process is no sandbox.
Run only what you trust.
.SH SEE ALSO
.BR apitrace (1),
.BR ctest (1)
)";

/// Text that roff prints as it is, and that can be pasted into a shell.
std::string roff_text(std::string_view text) {
  std::string roff = "\\&";
  for (const char letter : text) {
    switch (letter) {
      case '\\':
        roff += "\\e";
        break;
      case '-':
        roff += "\\-";
        break;
      case '\'':
        roff += "\\(aq";
        break;
      case '`':
        roff += "\\(ga";
        break;
      default:
        roff += letter;
    }
  }
  return roff;
}

std::string usage_of(const CommandPath& path) {
  std::string usage = path.words;
  std::string arguments;
  bool has_options = false;
  for (const Option& option : path.command.options) {
    const std::string name = option.names + (option.repeats ? "..." : "");
    if (option.is_positional()) arguments += option.is_required ? " " + name : " [" + name + "]";
    has_options = has_options || !option.is_positional();
  }
  if (has_options) usage += " [OPTIONS]";
  return usage + arguments + (path.command.subcommands.empty() ? "" : " COMMAND");
}

std::string option_paragraph(const Option& option) {
  std::string heading = fmt::format("\\fB{}\\fR", roff_text(join(split(option.names, ','), ", ")));
  const std::string value = fmt::format("\\fI{}\\fR", roff_text(option.value_name));
  if (option.is_positional()) {
    heading = value;
  } else if (!option.value_name.empty()) {
    heading += option.implied_value ? "[=" + value + "]" : " " + value;
  }
  return fmt::format(".TP\n{}\n{}\n", heading, roff_text(help_with_choices(option)));
}

std::string command_section(const CommandPath& path) {
  std::string section = fmt::format(".SS \"{}\"\n{}.\n", roff_text(usage_of(path)), roff_text(path.command.summary));
  for (const Option& option : path.command.options) section += option_paragraph(option);
  if (!path.command.subcommands.empty()) return section;
  section += ".PP\nExamples:\n.RS\n.EX\n";
  for (const std::string& example : path.command.examples) section += roff_text(example) + "\n";
  return section + ".EE\n.RE\n";
}

int print_manual() {
  const Command program = retrace_program();
  fmt::print(".TH RETRACE 1 \"\" \"retrace {}\" \"User Commands\"\n.nh\n.ad l\n{}", retrace_version(), kManualStart);
  for (const CommandPath& path : all_commands(program)) {
    if (&path.command != &program) fmt::print("{}", command_section(path));
  }
  fmt::print("{}", kManualEnd);
  return kExitPassed;
}

}  // namespace

Command manual_command() {
  return {.name = "manual",
          .summary = "Print the manual page",
          .examples = {"retrace manual | man -l -"},
          .run = print_manual};
}

}  // namespace retrace
