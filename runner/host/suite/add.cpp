#include "suite/add.hpp"

#include "manifest/names.hpp"
#include "manifest/trace_formats.hpp"
#include "model/outline.hpp"
#include "store/pack.hpp"
#include "suite/row_job.hpp"

namespace retrace {
namespace {

/// Nothing where the last frame is wanted of a format whose own replayer must find it.
std::optional<CallNumber> chosen_call(const AddOptions& options, const StoredTrace& trace, const fs::path& shown) {
  if (options.call) return options.call;
  if (trace.path.extension() != ".trace") {
    if (options.frame && trace.path.extension() != ".gfxr") {
      fail_at({.file = shown}, "--frame works for .trace and .gfxr files; give this one a --call");
    }
    return options.frame ? std::optional(*options.frame + 1) : std::nullopt;  // GFXReconstruct counts from 1.
  }
  try {
    if (!options.frame) return outline_to_targets(trace.path, {}, {}).targets.front();
  } catch (const Error& error) {
    throw Error({shown, 0, error.place().call, error.place().function}, error.cause());
  }
  const std::vector<CallNumber> ends = outline_whole(trace.path, {}, {}).frame_ends;
  if (*options.frame >= ends.size()) {
    fail_at({.file = shown}, "has {} frames, counted from 0, so there is no frame {}", ends.size(), *options.frame);
  }
  return ends[*options.frame];
}

/// MobileGL's dialect requires a size, and one from `defaults` may not be this trace's.
bool needs_window_size(const Manifest& manifest) {
  const Node* defaults = manifest.document.root.find("defaults");
  return manifest.dialect == Dialect::mobilegl || (defaults != nullptr && defaults->find("width") != nullptr);
}

}  // namespace

NewCase::NewCase(AddOptions options)
    : options_(std::move(options)), manifest_(read_or_start_manifest(options_.manifest)) {
  if (options_.call && options_.frame) fail("--call and --frame exclude each other");
  if (manifest_.find_case(options_.name) != nullptr) {
    fail_at({.file = manifest_.file}, "already has a case named '{}'; choose another with --name", options_.name);
  }
  for (const std::string& backend : options_.backends) manifest_.drivers.backend(backend, {});
  options_.run.update = UpdateMode::missing;
}

NewCase::~NewCase() {
  std::error_code ignored;
  for (const fs::path& file : made_files_) fs::remove(file, ignored);
}

const std::vector<Row>& NewCase::prepare(const TraceSource& source) {
  const StoredTrace trace = store_trace(source);
  const std::optional<CallNumber> call = chosen_call(options_, trace, source.file);
  const std::string stem = portable_name(options_.name);
  const std::string member = source.member.empty() ? source.file.filename().string() : source.member;
  const std::string archive = stem + (manifest_.dialect == Dialect::mobilegl ? ".tgz" : ".tar.zst");

  // The catalog cannot tell from an archive that, say, a RenderDoc capture is of Vulkan.
  const Strings able = format_support(trace.path, "").backends;
  if (options_.backends.empty() && able.size() == 1) options_.backends = able;

  fields_ = {{"name", options_.name}, {"trace_archive", archive}, {"trace_file", member}};
  if (call) fields_.push_back({"target_call", static_cast<std::int64_t>(*call)});
  fields_.push_back({"golden", call ? fmt::format("{}.{:010}.png", stem, *call) : stem + ".png"});
  if (needs_window_size(manifest_)) add_window_size(trace, call);
  if (!options_.backends.empty()) fields_.push_back({"ci_backends", options_.backends});
  if (!options_.labels.empty()) fields_.push_back({"labels", options_.labels});

  rows_ = rows_of(with_case_appended(manifest_, fields_), options_.run.load);
  std::erase_if(rows_, [&](const Row& row) { return row.case_name != options_.name; });
  pack(trace, archive, member);
  return rows_;
}

void NewCase::pack(const StoredTrace& trace, const std::string& archive, const std::string& member) {
  const fs::path file = resolve_path(manifest_.fixture_root, archive);
  if (!fs::exists(file)) {
    pack_trace(trace.path, file, member);
    made_files_.push_back(file);
  } else if (store_trace({.file = file, .member = member}).sha256 != trace.sha256) {
    fail_at({.file = file}, "is there already and holds another trace; choose another --name");
  }
}

void NewCase::add_window_size(const StoredTrace& trace, std::optional<CallNumber> call) {
  const std::string backend = options_.backends.empty() ? kDirectGles : options_.backends.front();
  const Row row{.spec = {.target_call = call, .snapshot_window = true},
                .driver = manifest_.drivers.driver(backend, kMonolith, options_.run.load.driver, {})};
  const Replay probe = replay(job_for(row, trace));
  if (probe.outcome != Replay::Outcome::done) fail("the window's size cannot be found: {}", probe.message);
  fields_.push_back({"width", std::int64_t{picture_of(probe)->width}});
  fields_.push_back({"height", std::int64_t{picture_of(probe)->height}});
}

std::vector<Result> NewCase::run(RunObserver& observer) {
  const Suite suite(rows_, options_.run);
  std::vector<Result> results = suite.run_rows(rows_, 1, observer);
  has_its_goldens_ = true;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    if (const auto& change = results[i].change) made_files_.push_back(change->file);
    if (suite.writers().writes(rows_[i]) && results[i].status != Status::pass) has_its_goldens_ = false;
  }
  return results;
}

void NewCase::commit() {
  edit_manifest(options_.manifest, [&](const Manifest& current) { return with_case_appended(current, fields_); });
  made_files_.clear();
}

}  // namespace retrace
