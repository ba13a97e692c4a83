#include "suite/add.hpp"

#include <algorithm>
#include <csignal>
#include <numeric>
#include <utility>

#include "base/hash.hpp"
#include "driver/driver_offer.hpp"
#include "manifest/names.hpp"
#include "manifest/trace_formats.hpp"
#include "model/outline.hpp"
#include "store/pack.hpp"
#include "suite/row_job.hpp"
#include "suite/table.hpp"
#include "suite/trace_needs.hpp"
#include "trim/trim.hpp"

namespace retrace {
namespace {

bool is_apitrace_gl(const StoredTrace& trace) { return trace.path.extension() == ".trace"; }

/// In order, each once.
std::vector<CallNumber> chosen_calls(const TargetChoice& targets, const StoredTrace& trace, const fs::path& shown) {
  std::vector<CallNumber> calls = targets.calls_in(trace.path, shown);
  std::ranges::sort(calls);
  calls.erase(std::unique(calls.begin(), calls.end()), calls.end());
  try {
    return calls.empty() && is_apitrace_gl(trace) ? outline_to_targets(trace.path, {}, {}).targets : calls;
  } catch (const Error& error) {
    throw Error({shown, 0, error.place().call, error.place().function}, error.cause());
  }
}

CaseFields fields_for(const Requirements& needs) {
  CaseFields fields;
  if (needs.gl != 0) fields.push_back({"gl", version_text(needs.gl)});
  if (needs.gles != 0) fields.push_back({"gles", version_text(needs.gles)});
  if (!needs.extensions.empty()) fields.push_back({"extensions", needs.extensions});
  return fields;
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

NewCase::NewCase(AddOptions options, AddObserver observer)
    : options_(std::move(options)),
      observer_(std::move(observer)),
      manifest_(read_or_start_manifest(options_.manifest)) {
  options_.targets.check();
  require_free_name(manifest_);
  for (const std::string& backend : options_.backends) manifest_.drivers.backend(backend, {});
  options_.run.update = UpdateMode::missing;

  const bool is_unversioned = manifest_.dialect == Dialect::unversioned;
  archive_ = {manifest_.fixture_root / (portable_name(options_.name) + (is_unversioned ? ".tgz" : ".tar.zst")),
              "new.trace"};
  calls_.resize(std::max({std::size_t{1}, options_.targets.calls.size(), options_.targets.frames.size()}));
  std::iota(calls_.begin(), calls_.end(), 0);
  if (needs_window_size(manifest_)) window_size_.emplace();
  try {
    rows_in_manifest();
  } catch (const Error& error) {
    fail_at({.file = options_.manifest}, "cannot take this case: {}", error.cause());
  }
}

void NewCase::require_free_name(const Manifest& manifest) const {
  if (manifest.find_case(options_.name) == nullptr) return;
  fail_at({.file = manifest.file}, "already has a case named '{}'; choose another with --name", options_.name);
}

CaseFields NewCase::fields() const {
  const std::string stem = portable_name(options_.name);
  const auto golden_for = [&](CallNumber call) { return fmt::format("{}.{:010}.png", stem, call); };
  CaseFields keys = {{"name", options_.name},
                     {"trace_archive", archive_.file.lexically_relative(manifest_.fixture_root).string()},
                     {"trace_file", archive_.member}};
  if (!options_.download_url.empty()) keys.push_back({"download_url", options_.download_url});
  if (!archive_.sha256.empty()) keys.push_back({"sha256", archive_.sha256});
  if (calls_.size() > 1) {
    std::vector<CaseFields> targets;
    for (const CallNumber call : calls_)
      targets.push_back({{"call", static_cast<std::int64_t>(call)}, {"golden", golden_for(call)}});
    keys.push_back({"targets", targets});
  } else {
    if (!calls_.empty()) keys.push_back({"target_call", static_cast<std::int64_t>(calls_[0])});
    keys.push_back({"golden", calls_.empty() ? stem + ".png" : golden_for(calls_[0])});
  }
  if (window_size_) {
    keys.push_back({"width", std::int64_t{window_size_->first}});
    keys.push_back({"height", std::int64_t{window_size_->second}});
  }
  if (!needs_.empty()) keys.push_back({"requires", fields_for(needs_)});
  if (!options_.backends.empty()) keys.push_back({"ci_backends", options_.backends});
  if (!options_.labels.empty()) keys.push_back({"labels", options_.labels});
  keys.push_back({"derived_from", valid_utf8(origin_)});
  return keys;
}

std::vector<Row> NewCase::rows_in_manifest() const {
  std::vector<Row> rows = rows_of(with_case_appended(manifest_, fields()), options_.run.load);
  std::erase_if(rows, [&](const Row& row) { return row.case_name != options_.name; });
  return rows;
}

const std::vector<Row>& NewCase::prepare(const TraceSource& source, const TargetChoice& targets,
                                         const Strings& command) {
  observer_.on_step(fmt::format("Reading {}", short_path(source.file)), 0);
  trace_ = store_trace(source);
  calls_ = chosen_calls(targets, trace_, source.file);
  archive_.member = source.member.empty() ? source.file.filename().string() : source.member;
  // The catalog cannot tell from an archive that, say, a RenderDoc capture is of Vulkan.
  const Strings able = format_support(trace_.path, "").backends;
  if (options_.backends.empty() && able.size() == 1) options_.backends = able;

  origin_ = fmt::format(
      "{}{}{}, SHA-256 {}", archive_.member, source.member.empty() ? "" : " in " + source.file.filename().string(),
      command.empty() ? "" : fmt::format(", a recording of `{}`", shell_line(command)), trace_.sha256);
  if (window_size_) find_window_size();
  const bool is_ours = is_apitrace_gl(trace_) && rows_in_manifest().front().spec.replayer.empty();
  if (is_ours && !options_.keep_whole) trim_if_it_helps();
  if (is_ours && manifest_.dialect != Dialect::unversioned) find_needs();
  choose_archive(source);
  const fs::path served = fs::path(options_.download_url).filename();
  if (is_trimmed_ && served == source.file.filename() && served != archive_.file.filename()) {
    fail(
        "--download-url names the recording, but the case gets the trimmed {}; name the place for that, or give "
        "--no-trim",
        archive_.file.filename());
  }

  rows_ = rows_in_manifest();
  const auto stage = [this](Expectation& expected) {
    if (fs::exists(expected.golden)) return;
    const fs::path staged = staging_ / expected.golden.filename();
    goldens_[staged] = std::exchange(expected.golden, staged);
  };
  for (Row& row : rows_) {
    row.trace = is_trimmed_ ? TraceSource{.file = trace_.path} : source;
    stage(row.expected);
    for (auto& [call, expected] : row.targets) stage(expected);
  }
  return rows_;
}

void NewCase::find_window_size() {
  Row row = split_by_target(rows_in_manifest().front()).back();
  row.spec = ReplaySpec::of_window(row.spec.target_call);
  ReplayJob job = job_for(row, trace_);
  job.task.fast_forward = true;
  const Replay probe = replay(job);
  if (probe.outcome != Replay::Outcome::done) fail("the window's size cannot be found: {}", probe.message);
  window_size_ = {picture_of(probe, row)->width, picture_of(probe, row)->height};
}

void NewCase::trim_if_it_helps() {
  const std::vector<Row> rows = rows_in_manifest();
  TrimJob job{.trace = trace_.path,
              .output = staging_ / "trimmed" / trace_.path.filename(),
              .spec = rows.front().spec,
              .targets = calls_,
              .keep_history = options_.keep_history,
              .timeout = Seconds(rows.front().timeout_seconds),
              .on_progress = observer_.on_step};
  try {
    make_folder(job.output.parent_path());
    // A backend that cannot replay the recording has no picture to prove the trimmed trace by.
    const Requirements needs = needs_of_trace(trace_.path);
    for (const Row& row : rows) {
      if (!is_monolith(row)) continue;
      const bool is_able = job.drivers.empty() || ask_for_offer(row.driver, needs, job.timeout).lacking(needs).empty();
      if (is_able) job.drivers.push_back(row.driver);
    }
    const Trimmed trimmed = trim_trace(job);
    if (trimmed.calls_after >= trimmed.calls_before && trimmed.bytes_after * 10 > trimmed.bytes_before * 9 &&
        trimmed.baked.empty()) {
      return observer_.on_remark("The trace is kept whole, since its pictures need all of its calls.");
    }
    for (const std::string& line : summary_of(trimmed)) observer_.on_remark(line);
    origin_ += fmt::format(", trimmed to its call{} {}", calls_.size() == 1 ? "" : "s", fmt::join(calls_, ", "));
    if (!trimmed.baked_objects.empty()) origin_ += fmt::format(", with {} baked", join(trimmed.baked_objects, ", "));
    for (CallNumber& call : calls_) call = trimmed.targets.at(call);
    trace_ = store_trace({.file = job.output});
    is_trimmed_ = true;
  } catch (const Error& error) {
    observer_.on_remark(fmt::format("The trace is kept whole, since it could not be trimmed: {}", error.what()));
  }
}

/// The driver that draws the golden shows by that what the trace can do without.
void NewCase::find_needs() {
  const Row first = rows_in_manifest().front();
  try {
    Requirements needs = needs_of_trace(trace_.path);
    const DriverOffer offer = ask_for_offer(first.driver, needs, Seconds(first.timeout_seconds));
    needs.gl = std::min(needs.gl, offer.gl);
    needs.gles = std::min(needs.gles, offer.gles);
    std::erase_if(needs.extensions, [&](const std::string& name) { return !offer.extensions.contains(name); });
    needs_ = needs;
    rows_in_manifest();
  } catch (const Error&) {
    needs_ = {};  // The rows will say what is wrong with the trace or the driver.
  }
}

bool NewCase::holds_the_trace(const TraceSource& archive) const {
  try {
    return store_trace({.file = archive.file, .member = archive.member}).sha256 == trace_.sha256;
  } catch (const Error&) {
    return false;
  }
}

/// An archive of the project that holds this very trace serves the new case too.
void NewCase::choose_archive(const TraceSource& source) {
  std::vector<TraceSource> candidates;
  const fs::path below_root =
      fs::weakly_canonical(source.file).lexically_relative(fs::weakly_canonical(manifest_.fixture_root));
  const bool is_in_project = !source.member.empty() && *below_root.begin() != "..";
  if (is_in_project) candidates.push_back({manifest_.fixture_root / below_root, source.member});
  for (const Case& other : manifest_.cases) {
    if (other.trace_archive.empty() || other.trace_file != archive_.member) continue;
    candidates.push_back({resolve_path(manifest_.fixture_root, other.trace_archive), other.trace_file});
  }
  const auto found = std::ranges::find_if(candidates, [this](const TraceSource& one) { return holds_the_trace(one); });
  if (found != candidates.end()) {
    archive_ = *found;
  } else if (is_in_project && candidates.front().file == archive_.file) {
    std::string name = archive_.file.filename();
    archive_.file.replace_filename(name.insert(portable_name(options_.name).size(), ".trimmed"));
  }
  if (is_packed()) observer_.on_remark(fmt::format("{} holds this trace already.", short_path(archive_.file)));
}

bool NewCase::is_packed() const {
  if (!fs::exists(archive_.file)) return false;
  if (holds_the_trace(archive_)) return true;
  fail_at({.file = archive_.file}, "is there already and holds another trace; choose another --name");
}

std::vector<Result> NewCase::run(RunObserver& observer) {
  const Suite suite(rows_, options_.run);
  std::vector<Result> results = suite.run_rows(rows_, 1, observer);
  // The results name the goldens where they will be.
  const auto unstage = [this](auto& outcome) {
    for (const auto& [staged, golden] : goldens_) {
      if (outcome.golden == staged) outcome.golden = golden;
      if (outcome.change && outcome.change->file == staged) outcome.change->file = golden;
      if (const std::size_t at = outcome.message.find(staged); at != std::string::npos)
        outcome.message.replace(at, staged.native().size(), golden);
    }
  };
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    Result& result = results[i];
    unstage(result);
    std::ranges::for_each(result.targets, unstage);
    if (fs::exists(result.folder / kResultFile)) write_result(result);
    if (!failed_writer_ && suite.writers().writes_any(rows_[i]) && result.status != Status::pass) failed_writer_ = i;
  }
  return results;
}

void NewCase::commit() {
  std::optional<HeldSignals> held;
  std::vector<fs::path> made;
  try {
    edit_manifest(options_.manifest, [&](const Manifest& current) {
      require_free_name(current);
      for (const auto& [staged, golden] : goldens_) {
        if (fs::exists(golden)) fail_at({.file = golden}, "has appeared meanwhile; choose another --name");
      }
      if (!is_packed()) {
        const std::string step = fmt::format("Packing {}", short_path(archive_.file));
        observer_.on_step(step, 0);
        pack_trace(trace_.path, archive_.file, archive_.member, [&](double share) { observer_.on_step(step, share); });
        made.push_back(archive_.file);
      }
      held.emplace();  // From here on, an interruption would leave an archive that blocks the name.
      if (!options_.download_url.empty()) archive_.sha256 = file_hash(archive_.file);
      for (const auto& [staged, golden] : goldens_) write_file(made.emplace_back(golden), read_file(staged), true);
      return with_case_appended(current, fields());
    });
  } catch (const Error&) {
    std::error_code ignored;
    for (const fs::path& file : made) fs::remove(file, ignored);
    throw;
  }
}

}  // namespace retrace
