#include "cli/commands.hpp"

int main(int argc, char** argv) {
  return retrace::run_command_line(retrace::retrace_program(), retrace::retrace_version(), argc, argv);
}
