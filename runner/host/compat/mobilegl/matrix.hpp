#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "manifest/duration_hints.hpp"
#include "manifest/manifest.hpp"

namespace retrace {

/// These point into a Manifest, which must outlive them.
using CaseList = std::vector<const Case*>;

/// All of a CI job but its cases. `lane` is the workflow's word for it, and `transport` is the lane that runs.
struct Cell {
  std::string backend;
  std::string lane;
  std::string transport;

  bool operator==(const Cell&) const = default;
  bool operator<(const Cell& other) const {
    return std::tie(backend, lane, transport) < std::tie(other.backend, other.lane, other.transport);
  }
};

/// A CI job that replays one case.
struct Job {
  const Case* subject = nullptr;
  Cell cell;

  bool operator==(const Job&) const = default;
  bool operator<(const Job& other) const {
    return subject != other.subject ? subject < other.subject : cell < other.cell;
  }
};

/// A CI job that replays several cases of one cell.
struct ShardJob {
  Cell cell;
  int number = 1;
  int count = 1;
  CaseList cases;
  double seconds = 0;

  bool operator==(const ShardJob&) const = default;
};

CaseList cases_where(const CaseList& cases, bool Case::*flag);

std::vector<Job> test_jobs(const CaseList& cases);
/// Every case as a control and in the inproc lane, and for Android in the spawn lane too.
std::vector<Job> transport_jobs(const CaseList& cases, bool android);
/// The split cases in `transports`. Those of `keep_inproc` keep their inproc jobs regardless.
std::vector<Job> split_jobs(const CaseList& cases, const Strings& transports, const Strings& keep_inproc);

struct ShardLayout {
  enum class Rule {
    shards_per_cell,    ///< Fewer where a shard would hold less than 90 seconds.
    seconds_per_shard,  ///< As many shards as that takes.
  };
  Rule rule = Rule::shards_per_cell;
  std::int64_t amount = 1;
};

/// Regroups the jobs of each cell, longest first. `plain_lane` picks the hints of jobs without a transport.
std::vector<ShardJob> shard_jobs(const std::vector<Job>& jobs, const DurationHints& hints,
                                 const std::string& plain_lane, const ShardLayout& layout);

/// Throws an Error unless the shards hold each job once and no other, and each cell's are numbered from 1 to its count.
void check_shards(const std::vector<Job>& jobs, const std::vector<ShardJob>& shards);

/// Takes a row of any matrix format, as JSON. Keys that a workflow has added are passed over.
MatrixRow parse_matrix_row(std::string_view json);

}  // namespace retrace
