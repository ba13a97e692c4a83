#include "suite/add.hpp"

#include <csignal>
#include <utility>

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
  return manifest.dialect == Dialect::unversioned || (defaults != nullptr && defaults->find("width") != nullptr);
}

/// Puts off Ctrl-C and its like while the object lives.
class HeldSignals {
 public:
  HeldSignals() {
    sigset_t held;
    sigemptyset(&held);
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&held, number);
    pthread_sigmask(SIG_BLOCK, &held, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

NewCase::NewCase(AddOptions options)
    : options_(std::move(options)), manifest_(read_or_start_manifest(options_.manifest)) {
  if (options_.call && options_.frame) fail("--call and --frame exclude each other");
  require_free_name(manifest_);
  for (const std::string& backend : options_.backends) manifest_.drivers.backend(backend, {});
  options_.run.update = UpdateMode::missing;
}

void NewCase::require_free_name(const Manifest& manifest) const {
  if (manifest.find_case(options_.name) == nullptr) return;
  fail_at({.file = manifest.file}, "already has a case named '{}'; choose another with --name", options_.name);
}

const std::vector<Row>& NewCase::prepare(const TraceSource& source) {
  const StoredTrace& trace = trace_ = store_trace(source);
  const std::optional<CallNumber> call = chosen_call(options_, trace, source.file);
  const std::string stem = portable_name(options_.name);
  const std::string member = source.member.empty() ? source.file.filename().string() : source.member;
  const std::string archive = stem + (manifest_.dialect == Dialect::unversioned ? ".tgz" : ".tar.zst");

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
  archive_ = rows_.front().trace;
  is_packed();
  for (Row& row : rows_) {
    row.trace = source;
    if (fs::exists(row.expected.golden)) continue;
    const fs::path staged = staging_ / row.expected.golden.filename();
    goldens_[staged] = std::exchange(row.expected.golden, staged);
  }
  return rows_;
}

bool NewCase::is_packed() const {
  if (!fs::exists(archive_.file)) return false;
  if (store_trace({.file = archive_.file, .member = archive_.member}).sha256 == trace_.sha256) return true;
  fail_at({.file = archive_.file}, "is there already and holds another trace; choose another --name");
}

void NewCase::add_window_size(const StoredTrace& trace, std::optional<CallNumber> call) {
  const std::string backend = options_.backends.empty() ? kDirectGles : options_.backends.front();
  const Row row{.spec = {.target_call = call, .snapshot_window = true},
                .driver = manifest_.drivers.driver(backend, kMonolith, options_.run.load.driver, {})};
  const Replay probe = replay(job_for(row, trace));
  if (probe.outcome != Replay::Outcome::done) fail("the window's size cannot be found: {}", probe.message);
  fields_.push_back({"width", std::int64_t{picture_of(probe, row)->width}});
  fields_.push_back({"height", std::int64_t{picture_of(probe, row)->height}});
}

std::vector<Result> NewCase::run(RunObserver& observer) {
  const Suite suite(rows_, options_.run);
  std::vector<Result> results = suite.run_rows(rows_, 1, observer);
  has_its_goldens_ = true;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    Result& result = results[i];
    if (const auto staged = goldens_.find(result.golden); staged != goldens_.end()) {
      result.golden = staged->second;
      if (result.change) {
        result.change->file = result.golden;
        result.message = fmt::format("wrote {}: {}", result.golden, result.change->detail);
      }
      write_result(result);
    }
    if (suite.writers().writes(rows_[i]) && results[i].status != Status::pass) has_its_goldens_ = false;
  }
  return results;
}

void NewCase::commit() {
  std::optional<HeldSignals> held;
  std::vector<fs::path> made;
  try {
    edit_manifest(options_.manifest, [&](const Manifest& current) {
      require_free_name(current);
      Manifest edited = with_case_appended(current, fields_);
      for (const auto& [staged, golden] : goldens_) {
        if (fs::exists(golden)) fail_at({.file = golden}, "has appeared meanwhile; choose another --name");
      }
      if (!is_packed()) {
        pack_trace(trace_.path, archive_.file, archive_.member);
        made.push_back(archive_.file);
      }
      held.emplace();  // From here on, an interruption would leave an archive that blocks the name.
      for (const auto& [staged, golden] : goldens_) write_file(made.emplace_back(golden), read_file(staged), true);
      return edited;
    });
  } catch (const Error&) {
    std::error_code ignored;
    for (const fs::path& file : made) fs::remove(file, ignored);
    throw;
  }
}

}  // namespace retrace
