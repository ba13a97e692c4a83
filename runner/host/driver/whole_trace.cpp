#include "driver/whole_trace.hpp"

#include <array>
#include <cstdint>
#include <fstream>

#include "base/text.hpp"
#include "model/outline.hpp"

namespace retrace {
namespace {

using Word = std::array<char, 4>;

template <class Value>
Value value_at(std::ifstream& input, std::uintmax_t offset) {
  Value value{};
  input.seekg(static_cast<std::streamoff>(offset)).read(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

/// After its header and options, a capture is a chain of blocks: an 8-byte length, a 4-byte type and the data.
bool gfxr_is_whole(std::ifstream& input, std::uintmax_t size) {
  constexpr std::uintmax_t kBlockHeader = 12;
  if (value_at<Word>(input, 0) != Word{'G', 'F', 'X', 'R'}) return true;  // The replayer says what is wrong with it.
  std::uintmax_t offset = 16 + std::uintmax_t{8} * value_at<std::uint32_t>(input, 12);
  while (offset + kBlockHeader <= size) {
    const auto length = value_at<std::uint64_t>(input, offset);
    if (length > size) return false;
    offset += kBlockHeader + length;
  }
  return offset == size;
}

bool apitrace_is_whole(const fs::path& trace) {
  TraceReader reader(trace);
  while (reader.next() != nullptr) {
  }
  return !is_cut_short(reader);
}

bool file_is_whole(const fs::path& trace) {
  const std::string extension = to_lower(trace.extension().string());
  std::error_code unreadable;
  const std::uintmax_t size = fs::file_size(trace, unreadable);
  if (unreadable || size < sizeof(Word)) return true;
  std::ifstream input(trace, std::ios::binary);
  if (extension == ".gfxr") return gfxr_is_whole(input, size);
  try {
    return !extension.starts_with(".trace") || apitrace_is_whole(trace);
  } catch (const Error&) {
    return true;  // Damage of another kind is for the replayer to judge, which need not be ours.
  }
}

}  // namespace

void require_whole_trace(const fs::path& trace) {
  if (!file_is_whole(trace)) fail_as_cut_short(trace);
}

}  // namespace retrace
