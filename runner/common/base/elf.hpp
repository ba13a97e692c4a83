#pragma once

#include "base/error.hpp"

namespace retrace {

/// The file of the running program. It needs no /proc, but must be asked before the working folder changes.
fs::path own_file();

/// The processor that a program or a library is built for, as its ELF header has it. 0 for any other file.
int elf_architecture(const fs::path& file);

}  // namespace retrace
