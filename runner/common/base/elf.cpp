#include "base/elf.hpp"

#include <elf.h>
#include <sys/auxv.h>

#include <cstring>
#include <fstream>

namespace retrace {

fs::path own_file() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel hands the text over as a number.
  return fs::absolute(reinterpret_cast<const char*>(::getauxval(AT_EXECFN)));
}

int elf_architecture(const fs::path& file) {
  Elf32_Ehdr header{};  // Up to this field, the header of 64 bits is the same.
  std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(&header), sizeof header);
  return std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 ? header.e_machine : 0;
}

}  // namespace retrace
