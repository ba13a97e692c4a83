#include "report/html.hpp"

#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "base/json.hpp"
#include "base/parallel.hpp"
#include "report/assets.hpp"
#include "report/findings.hpp"
#include "report/tally.hpp"
#include "report/text.hpp"
#include "report/web.hpp"
#include "suite/goldens.hpp"

namespace retrace {
namespace {

// The policy keeps the page off the network. Its own assets are scripts, which a page from a file may load.
constexpr std::string_view kPageStart = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline' 'self' file:">
<link rel="icon" href="data:,">
<title>{notice}{title}: {verdict}</title>
<style>
{viewer_style}{report_style}</style>
<body>
<noscript>{notice}{verdict}. This report needs JavaScript.</noscript>
<script type="application/json" id="report-data">{data}</script>
<script>
{viewer_script}{report_script}</script>
)";

/// JSON that cannot end the script element that holds it.
std::string script_json(const Json& json) { return join(split(json_text(json, -1), '<'), "\\u003c"); }

/// An earlier attempt has a result.json of its own. Without that, the row still knows how it ended.
Result attempt_of(const Result& result, std::size_t index) {
  const fs::path folder = result.folder / fmt::format("{}{}", kAttemptPrefix, index + 1);
  try {
    return read_result(folder);
  } catch (const Error&) {
    const auto& [status, message, ssim, seconds] = result.attempts[index];
    return {
        .status = status, .message = message, .seconds = seconds, .gate = result.gate, .ssim = ssim, .folder = folder};
  }
}

/// A row as result.json has it, with each attempt in full, and with the ids of all assets. Those are added to `assets`.
Json page_row(const Result& result, const std::optional<Changes>& changes, std::vector<Asset>& assets) {
  const auto add_assets = [&](Json& owner, const fs::path& folder, bool scored) {
    owner["assets"] = Json::object();
    std::vector<Asset> own = assets_in(folder, scored);
    if (changes && changes->old_pictures.contains(folder))
      own.push_back(baseline_asset(changes->old_pictures.at(folder)));
    for (Asset& asset : own) {
      owner["assets"][asset.role] = asset.id;
      assets.push_back(std::move(asset));
    }
  };
  Json row = result_json(result);
  row["passed"] = counts_as_passed(result.status);
  if (result.status == Status::error && !fs::exists(result.folder / kResultFile)) row["status"] = "no_result";
  row["folder"] = result.folder;
  add_assets(row, result.folder, result.ssim.has_value());
  for (std::size_t index = 0; index < result.targets.size(); ++index) {
    const TargetResult& target = result.targets[index];
    add_assets(row["targets"][index], target_folder(result.folder, target.call.value_or(0)), target.ssim.has_value());
  }
  for (std::size_t index = 0; index < result.attempts.size(); ++index) {
    row["attempts"][index] = page_row(attempt_of(result, index), changes, assets);
  }
  return row;
}

/// Each asset once: those of failures, then those of rows with a remark, then the rest.
std::vector<Asset> assets_by_interest(const Report& report, const std::vector<std::vector<Asset>>& by_row) {
  const auto rank_of = [](Status status) { return status == Status::pass ? 2 : counts_as_passed(status) ? 1 : 0; };
  std::vector<Asset> assets;
  std::set<std::string> seen;
  for (const int rank : {0, 1, 2}) {
    for (std::size_t index = 0; index < by_row.size(); ++index) {
      if (rank_of(report.results[index].status) != rank) continue;
      std::ranges::copy_if(by_row[index], std::back_inserter(assets),
                           [&](const Asset& asset) { return seen.insert(asset.id).second; });
    }
  }
  return assets;
}

std::string asset_json(const Asset& asset) {
  try {
    return script_json({{"content", asset.make()}});
  } catch (const Error& error) {
    return script_json({{"error", printable(error.what())}});
  }
}

/// Writes the assets into the page while `room` lasts, and then into `overflow`. Returns the names of those files.
std::set<fs::path> write_assets(const std::vector<Asset>& assets, AtomicFile& page, std::size_t room,
                                const fs::path& overflow) {
  constexpr std::size_t kBatch = 16;  // Bounds the memory.
  std::set<fs::path> names;
  for (std::size_t first = 0; first < assets.size(); first += kBatch) {
    Strings texts(std::min(kBatch, assets.size() - first));
    parallel_for(texts.size(), core_count(), [&](std::size_t at) { texts[at] = asset_json(assets[first + at]); });
    for (std::size_t at = 0; at < texts.size(); ++at) {
      const std::string& id = assets[first + at].id;
      if (texts[at].size() <= room) {
        room -= texts[at].size();
        page.write(fmt::format("<script type=\"application/json\" id=\"asset-{}\">{}</script>\n", id, texts[at]));
      } else {
        const fs::path& name = *names.emplace(fmt::format("asset-{}.js", id)).first;
        write_file(overflow / name, fmt::format("document.currentScript.asset = {};\n", texts[at]));
      }
    }
  }
  return names;
}

/// Removes what an earlier report put into the folder, and the folder if nothing else is in it.
void remove_stale_assets(const fs::path& overflow, const std::set<fs::path>& in_use) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(overflow, ignored)) {
    const fs::path name = entry.path().filename();
    if (matches_glob(name, "asset-*.js") && !in_use.contains(name)) fs::remove(entry, ignored);
  }
  if (fs::is_directory(fs::symlink_status(overflow, ignored))) fs::remove(overflow, ignored);
}

}  // namespace

std::optional<fs::path> write_html_report(const Report& report, const fs::path& file, std::size_t embed_mebibytes) {
  AtomicFile page(file);
  const fs::path overflow = fs::path(file).replace_extension(".files");

  std::vector<Json> rows(report.results.size());
  std::vector<std::vector<Asset>> assets(rows.size());
  parallel_for(rows.size(), core_count(),
               [&](std::size_t at) { rows[at] = page_row(report.results[at], report.changes, assets[at]); });
  const std::string notice = notice_of_changes(report.results);
  const Json data = {{"notice", notice},
                     {"renderers", renderers_by(&Result::backend, report.results)},
                     {"title", report.title},
                     {"notes", report.notes},
                     {"findings", summary_of_findings(report)},
                     {"changes", report.changes},
                     {"overflow", overflow.filename()},
                     {"rows", rows}};

  // The assets come last, so the page is usable while the browser still reads them.
  page.write(fmt::format(kPageStart, fmt::arg("notice", notice.empty() ? "" : escape_markup(notice) + ". "),
                         fmt::arg("title", escape_markup(report.title)),
                         fmt::arg("verdict", verdict_line(report.results)), fmt::arg("data", script_json(data)),
                         fmt::arg("viewer_style", viewer_style()), fmt::arg("report_style", report_style()),
                         fmt::arg("viewer_script", viewer_script()), fmt::arg("report_script", report_script())));
  const auto overflowed = write_assets(assets_by_interest(report, assets), page, embed_mebibytes << 20, overflow);
  page.commit();
  remove_stale_assets(overflow, overflowed);
  return overflowed.empty() ? std::nullopt : std::optional(overflow);
}

}  // namespace retrace
