#include "gl/mappings.hpp"

#include "base/error.hpp"

namespace retrace {

void Mappings::add(std::uint64_t address, Mapping mapping) {
  auto first = by_address_.lower_bound(address);
  if (first != by_address_.begin() && address - std::prev(first)->first < std::prev(first)->second.size) --first;
  auto last = first;
  while (last != by_address_.end() && (last->first <= address || last->first - address < mapping.size)) ++last;
  by_address_.erase(first, last);
  by_address_.emplace(address, std::move(mapping));
}

void Mappings::remove(const ShareGroup* group, std::uint32_t buffer) {
  std::erase_if(by_address_,
                [&](const auto& entry) { return entry.second.group == group && entry.second.buffer == buffer; });
}

const Mappings::Mapping* Mappings::of_buffer(const ShareGroup* group, std::uint32_t buffer) const {
  for (const auto& [address, mapping] : by_address_) {
    if (mapping.group == group && mapping.buffer == buffer) return &mapping;
  }
  return nullptr;
}

const Mappings::Mapping* Mappings::holding(std::uint64_t address) const {
  const auto above = by_address_.upper_bound(address);
  if (above == by_address_.begin()) return nullptr;
  const auto& [start, mapping] = *std::prev(above);
  return address - start < mapping.size ? &mapping : nullptr;
}

char* Mappings::translate(std::uint64_t address, std::uint64_t size) const {
  const auto above = by_address_.upper_bound(address);
  if (above == by_address_.begin()) return nullptr;
  const auto& [start, mapping] = *std::prev(above);
  const std::uint64_t offset = address - start;
  if (offset >= mapping.size) return nullptr;
  if (size > mapping.size - offset) {
    fail("{} bytes at offset {} run past the end of a mapping of {} bytes", size, offset, mapping.size);
  }
  return mapping.real + offset;
}

char* page_aligned(std::vector<char>& memory, std::size_t size) {
  constexpr std::size_t kPage = 4096;
  memory.resize(size + 2 * kPage);
  return memory.data() + (kPage - reinterpret_cast<std::uintptr_t>(memory.data()) % kPage);
}

}  // namespace retrace
