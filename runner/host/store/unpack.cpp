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

}  // namespace

std::string unpack_member(const fs::path& archive, const std::string& member, const fs::path& destination) {
  const std::string wanted = plain_member_name(member);
  ArchiveReader reader(archive);
  Strings names;
  Strings matches;
  NameMatch best = NameMatch::none;
  std::optional<AtomicFile> file;
  std::string hash;
  // Reads on past the member, since a second one of that name or a bad checksum may follow.
  while (const auto found = reader.next()) {
    names.push_back(found->name);
    const NameMatch match = match_name(found->name, wanted);
    if (match == NameMatch::none || match < best) continue;
    if (std::exchange(best, match) < match) matches.clear();
    matches.push_back(found->name);
    file.reset();
    if (matches.size() > 1 || !found->is_file) continue;

    file.emplace(destination);
    Hasher hasher(Hasher::Kind::sha256);
    reader.read([&, is_start = true](std::string_view bytes) mutable {
      if (std::exchange(is_start, false) && parse_lfs_pointer(bytes)) {
        fail_at({.file = archive}, "its member '{}' is a Git LFS pointer, not the trace itself", member);
      }
      file->write(bytes);
      hasher.add(bytes);
    });
    hash = to_hex(hasher.finish());
  }

  const Place place{.file = archive};
  if (matches.empty()) fail_at(place, "has no member '{}'; it holds {}", member, member_list(names));
  if (matches.size() > 1) {
    fail_at(place, "has {} members named '{}', so it is ambiguous: {}", matches.size(), member, member_list(matches));
  }
  if (!file) fail_at(place, "its member '{}' is a link or a device, not a file", member);
  file->commit();
  return hash;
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
