#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/gate.hpp"
#include "driver/speed.hpp"
#include "protocol/tasks.hpp"

namespace retrace {

enum class Status { pass, flake, expected_failure, fail, crash, timeout, error, unexpected_pass, skip };

/// As result.json spells it.
std::string_view name_of(Status status);
/// Whether it leaves the run green. A skip does, unless no row did anything else.
bool counts_as_passed(Status status);

/// An earlier try of a row. Its files are in attempt-<n>/ of the row's folder.
struct Attempt {
  Status status = Status::error;
  std::string message;
  std::optional<double> ssim;
  double seconds = 0;
  RETRACE_FIELDS(status, message, ssim, seconds)
};

/// A golden or a checksum that an update or an approval wrote.
struct GoldenChange {
  fs::path file;  ///< The golden, or the traces.yml.
  bool created = false;
  std::string detail;  ///< How the new differs from the old, such as "SSIM 0.9712 against the old one".
  RETRACE_FIELDS(file, created, detail)
};

/// What came of one picture of a case with `targets`. Its files are in call-<call>/ of the row's folder.
struct TargetResult {
  std::optional<CallNumber> call;
  Status status = Status::error;  ///< Of the picture alone. One that was not judged has the status of the replay.
  std::string message;
  fs::path golden;
  std::optional<double> ssim;
  std::string local_check;
  std::vector<Rect> regions;
  std::optional<GoldenChange> change;
  std::map<std::string, std::string> commands;
  RETRACE_FIELDS(call, status, message, golden, ssim, local_check, regions, change, commands)
};

struct LibraryFile {
  fs::path file;
  std::string sha256;  ///< Empty where there is no such file, as for a name that the dynamic loader looks up.
  RETRACE_FIELDS(file, sha256)
};

/// What decides a row's result, beside its ReplaySpec and its Gate. A Git LFS pointer has the hash that it holds.
struct RowInputs {
  std::map<std::string, std::string> settings;
  std::string fixture;                            ///< The name of the archive or trace, its member and its URL.
  std::string fixture_sha256;                     ///< Empty where the file is absent, like the next.
  Strings golden_sha256;                          ///< The golden, and any alternate.
  std::map<std::string, Strings> target_goldens;  ///< The same for each of a case's `targets`, by call.
  std::vector<LibraryFile> libraries;
  std::map<std::string, std::string> choices;  ///< Of the device and the like, by option.
  RETRACE_FIELDS(settings, fixture, fixture_sha256, golden_sha256, target_goldens, libraries, choices)
};

/// One start of `retrace run` or retrace_tests.
struct RunId {
  std::string id;
  std::string started;  ///< ISO 8601, in UTC.
  int shard = 1;
  int shards = 1;
  RETRACE_FIELDS(id, started, shard, shards)
};

/// What `retrace compare` adds to a result, which is the new side's with the base side's picture for its golden.
struct AgainstBase {
  DriverFacts driver;
  std::optional<Speed> speed;
  std::string not_timed_because;  ///< Empty with --no-speed.
  std::string doubt;              ///< A failed call that the pictures' likeness does not show.
  RETRACE_FIELDS(driver, speed, not_timed_because, doubt)
};

/// What came of one row. Its folder holds result.json and log.txt; actual.png if there was a picture; golden.png, a
/// copy of the one that it was held against; and diff.png where they differ. So a report needs the folder alone.
/// With `targets`, those pictures and the members that speak of one picture are of the target that came off worst.
struct Result {
  std::string case_name;
  std::string backend;
  std::string lane;
  std::string test_name;
  Strings labels;
  Status status = Status::error;
  std::string message;
  double seconds = 0;

  fs::path manifest;
  std::string trace_sha256;
  ReplaySpec spec;
  std::optional<RowInputs> inputs;  ///< Results of the first release have none.
  RunId run;
  std::optional<CallNumber> call;  ///< Where the picture was taken.
  bool approvable = false;         ///< The replay ended well and nothing casts doubt on its picture.
  fs::path golden;                 ///< The one that matched, or else came closest.
  Gate gate;
  std::optional<double> ssim;
  std::string local_check;  ///< The one that judged the picture: "strict", "tolerant" or "off".
  std::vector<Rect> regions;
  std::string expected_checksum;  ///< These three are for rows of a traces.yml.
  std::string actual_checksum;
  std::string checksum_device;

  DriverFacts driver;
  std::string device;
  std::string remote;    ///< The command of the device that ran the row; empty for this machine.
  Strings lost_remotes;  ///< Why each device that was tried before it dropped out.
  std::vector<DriverMessage> messages;
  std::map<std::string, std::uint64_t> known_messages;
  bool fast_forwarded = false;
  std::uint64_t calls_run = 0;
  std::uint64_t calls_left_out = 0;
  std::vector<Attempt> attempts;
  std::optional<GoldenChange> change;  ///< With `targets`, the first of theirs.
  std::vector<TargetResult> targets;
  std::optional<AgainstBase> base;

  /// Lines to paste into a shell, by purpose: "repeat", "approve", "serve" and "bisect", where each applies.
  std::map<std::string, std::string> commands;

  fs::path folder;  ///< Where it was written or found. Not stored.
};

// The files of a row's folder.
constexpr const char* kResultFile = "result.json";
constexpr const char* kLogFile = "log.txt";
constexpr const char* kActualFile = "actual.png";
constexpr const char* kGoldenFile = "golden.png";
constexpr const char* kDiffFile = "diff.png";
constexpr const char* kSecondFile = "second.png";  ///< Of another replay, which should have been equal and was not.
constexpr std::string_view kAttemptPrefix = "attempt-";
constexpr std::string_view kTargetPrefix = "call-";

/// Where the pictures of one of a row's `targets` are.
fs::path target_folder(const fs::path& row_folder, CallNumber call);

/// Makes the members that speak of one picture those of `target`.
void show_target(Result& result, const TargetResult& target);

/// The result that each of the targets would have as a row of its own. Without targets, the result itself.
std::vector<Result> split_by_target(const Result& result);

/// The goldens and checksums that it wrote.
std::vector<GoldenChange> changes_in(const Result& result);

/// Whether no row failed, and one was not skipped.
bool is_green(const std::vector<Result>& results);

/// What result.json holds.
Json result_json(const Result& result);
/// Writes result.json into result.folder.
void write_result(const Result& result);
/// Throws an Error that names the file and the key if it is no result, or one of a later format.
Result read_result(const fs::path& folder);
/// Every result below an output folder, in order of path, without those of earlier attempts.
/// Throws an Error if there is no such folder.
std::vector<Result> read_results(const fs::path& output);
/// The folders that read_results() reads.
std::vector<fs::path> find_result_folders(const fs::path& output);

/// Every file of such a name below an output folder, in order of path.
std::vector<fs::path> find_in_output(const fs::path& output, const std::string& glob);

/// A failure as a test prints it: the cause, the score and the threshold, the golden, the renderer, the paths of the
/// pictures, and the commands.
std::string describe(const Result& result);

}  // namespace retrace
