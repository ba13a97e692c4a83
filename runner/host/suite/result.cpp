#include "suite/result.hpp"

#include <algorithm>
#include <array>

#include "base/files.hpp"
#include "base/json.hpp"

namespace retrace {
namespace {

constexpr int kResultFormatVersion = 1;

constexpr std::array<std::string_view, 9> kStatusNames = {"pass",    "flake", "expected_failure", "fail", "crash",
                                                          "timeout", "error", "unexpected_pass",  "skip"};

/// Names each stored field once, for both writing and reading.
template <class ResultType, class Visit>
void for_each_field(ResultType& result, Visit visit) {
  visit("case", result.case_name);
  visit("backend", result.backend);
  visit("lane", result.lane);
  visit("status", result.status);
  visit("message", result.message);
  visit("ssim", result.ssim);
  visit("renderer", result.driver.renderer);
  visit("seconds", result.seconds);
  visit("test_name", result.test_name);
  visit("labels", result.labels);
  visit("manifest", result.manifest);
  visit("trace_sha256", result.trace_sha256);
  visit("shot", result.spec);
  visit("inputs", result.inputs);
  visit("run", result.run);
  visit("call", result.call);
  visit("approvable", result.approvable);
  visit("golden", result.golden);
  visit("gate", result.gate);
  visit("local_check", result.local_check);
  visit("regions", result.regions);
  visit("expected_checksum", result.expected_checksum);
  visit("actual_checksum", result.actual_checksum);
  visit("checksum_device", result.checksum_device);
  visit("vendor", result.driver.vendor);
  visit("driver_version", result.driver.version);
  visit("api", result.driver.api);
  visit("debug_output", result.driver.debug_output);
  visit("device", result.device);
  visit("remote", result.remote);
  visit("lost_remotes", result.lost_remotes);
  visit("messages", result.messages);
  visit("known_messages", result.known_messages);
  visit("fast_forwarded", result.fast_forwarded);
  visit("calls_run", result.calls_run);
  visit("calls_left_out", result.calls_left_out);
  visit("attempts", result.attempts);
  visit("change", result.change);
  visit("targets", result.targets);
  visit("base", result.base);
  visit("commands", result.commands);
}

/// The library's message without its "[json.exception...]" prefix.
std::string_view cause_of(const Json::exception& error) {
  const std::string_view what = error.what();
  return what.substr(what.find("] ") + 2);
}

void check_format(const Json& json, const fs::path& file) {
  if (!json.is_object() || !json.contains("format_version")) {
    fail_at({.file = file}, "is not a result of retrace: it has no 'format_version'");
  }
  if (json["format_version"] != kResultFormatVersion) {
    fail_at({.file = file}, "has format_version {}, and this retrace reads {}", json_text(json["format_version"], -1),
            kResultFormatVersion);
  }
  for (const char* key : {"case", "backend", "lane", "status"}) {
    if (!json.contains(key) || json[key].is_null()) fail_at({.file = file}, "lacks '{}'", key);
  }
}

}  // namespace

std::string_view name_of(Status status) { return kStatusNames.at(static_cast<std::size_t>(status)); }

bool counts_as_passed(Status status) {
  return status == Status::pass || status == Status::flake || status == Status::expected_failure ||
         status == Status::skip;
}

bool is_green(const std::vector<Result>& results) {
  return std::ranges::all_of(results, counts_as_passed, &Result::status) &&
         std::ranges::count(results, Status::skip, &Result::status) < std::ssize(results);
}

void to_json(Json& json, Status status) { json = name_of(status); }

void from_json(const Json& json, Status& status) {
  const auto name = json.get<std::string>();
  const auto* found = std::ranges::find(kStatusNames, name);
  if (found == kStatusNames.end()) fail("'{}' is not one of {}", name, fmt::join(kStatusNames, ", "));
  status = static_cast<Status>(found - kStatusNames.begin());
}

void to_json(Json& json, Metric metric) { json = metric == Metric::global ? "global" : "windowed"; }

void from_json(const Json& json, Metric& metric) { metric = json == "global" ? Metric::global : Metric::windowed; }

using CheckMode = LocalCheck::Mode;
NLOHMANN_JSON_SERIALIZE_ENUM(CheckMode, {{CheckMode::automatic, "auto"},
                                         {CheckMode::strict, "strict"},
                                         {CheckMode::tolerant, "tolerant"}})

fs::path target_folder(const fs::path& row_folder, CallNumber call) {
  return row_folder / fmt::format("{}{}", kTargetPrefix, call);
}

void show_target(Result& result, const TargetResult& target) {
  result.call = target.call;
  result.golden = target.golden;
  result.ssim = target.ssim;
  result.local_check = target.local_check;
  result.regions = target.regions;
}

std::vector<Result> split_by_target(const Result& result) {
  if (result.targets.empty()) return {result};
  Result plain = result;
  plain.targets.clear();
  if (plain.inputs) plain.inputs->target_goldens.clear();
  // Any other status, such as a crash or an expected failure, is that of all the row's pictures.
  const bool pictures_decide = result.approvable && (result.status == Status::fail || result.status == Status::error);
  std::vector<Result> parts;
  for (const TargetResult& target : result.targets) {
    Result& part = parts.emplace_back(plain);
    const CallNumber call = target.call.value_or(0);
    show_target(part, target);
    if (pictures_decide) std::tie(part.status, part.message) = std::tie(target.status, target.message);
    part.spec.target_call = call;
    part.change = target.change;
    part.commands = target.commands;
    part.folder = target_folder(result.folder, call);
    if (result.inputs && result.inputs->target_goldens.contains(std::to_string(call))) {
      part.inputs->golden_sha256 = result.inputs->target_goldens.at(std::to_string(call));
    }
  }
  return parts;
}

std::vector<GoldenChange> changes_in(const Result& result) {
  std::vector<GoldenChange> changes;
  for (const TargetResult& target : result.targets) {
    if (target.change) changes.push_back(*target.change);
  }
  if (changes.empty() && result.change) changes.push_back(*result.change);
  return changes;
}

Json result_json(const Result& result) {
  Json json = {{"format_version", kResultFormatVersion}};
  for_each_field(result, [&](const char* key, const auto& field) { json[key] = field; });
  return json;
}

void write_result(const Result& result) {
  write_file(result.folder / kResultFile, json_text(result_json(result)) + "\n");
}

Result read_result(const fs::path& folder) {
  const fs::path file = folder / kResultFile;
  const Json json = read_json(file);
  check_format(json, file);
  Result result{.folder = folder};
  for_each_field(result, [&](const char* key, auto& field) {
    try {
      if (const auto found = json.find(key); found != json.end() && !found->is_null()) found->get_to(field);
    } catch (const Json::exception& error) {
      fail_at({.file = file}, "'{}': {}", key, cause_of(error));
    } catch (const Error& error) {
      fail_at({.file = file}, "'{}': {}", key, error.what());
    }
  });
  return result;
}

std::vector<fs::path> find_in_output(const fs::path& output, const std::string& glob) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(output, error), end; !error && entry != end; entry.increment(error)) {
    if (matches_glob(entry->path().filename(), glob)) files.push_back(entry->path());
  }
  if (error) fail_at({.file = output}, "cannot read this folder of results: {}", error.message());
  std::ranges::sort(files);
  return files;
}

std::vector<fs::path> find_result_folders(const fs::path& output) {
  std::vector<fs::path> folders;
  for (const fs::path& file : find_in_output(output, kResultFile)) {
    if (!file.parent_path().filename().string().starts_with(kAttemptPrefix)) folders.push_back(file.parent_path());
  }
  return folders;
}

std::vector<Result> read_results(const fs::path& output) {
  const std::vector<fs::path> folders = find_result_folders(output);
  std::vector<Result> results(folders.size());
  std::ranges::transform(folders, results.begin(), read_result);
  return results;
}

}  // namespace retrace
