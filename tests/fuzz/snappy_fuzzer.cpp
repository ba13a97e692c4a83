// An input is one Snappy block. We must give the library's bytes, and refuse what it refuses.
#include <cstdint>
#include <cstdlib>

#include "support/snappy_blocks.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace retrace::test;
  constexpr std::size_t kLargestOutput = std::size_t{1} << 17;
  const std::string_view block(reinterpret_cast<const char*>(data), size);
  const std::size_t claimed = claimed_size(block);
  if (claimed <= kLargestOutput && unpacked_by_us(block, claimed) != unpacked_by_the_library(block)) std::abort();
  return 0;
}
