#include "compat/mesa/steps.hpp"

#include <algorithm>
#include <cstdio>

#include "cache/cache.hpp"
#include "compat/mesa/piglit_rows.hpp"
#include "compat/mesa/replay_options.hpp"
#include "manifest/node_text.hpp"
#include "store/download.hpp"
#include "store/store.hpp"

namespace retrace {
namespace {

DownloadSettings piglit_download_settings(const PiglitOptions& options) {
  DownloadSettings settings = download_settings();
  if (!options.caching_proxy_url.empty()) settings.caching_proxy = options.caching_proxy_url;
  if (!options.jwt.empty()) settings.token = options.jwt;
  settings.force = settings.force || options.force_download;
  if (!options.url_is_from_file) settings.token_hosts.push_back(options.download_url);
  settings.token_hosts.push_back(options.minio_host);
  // piglit trades the token for keys at the MinIO host, and so shows it to nobody else.
  const std::string first_url = settings.caching_proxy + options.download_url;
  if (!options.minio_host.empty() && !first_url.starts_with("https://" + options.minio_host + "/")) {
    settings.token.clear();
  }
  return settings;
}

}  // namespace

fs::path fetch_into_db(const PiglitOptions& options, const std::string& path) {
  const fs::path file = options.db_path / path;
  const fs::path inside = fs::path(path).lexically_normal();
  const bool leaves_db = inside.is_absolute() || inside.empty() || *inside.begin() == "..";
  if (!options.download_url.empty() && !leaves_db) {
    std::fflush(stdout);
    ensure_downloaded({.url = options.download_url + path, .destination = file}, piglit_download_settings(options));
  } else if (!options.download_url.empty() && !fs::exists(file)) {
    fail_at({file}, "is missing, and nothing is downloaded to a place outside the db path");
  }
  return store_trace_unhashed({.file = file}).path;
}

ReplayJob piglit_job(const PiglitOptions& options, const fs::path& trace) {
  ReplaySpec spec = piglit_spec(trace, ToolSettings(options.config), options.replay_arguments);
  if (trace.extension() == ".trace") spec.replayer = options.replayer;
  return {.task = {.trace = trace,
                   .spec = spec,
                   .fast_forward = environment_variable("RETRACE_FAST_FORWARD") == "1",
                   .plan_cache = plan_folder()},
          .driver = piglit_driver(trace, options.device_name, options.driver),
          .piglit_conf = options.config,
          .timeout = Seconds(options.timeout_seconds)};
}

ReplayJob piglit_job_in_db(const PiglitOptions& options, const std::string& path) {
  ReplayJob job = piglit_job(options, path);
  job.task.trace = fetch_into_db(options, path);
  return job;
}

Replay replay_aloud(const ReplayJob& job) {
  fmt::print("[retrace] Replaying {}\n", job.task.trace);
  std::fflush(stdout);
  Replay result = replay(job);
  if (result.outcome != Replay::Outcome::done) {
    fmt::print(stderr, "{}", result.log);
    fail("{}", result.message);
  }
  fmt::print("[retrace] Renderer: {}\n", result.report.driver.renderer);
  return result;
}

std::string piglit_picture_name(const fs::path& trace, CallNumber call) {
  const int digits = trace.extension().string().starts_with(".trace") ? 10 : 1;
  return fmt::format("{}-{:0{}}", trace.filename(), call, digits);
}

PiglitResult crash_on_error(const std::function<PiglitResult()>& step) {
  try {
    return step();
  } catch (const std::exception& error) {
    std::fflush(stdout);
    fmt::print(stderr, "retrace: {}\n", error.what());
    return dynamic_cast<const Unsupported*>(&error) != nullptr ? PiglitResult::unsupported : PiglitResult::crash;
  }
}

PiglitResult for_each_piglit_trace(
    PiglitOptions options, const fs::path& yaml, std::string_view suffix,
    const std::function<PiglitResult(const PiglitOptions&, const std::string&, const std::string&)>& step) {
  open_for_reading(yaml);  // To piglit, this alone is a fault in the arguments and not a crash.
  return crash_on_error([&] {
    const PiglitFile file(Document::read(yaml));
    options.device_name = piglit_device_name(options.device_name);
    if (suffix.empty()) file.require_known_checksums();
    options.download_url = file.download_url();
    options.url_is_from_file = true;
    std::optional<PiglitResult> worst;
    for (const PiglitTrace* trace : file.traces_to_run(options.device_name)) {
      if (!trace->path.ends_with(suffix)) continue;
      const PiglitExpectation& expectation = *trace->on(options.device_name);
      options.replay_arguments = expectation.replay_arguments;
      const PiglitResult result = step(options, trace->path, expectation.checksum);
      worst = std::max(result, worst.value_or(result));
    }
    if (!worst) fail_at({yaml}, "lists no {} file for the device {}", suffix, options.device_name);
    return *worst;
  });
}

void print_piglit_line(const std::string& path, const std::string& fields, PiglitResult result) {
  constexpr const char* kNames[] = {"pass", "skip", "fail", "crash"};
  fmt::print("PIGLIT: {{\"images\": [{{\"image_desc\": {}, {}}}], \"result\": \"{}\"}}\n", json_quoted(path, true),
             fields, kNames[static_cast<int>(result)]);
}

PiglitResult piglit_download(const PiglitOptions& options, const std::string& path) {
  return crash_on_error([&] {
    fetch_into_db(options, path);
    return PiglitResult::pass;
  });
}

}  // namespace retrace
