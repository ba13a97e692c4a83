#include "store/unpack.hpp"

#include <algorithm>
#include <optional>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/lfs.hpp"
#include "manifest/trace_formats.hpp"
#include "store/archive_reader.hpp"

namespace retrace {
namespace {

std::string member_list(Strings names) {
  constexpr std::size_t kShown = 20;
  if (names.empty()) return "no file";
  const std::size_t count = names.size();
  names.resize(std::min(count, kShown));
  return join(names, ", ") + (count > kShown ? fmt::format(" and {} more", count - kShown) : "");
}

enum class NameMatch { none, below_top_folder, exact };

NameMatch match_name(std::string_view name, std::string_view wanted) {
  if (name == wanted) return NameMatch::exact;
  return name.substr(name.find('/') + 1) == wanted ? NameMatch::below_top_folder : NameMatch::none;
}

/// Writes the member that the reader stands at, and returns its SHA-256; nothing for a Git LFS pointer.
std::optional<std::string> copy_member(ArchiveReader& reader, AtomicFile& file) {
  Hasher hasher(Hasher::Kind::sha256);
  bool is_pointer = false;
  reader.read([&, is_start = true](std::string_view bytes) mutable {
    is_pointer |= std::exchange(is_start, false) && parse_lfs_pointer(bytes);
    file.write(bytes);
    hasher.add(bytes);
  });
  return is_pointer ? std::nullopt : std::optional(to_hex(hasher.finish()));
}

}  // namespace

std::string unpack_member(const fs::path& archive, const std::string& member, const fs::path& destination) {
  const std::string wanted = plain_member_name(member);
  ArchiveReader reader(archive);
  Strings names;
  Strings matches;
  NameMatch best = NameMatch::none;
  std::optional<AtomicFile> file;
  std::optional<std::string> hash;
  // Reads on past the member, since a second one of that name or a bad checksum may follow.
  while (const auto found = reader.next()) {
    names.push_back(found->name);
    const NameMatch match = match_name(found->name, wanted);
    if (match == NameMatch::none || match < best) continue;
    if (std::exchange(best, match) < match) matches.clear();
    matches.push_back(found->name);
    file.reset();
    if (matches.size() > 1 || !found->is_file) continue;

    hash = copy_member(reader, file.emplace(destination));
  }

  const Place place{.file = archive};
  if (matches.empty()) fail_at(place, "has no member '{}'; it holds {}", member, member_list(names));
  if (matches.size() > 1) {
    fail_at(place, "has {} members named '{}', so it is ambiguous: {}", matches.size(), member, member_list(matches));
  }
  if (!file) fail_at(place, "its member '{}' is a link or a device, not a file", member);
  if (!hash) fail_at(place, "its member '{}' is a Git LFS pointer, not the trace itself", member);
  file->commit();
  return *hash;
}

std::map<std::string, CachedFile> unpack_traces(const fs::path& archive, const std::string& member,
                                                const fs::path& folder, std::uint64_t most_bytes) {
  const fs::path extension = fs::path(member).extension();
  std::vector<std::pair<std::string, CachedFile>> found;
  std::uint64_t bytes = 0;
  ArchiveReader reader(archive);
  while (const auto next = reader.next()) {
    CachedFile& unpacked = found.emplace_back(next->name, CachedFile()).second;
    const bool is_trace =
        is_trace_name(next->name) || (!extension.empty() && fs::path(next->name).extension() == extension);
    if (!next->is_file || !is_trace || bytes > most_bytes) continue;
    unpacked.path = folder / std::to_string(found.size());
    AtomicFile file(unpacked.path);
    unpacked.sha256 = copy_member(reader, file).value_or("");
    file.commit();
    bytes += fs::file_size(unpacked.path);
  }
  // The others are taken to be spelled as `member` is. What unpack_member() would refuse is left for it to refuse.
  const bool has_top_folder = std::ranges::none_of(found, [&](const auto& one) { return one.first == member; });
  std::map<std::string, int> uses;
  std::map<std::string, CachedFile> traces;
  for (const auto& [name, unpacked] : found) {
    const std::string spelling = has_top_folder ? name.substr(name.find('/') + 1) : name;
    ++uses[spelling];
    if (spelling != name) ++uses[name];
    traces[spelling] = unpacked;
  }
  std::erase_if(traces, [&](const auto& one) { return uses[one.first] > 1 || one.second.sha256.empty(); });
  return traces;
}

std::string only_trace_in(const fs::path& archive) {
  Strings names;
  Strings traces;
  ArchiveReader reader(archive);
  while (const auto member = reader.next()) {
    if (!member->is_file) continue;
    names.push_back(member->name);
    if (is_trace_name(member->name)) traces.push_back(member->name);
  }
  if (traces.empty()) fail_at({.file = archive}, "has no trace; it holds {}", member_list(names));
  if (traces.size() > 1) {
    fail_at({.file = archive}, "has {} traces: {}; unpack one, or name it as a case's trace_file", traces.size(),
            member_list(traces));
  }
  return traces.front();
}

}  // namespace retrace
