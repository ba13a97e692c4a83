#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/gate.hpp"
#include "protocol/tasks.hpp"

namespace retrace {

enum class Status { pass, flake, expected_failure, fail, crash, timeout, error, unexpected_pass };

/// As result.json spells it.
std::string_view name_of(Status status);
bool counts_as_passed(Status status);

/// An earlier try of a row. Its files are in attempt-<n>/ of the row's folder.
struct Attempt {
  Status status = Status::error;
  std::string message;
  std::optional<double> ssim;
  double seconds = 0;
};

/// What came of one row. Its folder holds result.json and log.txt; actual.png if there was a picture; golden.png, a
/// copy of the one that it was held against; and diff.png where they differ. So a report needs the folder alone.
struct Result {
  std::string case_name;
  std::string backend;
  std::string lane;
  std::string test_name;
  Strings labels;
  Status status = Status::error;
  std::string message;
  double seconds = 0;

  std::string trace_sha256;
  std::optional<CallNumber> call;  ///< Where the picture was taken.
  fs::path golden;                 ///< The one that matched, or else came closest.
  Gate gate;
  std::optional<double> ssim;
  std::vector<Rect> regions;
  std::string expected_checksum;  ///< These two are for rows of a traces.yml.
  std::string actual_checksum;

  DriverFacts driver;
  std::string device;
  std::vector<DriverMessage> messages;
  std::map<std::string, std::uint64_t> known_messages;
  bool fast_forwarded = false;
  std::uint64_t calls_run = 0;
  std::uint64_t calls_left_out = 0;
  std::vector<Attempt> attempts;

  /// Lines to paste into a shell, by purpose: "repeat", "approve", "serve" and "bisect", where each applies.
  std::map<std::string, std::string> commands;

  fs::path folder;  ///< Where it was written or found. Not stored.
};

/// Writes result.json into result.folder.
void write_result(const Result& result);
Result read_result(const fs::path& folder);
/// Every result below an output folder, in order of path, without those of earlier attempts.
std::vector<Result> read_results(const fs::path& output);

/// A failure as a test prints it: the cause, the score and the threshold, the golden, the renderer, the paths of the
/// pictures, and the commands.
std::string describe(const Result& result);

}  // namespace retrace
