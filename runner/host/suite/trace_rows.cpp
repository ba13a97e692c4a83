#include "suite/trace_rows.hpp"

#include <algorithm>

#include "manifest/names.hpp"
#include "manifest/presets.hpp"
#include "manifest/trace_formats.hpp"
#include "store/store.hpp"

namespace retrace {
namespace {

bool is_trace_or_archive(const fs::path& file) { return is_trace_name(file) || is_archive_name(file); }

/// Whether it is a link to one of the folders that the search came through, of which `depth` lie below the first.
bool leads_in_a_circle(const fs::directory_entry& entry, int depth) {
  std::error_code broken;
  for (fs::path above = entry.path().parent_path(); depth-- >= 0 && entry.is_directory(broken);
       above = above.parent_path())
    if (fs::equivalent(above, entry, broken)) return true;
  return false;
}

std::vector<fs::path> traces_at(const fs::path& path) {
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files;
  for (auto entry = fs::recursive_directory_iterator(path, fs::directory_options::follow_directory_symlink);
       entry != fs::end(entry); ++entry) {
    if (entry->path().filename().string().starts_with('.') || leads_in_a_circle(*entry, entry.depth())) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory() && is_trace_or_archive(*entry)) {
      files.push_back(*entry);
    }
  }
  if (files.empty()) fail_at({path}, "holds no trace and no archive");
  std::ranges::sort(files);
  return files;
}

/// One file that cannot be used fails its own row alone.
TraceSource source_or_fault(const fs::path& file) {
  try {
    return source_for_file(file);
  } catch (const Error& error) {
    return {.file = fs::absolute(file), .unsupported = error.cause()};
  }
}

Strings suitable(Strings wanted, const Strings& supported, const Strings& built_in) {
  if (wanted.empty()) return {supported.front()};
  std::erase_if(wanted,
                [&](const std::string& name) { return contains(built_in, name) && !contains(supported, name); });
  return wanted;
}

}  // namespace

bool holds_traces(const fs::path& path) { return fs::is_directory(path) || is_trace_or_archive(path); }

std::vector<Row> rows_of_traces(const fs::path& path, const Strings& backends, const Strings& lanes,
                                const DriverChoice& choice) {
  if (!fs::exists(path)) fail_at({path}, "is missing: there is no such file");
  const std::vector<fs::path> files = traces_at(path);
  Strings names;
  names.reserve(files.size());
  for (const fs::path& file : files) names.push_back(file == path ? file.filename() : file.lexically_relative(path));
  const Strings folders = folder_names(names, portable_name);

  std::vector<Row> rows;
  for (std::size_t index = 0; index < files.size(); ++index) {
    const TraceSource trace = source_or_fault(files[index]);
    const FormatSupport format = format_support(trace.member.empty() ? trace.file : fs::path(trace.member), "");
    for (const std::string& backend : suitable(backends, format.backends, preset_backend_names())) {
      for (const std::string& lane : suitable(lanes, format.lanes, preset_lane_names())) {
        Row& row = rows.emplace_back(Row{.case_name = names[index], .case_index = index, .trace = trace});
        row.driver = preset_driver(backend, lane, choice);
        name_row(row, folders[index], folders[index]);
      }
    }
  }
  return rows;
}

}  // namespace retrace
