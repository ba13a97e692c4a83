#include "base/own_programs.hpp"

#include "base/files.hpp"
#include "base/process.hpp"

namespace retrace {

fs::path find_own_program(const std::string& name) {
  const fs::path here = program_folder();
  const bool in_libexec = here.native().ends_with("/libexec/retrace");
  const fs::path there = (here / (in_libexec ? "../../bin" : "../libexec/retrace")).lexically_normal();
  for (const fs::path& folder : {here, there}) {
    if (auto program = find_program(folder / name)) return *program;
  }
  fail("{} is neither in {} nor in {}; build or install retrace again", name, here, there);
}

}  // namespace retrace
