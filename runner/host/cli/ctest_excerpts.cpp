#include "cli/ctest_excerpts.hpp"

#include <algorithm>
#include <fstream>
#include <map>
#include <set>
#include <utility>

#include "base/file_stamp.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/json.hpp"
#include "compat/manifests.hpp"
#include "suite/discovery.hpp"

namespace retrace {
namespace {

/// What a row takes from the other cases and from the duration hints.
struct RowInContext {
  std::string test_name;
  std::string parameter_name;
  fs::path folder;
  double cost = 0;
  bool shares_archive = false;
  RETRACE_FIELDS(test_name, parameter_name, folder, cost, shares_archive)
};

struct Excerpt {
  std::string stamp;
  Node root;
  std::vector<RowInContext> rows;
  RETRACE_FIELDS(stamp, root, rows)
};

void set_file(Node& node, const fs::path& file) {
  node.file = &file;
  for (Node& item : node.items) set_file(item, file);
}

}  // namespace

Strings write_excerpts(const fs::path& file, const Suite& suite, const std::string& stamp) try {
  const std::vector<Row>& rows = suite.rows();
  Document document = Document::read(rows.at(0).manifest);
  if (file_stamp(rows[0].manifest) != stamp) return {};
  Node& root = document.root;
  const std::string key = key_of_cases(root);
  const std::vector<Node> cases = std::exchange(std::ranges::find(root.items, key, &Node::key)->items, {});
  // Anchors have been resolved, and there may be one for each case.
  std::erase_if(root.items,
                [](const Node& entry) { return entry.key.starts_with("x-") || entry.key.starts_with('.'); });

  std::map<std::size_t, std::vector<std::size_t>> rows_of_case;
  for (std::size_t i = 0; i < rows.size(); ++i) rows_of_case[rows[i].case_index].push_back(i);
  const Strings names = parameter_names(rows);
  Strings addresses(rows.size());
  std::string lines;
  for (const auto& [index, own_rows] : rows_of_case) {
    std::set<std::size_t> needed = {index};
    for (const std::size_t i : own_rows) {
      for (const Row* writer : suite.writers().others_writing_for(rows[i])) needed.insert(writer->case_index);
    }
    Excerpt excerpt{stamp, root};
    for (const std::size_t one : needed) {
      std::ranges::find(excerpt.root.items, key, &Node::key)->items.push_back(cases.at(one));
      for (const std::size_t i : rows_of_case.at(one))
        excerpt.rows.push_back(
            {rows[i].test_name, names[i], rows[i].folder, rows[i].cost, rows[i].trace.shares_archive});
    }
    const std::string line = json_text(excerpt, -1);
    for (const std::size_t i : own_rows) addresses[i] = fmt::format("{}:{}:{}", lines.size(), md5(line), file);
    lines += line + '\n';
  }
  write_file(file, lines);
  return addresses;
} catch (const Error&) {
  return {};
}

std::optional<NamedRows> load_excerpt(const std::string& address, const fs::path& manifest,
                                      const LoadOptions& options) {
  const Strings parts = split(address, ':');
  if (parts.size() < 3) return std::nullopt;
  std::ifstream file(join({parts.begin() + 2, parts.end()}, ":"));
  std::string line;
  std::getline(file.seekg(parse_integer(parts[0]).value_or(0)), line);
  if (md5(line) != parts[1]) return std::nullopt;
  auto excerpt = Json::parse(line).get<Excerpt>();
  if (excerpt.stamp != file_stamp(manifest)) return std::nullopt;

  Document document{.path = std::make_unique<const fs::path>(manifest), .root = std::move(excerpt.root)};
  set_file(document.root, *document.path);
  NamedRows loaded{rows_in(std::move(document), options)};
  if (loaded.rows.size() != excerpt.rows.size()) return std::nullopt;
  for (Row& row : loaded.rows) {
    const RowInContext& whole = excerpt.rows[loaded.parameter_names.size()];
    row.test_name = whole.test_name;
    row.folder = whole.folder;
    row.cost = whole.cost;
    row.trace.shares_archive = whole.shares_archive;
    loaded.parameter_names.push_back(whole.parameter_name);
  }
  return loaded;
}

}  // namespace retrace
