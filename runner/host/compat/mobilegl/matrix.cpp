#include "compat/mobilegl/matrix.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <set>

#include "manifest/names.hpp"

namespace retrace {
namespace {

/// A shard takes about half a minute to set up, so a smaller one does not pay.
constexpr double kLeastShardSeconds = 90;

int shard_count(const std::vector<double>& seconds, const ShardLayout& layout) {
  const double total = std::accumulate(seconds.begin(), seconds.end(), 0.0);
  const auto amount = static_cast<double>(layout.amount);
  const double count = layout.rule == ShardLayout::Rule::shards_per_cell
                           ? std::min(amount, (total - std::fmod(total, kLeastShardSeconds)) / kLeastShardSeconds)
                           : std::ceil(std::floor(total) / amount);
  return static_cast<int>(std::clamp(count, 1.0, static_cast<double>(seconds.size())));
}

/// The cases of each cell, in the order in which the cells first appear.
std::vector<std::pair<Cell, CaseList>> by_cell(const std::vector<Job>& jobs) {
  std::vector<std::pair<Cell, CaseList>> cells;
  for (const Job& job : jobs) {
    const auto found = std::ranges::find(cells, job.cell, &std::pair<Cell, CaseList>::first);
    (found == cells.end() ? cells.emplace_back(job.cell, CaseList()) : *found).second.push_back(job.subject);
  }
  return cells;
}

}  // namespace

CaseList cases_where(const CaseList& cases, bool Case::*flag) {
  CaseList kept;
  std::ranges::copy_if(cases, std::back_inserter(kept), flag);
  return kept;
}

std::vector<Job> test_jobs(const CaseList& cases) {
  std::vector<Job> jobs;
  for (const Case* one : cases) {
    for (const std::string& backend : one->backends) jobs.push_back({one, {backend}});
  }
  return jobs;
}

std::vector<Job> transport_jobs(const CaseList& cases, bool android) {
  if (cases.empty()) fail("a transport matrix needs at least one trace case");
  std::vector<Job> jobs;
  const auto add_lane = [&](const char* lane, const char* transport) {
    for (const Job& job : test_jobs(cases)) jobs.push_back({job.subject, {job.cell.backend, lane, transport}});
  };
  add_lane("monolith-control", kMonolith);
  add_lane("inproc-acceptance", kInproc);
  if (android) add_lane("spawn-acceptance", kSpawn);
  return jobs;
}

std::vector<Job> split_jobs(const CaseList& cases, const Strings& transports, const Strings& keep_inproc) {
  const Strings both = {kInproc, kSpawn};
  if (transports.empty() || !std::ranges::all_of(transports, [&](const auto& one) { return contains(both, one); })) {
    fail("--transports must name inproc, spawn or both, not '{}'", join(transports, ","));
  }
  const CaseList split_cases = cases_where(cases, &Case::split);
  for (const std::string& name : keep_inproc) {
    if (std::ranges::count(split_cases, name, &Case::name) == 0)
      fail("--keep-inproc names {}, which is no split case", name);
  }
  std::vector<Job> jobs;
  for (const Job& job : test_jobs(split_cases)) {
    for (const std::string& transport : both) {
      if (contains(transports, transport) || (transport == kInproc && contains(keep_inproc, job.subject->name))) {
        jobs.push_back({job.subject, {.backend = job.cell.backend, .transport = transport}});
      }
    }
  }
  if (jobs.empty() && transports != both) fail("the narrowed split matrix is empty");
  return jobs;
}

std::vector<ShardJob> shard_jobs(const std::vector<Job>& jobs, const DurationHints& hints,
                                 const std::string& plain_lane, const ShardLayout& layout) {
  if (layout.amount < 1) {
    fail("{} must be at least 1, not {}",
         layout.rule == ShardLayout::Rule::shards_per_cell ? "--shards" : "--shard-seconds", layout.amount);
  }
  std::vector<ShardJob> shards;
  for (const auto& [cell, cases] : by_cell(jobs)) {
    std::vector<double> seconds;
    for (const Case* one : cases) {
      if (portable_name(one->name) != one->name) {
        fail_at(one->node->place(),
                "the case name '{}' cannot be passed on a shard's command line; "
                "use letters, digits, '.', '_' and '-'",
                one->name);
      }
      seconds.push_back(hints.seconds(one->name, cell.backend, cell.transport.empty() ? plain_lane : cell.transport));
    }
    const int count = shard_count(seconds, layout);
    const std::size_t first = shards.size();
    for (int number = 1; number <= count; ++number) shards.push_back({cell, number, count});
    const std::vector<int> bins = pack_longest_first(seconds, count);
    for (std::size_t i = 0; i < cases.size(); ++i) {
      shards[first + bins[i]].cases.push_back(cases[i]);
      shards[first + bins[i]].seconds += seconds[i];
    }
  }
  check_shards(jobs, shards);
  return shards;
}

void check_shards(const std::vector<Job>& jobs, const std::vector<ShardJob>& shards) {
  std::map<Cell, std::set<const Case*>> waiting;
  for (const Job& job : jobs) {
    if (!waiting[job.cell].insert(job.subject).second) fail("the matrix has {} twice in one cell", job.subject->name);
  }
  std::map<Cell, int> counts;
  for (const ShardJob& shard : shards) ++counts[shard.cell];
  std::map<Cell, int> numbers;
  for (const ShardJob& shard : shards) {
    if (shard.number != ++numbers[shard.cell] || shard.count != counts[shard.cell] || shard.cases.empty()) {
      fail("shard {} of {} on {} is empty or wrongly numbered", shard.number, shard.count, shard.cell.backend);
    }
    std::set<const Case*>& of_cell = waiting[shard.cell];
    for (const Case* one : shard.cases) {
      if (of_cell.erase(one) == 0)
        fail("a shard has {} on {}, which the matrix has not, or not twice", one->name, shard.cell.backend);
    }
  }
  for (const auto& [cell, cases] : waiting) {
    if (!cases.empty()) fail("no shard has {} on {}", (*cases.begin())->name, cell.backend);
  }
}

MatrixRow parse_matrix_row(std::string_view json) {
  const Document document = Document::parse({.text = std::string(json)}, "--matrix-row");
  const Node& root = document.root;
  // The APK formats spell out the backend and the case.
  const auto name_of = [](const Node& node) { return (node.is_map() ? node.at("name") : node).as_name(); };
  MatrixRow row{.backend = name_of(root.at("backend"))};
  row.cases = root.find("names") != nullptr ? root.at("names").as_names() : Strings{name_of(root.at("case"))};
  if (const Node* transport = root.find("transport")) row.lane = transport->as_name();
  if (row.cases.empty()) root.at("names").fail_as_not("a list of one case or more");
  return row;
}

}  // namespace retrace
