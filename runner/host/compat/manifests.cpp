#include "compat/manifests.hpp"

#include "compat/mesa/piglit_rows.hpp"
#include "manifest/duration_hints.hpp"
#include "manifest/manifest.hpp"
#include "manifest/names.hpp"

namespace retrace {
namespace {

void set_costs(std::vector<Row>& rows, const fs::path& manifest, const fs::path& named_hints) {
  if (!named_hints.empty() && !fs::exists(named_hints)) fail_at({.file = named_hints}, "there is no such hints file");
  const DurationHints hints =
      DurationHints::read(named_hints.empty() ? manifest.parent_path() / kDurationHintsName : named_hints, kLinuxHints);
  for (Row& row : rows) row.cost = hints.seconds(row.case_name, row.driver.backend, row.driver.lane);
}

}  // namespace

std::vector<Row> rows_in(Document document, const LoadOptions& options) {
  if (PiglitFile::recognises(document.root)) return piglit_rows(PiglitFile(std::move(document)), options);
  return rows_of(Manifest::from(std::move(document), options.judges), options);
}

std::vector<Row> load_rows(const fs::path& manifest, const LoadOptions& options) {
  std::vector<Row> rows = rows_in(Document::read(manifest), options);
  if (rows.empty()) fail_at({.file = manifest}, "has no cases, so there is nothing to test");
  set_costs(rows, manifest, options.duration_hints);
  return rows;
}

Row row_on(const std::vector<Row>& rows, Row row, const std::string& backend, const std::string& lane,
           const DriverChoice& choice) {
  for (const Row& other : rows) {
    if (other.case_name == row.case_name && other.driver.backend == backend && other.driver.lane == lane) return other;
  }
  std::erase_if(row.labels, [&](const std::string& label) {
    return label == "retrace" || label == row.driver.backend || label == row.driver.lane;
  });
  if (row.manifest.empty() || row.expected.checksum) {
    row.driver = preset_driver(backend, lane, choice);
  } else {
    const Manifest manifest = Manifest::from(Document::read(row.manifest), false);
    row.driver = manifest.drivers.driver(backend, lane, choice, manifest.cases.at(row.case_index).on(backend).driver);
  }
  const std::string folder = row.folder.parent_path();
  name_row(row, folder, folder);
  return row;
}

const char* key_of_cases(const Node& root) { return PiglitFile::recognises(root) ? "traces" : "cases"; }

}  // namespace retrace
