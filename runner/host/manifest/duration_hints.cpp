#include "manifest/duration_hints.hpp"

#include <algorithm>
#include <numeric>
#include <queue>

#include "manifest/document.hpp"

namespace retrace {
namespace {

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  const std::size_t middle = values.size() / 2;
  return values.size() % 2 == 1 ? values[middle] : (values[middle - 1] + values[middle]) / 2;
}

double read_hint(const Node& node) {
  constexpr double kLongest = 1e12;
  const double seconds = parse_number(node.text).value_or(0);
  if (node.quoted || seconds <= 0 || seconds > kLongest) node.fail_as_not("a duration hint: a positive number");
  return seconds;
}

}  // namespace

DurationHints::DurationHints(Table table) : table_(std::move(table)) {
  std::vector<double> all;
  std::map<std::pair<std::string, std::string>, std::vector<double>> by_cell;
  for (const auto& [key, seconds] : table_) {
    all.push_back(seconds);
    by_cell[{std::get<1>(key), std::get<2>(key)}].push_back(seconds);
  }
  if (!all.empty()) median_ = median_of(std::move(all));
  for (auto& [cell, values] : by_cell) cell_medians_[cell] = median_of(std::move(values));
}

DurationHints DurationHints::read(const fs::path& file, const std::string& platform) {
  if (std::error_code ignored; !fs::is_regular_file(file, ignored)) return DurationHints();
  const Document document = Document::read(file);
  document.root.as_map();
  const Node* section = document.root.find(platform);
  if (section == nullptr || section->as_map().empty() || section->find("seconds") == nullptr) return DurationHints();
  Table table;
  for (const Node& one : section->at("seconds").as_map()) {
    for (const Node& backend : one.as_map()) {
      for (const Node& lane : backend.as_map()) table[{one.key, backend.key, lane.key}] = read_hint(lane);
    }
  }
  return DurationHints(std::move(table));
}

double DurationHints::seconds(const std::string& case_name, const std::string& backend, const std::string& lane) const {
  if (const auto hint = table_.find({case_name, backend, lane}); hint != table_.end()) return hint->second;
  const auto cell = cell_medians_.find({backend, lane});
  return cell == cell_medians_.end() ? median_ : cell->second;
}

std::vector<int> pack_longest_first(const std::vector<double>& weights, int bins) {
  std::vector<std::size_t> order(weights.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) { return weights[a] > weights[b]; });
  using Load = std::pair<double, int>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
  for (int bin = 0; bin < bins; ++bin) loads.emplace(0, bin);
  std::vector<int> packed(weights.size());
  for (const std::size_t item : order) {
    const auto [load, bin] = loads.top();
    loads.pop();
    loads.emplace(load + weights[item], bin);
    packed[item] = bin;
  }
  return packed;
}

}  // namespace retrace
