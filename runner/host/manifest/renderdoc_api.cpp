#include "manifest/renderdoc_api.hpp"

#include <array>
#include <cstdint>
#include <fstream>

namespace retrace {

std::string renderdoc_api(const fs::path& file) {
  // The header: a magic word, versions, a thumbnail after its length, a machine's and an API's number, the API's name.
  constexpr std::streamoff kThumbnailLengthAt = 36;
  constexpr std::streamoff kNumbersSize = 12;
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) return {};
  std::ifstream input(file, std::ios::binary);
  std::array<char, 4> magic{};
  std::uint32_t thumbnail_length = 0;
  input.read(magic.data(), magic.size());
  input.seekg(kThumbnailLengthAt).read(reinterpret_cast<char*>(&thumbnail_length), sizeof thumbnail_length);
  const int name_length = input.seekg(thumbnail_length + kNumbersSize, std::ios::cur).get();
  if (!input || std::string_view(magic.data(), magic.size()) != "RDOC") return {};
  std::string name(name_length, '\0');
  input.read(name.data(), name_length);
  return name.substr(0, name.find('\0'));
}

}  // namespace retrace
