#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

namespace retrace {

struct ShareGroup;

/// Memory of the recorded process that the trace writes to by address: mapped buffers, and what it allocated.
class Mappings {
 public:
  struct Mapping {
    char* real = nullptr;
    std::uint64_t size = 0;
    ShareGroup* group = nullptr;  ///< With `buffer`, a real name, it tells whose memory this is.
    std::uint32_t buffer = 0;
    bool made_coherent = false;  ///< Its explicit flushes are left out.
    std::shared_ptr<std::vector<char>> owned;
  };

  /// Replaces whatever lay in that range.
  void add(std::uint64_t address, Mapping mapping);
  void remove(const ShareGroup* group, std::uint32_t buffer);
  const Mapping* of_buffer(const ShareGroup* group, std::uint32_t buffer) const;
  const Mapping* holding(std::uint64_t address) const;

  /// Null where no mapping holds the address. Throws an Error if one does, and ends before `size` bytes.
  char* translate(std::uint64_t address, std::uint64_t size) const;

  /// By their address in the trace.
  const std::map<std::uint64_t, Mapping>& all() const { return by_address_; }

  /// apitrace follows a coherent mapping through a copy. It then also records writes to the driver's own address, and
  /// to buffers that were deleted; neither can reach a picture.
  bool has_seen_coherent = false;

 private:
  std::map<std::uint64_t, Mapping> by_address_;
};

/// Gives `memory` room for `size` bytes in whole pages, as a driver that pins it needs, and returns their start.
char* page_aligned(std::vector<char>& memory, std::size_t size);

}  // namespace retrace
