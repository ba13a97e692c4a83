#include "store/store.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/lfs.hpp"
#include "base/text.hpp"
#include "cache/notes.hpp"
#include "store/archive_reader.hpp"
#include "store/download.hpp"
#include "store/transfer.hpp"
#include "store/unpack.hpp"

namespace retrace {
namespace {

void require_real_file(const fs::path& file) {
  std::error_code error;
  if (!fs::exists(file, error) && !error) fail_at({.file = file}, "is missing: there is no such file");
  if (read_lfs_pointer(file)) fail_on_lfs_pointer(file);
  if (fs::is_empty(file, error)) fail_at({.file = file}, "is empty");
}

/// The source's file itself. Its hash is left empty unless it had to be checked.
CachedFile local_file(const TraceSource& source) {
  require_real_file(source.file);
  if (source.sha256.empty()) return {source.file};
  const std::string hash = content_hash(source.file);
  if (hash != to_lower(source.sha256)) {
    fail_at({.file = source.file}, "has the sha256 {}, but the manifest expects {}", hash, source.sha256);
  }
  return {source.file, hash};
}

CachedFile downloaded(const TraceSource& source, const std::string& sha256) {
  const DownloadSettings settings = download_settings();
  const auto fetch = [&](const fs::path& file) { return download({source.download_url, file, sha256}, settings); };
  // Without a hash, only the URL identifies the content. A local file is cheap to copy anew, so it is never stale.
  const bool again = settings.force || (sha256.empty() && is_file_url(source.download_url));
  return cached_file("downloads", sha256.empty() ? source.download_url : sha256, source.file.filename(), fetch, again);
}

CachedFile local_or_downloaded(const TraceSource& source) {
  if (source.download_url.empty()) return local_file(source);
  std::error_code ignored;
  if (!fs::exists(source.file, ignored)) return downloaded(source, to_lower(source.sha256));
  const auto pointer = read_lfs_pointer(source.file);
  if (!pointer) return local_file(source);
  return downloaded(source, source.sha256.empty() ? pointer->sha256 : to_lower(source.sha256));
}

CachedFile unpacked(const CachedFile& archive, const TraceSource& source) {
  const std::string member = plain_member_name(source.member);
  const fs::path name = fs::path(member).filename();
  const Place place{.file = archive.path};
  if (name.empty() || name == "." || name == "..") fail_at(place, "'{}' names no file in it", source.member);
  const std::string hash = archive.sha256.empty() ? content_hash(archive.path) : archive.sha256;
  const auto require_unchanged = [&] {
    if (content_hash(archive.path) != hash) fail_at(place, "changed while it was being unpacked");
  };
  // The entry is empty. It says that the pass was made, and makes other processes wait for it.
  const auto unpack_all = [&](const fs::path& done) {
    const fs::path staging = done.parent_path() / "members";
    make_folder(staging);
    const auto traces = unpack_traces(archive.path, member, staging, cache_limit() / 2);
    require_unchanged();
    for (const auto& [its_name, file] : traces)
      adopt_file("unpacked", hash + its_name, fs::path(its_name).filename(), file);
    fs::remove_all(staging);
    write_file(done, "");
    return sha256("");
  };
  if (source.shares_archive) cached_file("notes", "all traces of " + hash, "done", unpack_all);
  return cached_file("unpacked", hash + member, name, [&](const fs::path& destination) {
    std::string member_hash = unpack_member(archive.path, source.member, destination);
    require_unchanged();
    return member_hash;
  });
}

}  // namespace

bool is_archive_name(const fs::path& file) {
  const Strings endings = {".tgz", ".tar.gz", ".txz", ".tar.xz", ".tzst", ".tar.zst", ".tar.bz2", ".tar", ".zip"};
  return std::ranges::any_of(
      endings, [name = to_lower(file.native())](const std::string& ending) { return name.ends_with(ending); });
}

StoredTrace store_trace_unhashed(const TraceSource& source) {
  if (!source.unsupported.empty()) fail_at({.file = source.file}, "{}", source.unsupported);
  CachedFile file = local_or_downloaded(source);
  if (!source.member.empty()) file = unpacked(file, source);
  return {file.path, file.sha256, file.lease};
}

StoredTrace store_trace(const TraceSource& source) {
  StoredTrace trace = store_trace_unhashed(source);
  if (trace.sha256.empty()) trace.sha256 = content_hash(trace.path);
  return trace;
}

TraceSource source_for_file(const fs::path& file) {
  require_real_file(file);
  TraceSource source{.file = fs::absolute(file)};
  if (is_archive_name(file)) {
    source.member = remembered("only trace in " + content_hash(source.file), [&] { return only_trace_in(file); });
  }
  return source;
}

StoredTrace store_named_file(const fs::path& file) { return store_trace_unhashed(source_for_file(file)); }

}  // namespace retrace
