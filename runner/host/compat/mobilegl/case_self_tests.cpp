#include <algorithm>
#include <functional>
#include <set>

#include "compat/mobilegl/case_listing.hpp"

namespace retrace {
namespace {

void require_that(bool holds, std::string_view invariant) {
  if (!holds) fail("self-test failed: {}", invariant);
}

void require_refusal(std::string_view what, const std::function<void()>& attempt) {
  try {
    attempt();
  } catch (const Error&) {
    return;
  }
  fail("self-test failed: {} was not refused", what);
}

/// The jobs of one transport, as a test matrix would have them.
std::vector<Job> jobs_in(const std::vector<Job>& jobs, std::string_view transport) {
  std::vector<Job> found;
  for (const Job& job : jobs) {
    if (job.cell.transport == transport) found.push_back({job.subject, {job.cell.backend}});
  }
  return found;
}

/// The check that guards every shard matrix must be able to fail.
void require_damage_is_seen(const std::vector<Job>& jobs, const std::vector<ShardJob>& shards) {
  const auto damage = [&](std::string_view what, const std::function<void(std::vector<ShardJob>&)>& change) {
    std::vector<ShardJob> damaged = shards;
    change(damaged);
    require_refusal(what, [&] { check_shards(jobs, damaged); });
  };
  damage("a dropped case", [](auto& all) { all.front().cases.pop_back(); });
  damage("a repeated case", [](auto& all) { all.front().cases.push_back(all.front().cases.front()); });
  damage("a dropped shard", [](auto& all) { all.pop_back(); });
  if (shards.front().cell == shards.back().cell) return;
  damage("a case that moved to another cell", [](auto& all) {
    all.back().cases.push_back(all.front().cases.back());
    all.front().cases.pop_back();
  });
}

/// Returns the number of shards.
std::size_t check_layout(std::vector<Job> jobs, const DurationHints& hints, const std::string& lane,
                         const ShardLayout& layout) {
  const std::vector<ShardJob> shards = shard_jobs(jobs, hints, lane, layout);
  require_that(shards == shard_jobs(jobs, hints, lane, layout), "the layout is the same every time");
  if (!shards.empty()) require_damage_is_seen(jobs, shards);

  std::vector<Job> replayed;
  for (const ShardJob& shard : shards) {
    for (const Case* one : shard.cases) replayed.push_back({one, shard.cell});
    if (layout.rule == ShardLayout::Rule::shards_per_cell)
      require_that(shard.count <= layout.amount, "no cell has too many shards");
  }
  std::sort(jobs.begin(), jobs.end());
  std::sort(replayed.begin(), replayed.end());
  require_that(replayed == jobs, "the shards replay exactly the unsharded matrix");
  return shards.size();
}

}  // namespace

std::string self_test_transport_matrices(const Manifest& manifest) {
  const CaseList cases = listed_cases(manifest, true);
  const std::vector<Job> plain = test_jobs(cases);
  std::string seen;
  for (const bool android : {false, true}) {
    const std::vector<Job> jobs = transport_jobs(cases, android);
    require_that(jobs_in(jobs, kMonolith) == plain, "the control lane has every case on its own backends");
    require_that(jobs_in(jobs, kInproc) == plain, "the inproc lane has every case on its own backends");
    require_that(jobs_in(jobs, kSpawn) == (android ? plain : std::vector<Job>()), "only Android has a spawn lane");
    require_that(std::set(jobs.begin(), jobs.end()).size() == jobs.size(), "no job is there twice");
    for (const Job& job : jobs)
      require_that(job.cell.lane.starts_with(job.cell.transport + "-"), "each lane has its transport");
    require_refusal("a matrix without cases", [&] { transport_jobs({}, android); });
    seen += fmt::format("{} transport matrix: {} jobs, {} in each lane: OK\n", android ? "APK" : "Linux", jobs.size(),
                        plain.size());
  }
  return seen;
}

std::string self_test_split_matrix(const Manifest& manifest) {
  const CaseList cases = listed_cases(manifest, true);
  const Strings both = {kInproc, kSpawn};
  require_refusal("an unknown transport", [&] { split_jobs(cases, {"unix"}, {}); });
  require_refusal("no transport", [&] { split_jobs(cases, {}, {}); });
  require_refusal("an unknown case to keep", [&] { split_jobs(cases, both, {""}); });
  require_refusal("an empty narrowed matrix", [&] { split_jobs({}, {kSpawn}, {}); });
  require_that(split_jobs({}, both, {}).empty(), "the full matrix of no cases is empty");

  const std::vector<Job> full = split_jobs(cases, both, {});
  if (full.empty()) return "split matrix: no case is split, so it is empty: OK\n";
  const Case* kept = full.front().subject;
  const std::vector<Job> narrowed = split_jobs(cases, {kSpawn}, {kept->name});
  require_that(jobs_in(narrowed, kSpawn) == jobs_in(full, kSpawn), "narrowing keeps every spawn job");
  require_that(jobs_in(narrowed, kInproc) == test_jobs({kept}),
               "narrowing keeps the inproc jobs of the named case alone");
  const std::vector<Job> acceptance = jobs_in(transport_jobs(cases, false), kInproc);
  const std::set<Job> accepted(acceptance.begin(), acceptance.end());
  for (const Job& job : jobs_in(full, kInproc))
    require_that(accepted.contains(job), "the transport matrix replays each inproc job");
  return fmt::format("split matrix: {} jobs, {} with inproc kept for {} alone: OK\n", full.size(), narrowed.size(),
                     kept->name);
}

std::string self_test_shard_matrices(const Manifest& manifest, const ListingOptions& options) {
  const CaseList cases = listed_cases(manifest, true);
  std::string seen;
  const auto check = [&](std::string_view name, const std::vector<Job>& jobs, bool android,
                         const char* lane = kMonolith) {
    const DurationHints hints = listing_hints(manifest, options, android);
    const auto rule = android ? ShardLayout::Rule::seconds_per_shard : ShardLayout::Rule::shards_per_cell;
    Strings counts;
    for (const int amount : android ? std::vector{1'000'000'000, 720, 60} : std::vector{1, 4, 100}) {
      counts.push_back(std::to_string(check_layout(jobs, hints, lane, {rule, amount})));
    }
    check_layout(jobs, DurationHints(), lane, {rule, 4});
    require_refusal("a layout of 0", [&] { shard_jobs(jobs, hints, lane, {rule, 0}); });
    seen += fmt::format("{} shard matrix: {} jobs in {} shards: OK\n", name, jobs.size(), join(counts, ", "));
  };
  check("test", test_jobs(cases), false);
  check("transport", transport_jobs(cases, false), false);
  check("verify", test_jobs(cases_where(cases, &Case::verify)), false, kVerify);
  const std::vector<Job> split = split_jobs(cases, {kInproc, kSpawn}, {});
  check("split", split, false);
  if (!split.empty()) check("narrowed split", split_jobs(cases, {kSpawn}, {split.front().subject->name}), false);
  check("APK", test_jobs(cases), true);
  check("APK transport", transport_jobs(cases, true), true);
  return seen;
}

}  // namespace retrace
