// The formats of MobileGL's trace_cases.py. Its workflows compare and split this text, so no byte may differ.
#include "compat/mobilegl/case_listing.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <unordered_map>

#include "compat/mobilegl/case_text.hpp"
#include "manifest/node_text.hpp"
#include "manifest/presets.hpp"

namespace retrace {
namespace {

enum class Jobs { test, transport, verify, split };

/// Each is a format as "<stem>-matrix", with a job for each case, and as "<stem>-shard-matrix".
struct MatrixFormat {
  std::string_view stem;
  Jobs jobs;
  bool android;
};

constexpr MatrixFormat kMatrixFormats[] = {
    {"github-test", Jobs::test, false},     {"github-test-transport", Jobs::transport, false},
    {"github-verify", Jobs::verify, false}, {"github-split", Jobs::split, false},
    {"github-apk", Jobs::test, true},       {"github-apk-transport", Jobs::transport, true},
};

/// Appends JSON to `text`. For Android it spells out backends and cases, which the others only name.
class MatrixPrinter {
 public:
  MatrixPrinter(const Manifest& manifest, bool android) : manifest_(manifest), android_(android) {}

  template <class Item>
  std::string matrix(const std::vector<Item>& items) {
    text_ = R"({"include":)";
    add_list(items, [&](const Item& item) { add(item); });
    text_ += "}\n";
    return std::move(text_);
  }

  std::string cases(const CaseList& list) {
    add_list(list, [&](const Case* one) { add_case(one); });
    text_ += '\n';
    return std::move(text_);
  }

 private:
  void add_list(const auto& items, const auto& add_item) {
    text_ += '[';
    for (const auto& item : items) {
      if (&item != items.data()) text_ += ',';
      add_item(item);
    }
    text_ += ']';
  }

  void add_case(const Case* one) {
    std::string& json = known_[one];
    if (json.empty()) json = android_ ? apk_case_json(manifest_, *one) : json_quoted(one->name, true);
    text_ += json;
  }

  void open_job(const std::string& backend) {
    if (android_ && !contains(preset_backend_names(), backend)) fail("the APK formats have no backend {}", backend);
    text_ += android_ ? fmt::format(R"({{"backend":{{"name":"{}","gpu":"{}"}})", backend,
                                    backend == kDirectGles ? "software" : "lavapipe")
                      : fmt::format(R"({{"backend":"{}")", backend);
  }

  void add_lane(const Cell& cell) {
    if (!cell.lane.empty()) text_ += fmt::format(R"(,"lane":"{}")", cell.lane);
    if (!cell.transport.empty()) text_ += fmt::format(R"(,"transport":"{}")", cell.transport);
  }

  void add(const Job& job) {
    open_job(job.cell.backend);
    text_ += R"(,"case":)";
    add_case(job.subject);
    add_lane(job.cell);
    text_ += '}';
  }

  void add(const ShardJob& shard) {
    open_job(shard.cell.backend);
    add_lane(shard.cell);
    text_ += fmt::format(R"(,"shard":{},"shards":{},"names":)", shard.number, shard.count);
    add_list(shard.cases, [&](const Case* one) { text_ += json_quoted(one->name, true); });
    if (android_) {
      text_ += R"(,"cases":)";
      add_list(shard.cases, [&](const Case* one) { add_case(one); });
    }
    text_ += fmt::format(R"(,"seconds":{:.0f}}})", std::nearbyint(shard.seconds));
  }

  const Manifest& manifest_;
  bool android_;
  std::string text_;
  std::unordered_map<const Case*, std::string> known_;
};

std::vector<Job> jobs_of(const MatrixFormat& format, const CaseList& cases, const ListingOptions& options) {
  if (format.jobs == Jobs::transport) return transport_jobs(cases, format.android);
  if (format.jobs == Jobs::split) return split_jobs(cases, options.transports, options.keep_inproc);
  return test_jobs(format.jobs == Jobs::verify ? cases_where(cases, &Case::verify) : cases);
}

std::string matrix_listing(const Manifest& manifest, const CaseList& cases, const ListingOptions& options) {
  for (const MatrixFormat& format : kMatrixFormats) {
    const bool sharded = options.format == fmt::format("{}-shard-matrix", format.stem);
    if (!sharded && options.format != fmt::format("{}-matrix", format.stem)) continue;
    const std::vector<Job> jobs = jobs_of(format, cases, options);
    MatrixPrinter printer(manifest, format.android);
    if (!sharded) return printer.matrix(jobs);
    const ShardLayout layout = format.android ? ShardLayout{ShardLayout::Rule::seconds_per_shard, options.shard_seconds}
                                              : ShardLayout{ShardLayout::Rule::shards_per_cell, options.shards};
    return printer.matrix(shard_jobs(jobs, listing_hints(manifest, options, format.android),
                                     format.jobs == Jobs::verify ? kVerify : kMonolith, layout));
  }
  fail("unknown format '{}'; the known ones are {}", options.format, join(listing_formats(), ", "));
}

}  // namespace

void check_json_types(const Manifest& manifest) {
  if (manifest.dialect != Dialect::unversioned) return;
  if (const Node* defaults = manifest.document.root.find("defaults")) defaults->as_map();
  if (const Node* cases = manifest.document.root.find("cases")) cases->as_list();
  for (const Case& one : manifest.cases) {
    const Node* overrides = manifest.written(one, "backend_overrides");
    if (overrides == nullptr) continue;
    for (const Node& backend : overrides->items) {
      for (const Node& value : backend.items) {
        const bool is_text = value.quoted || !(parse_number(value.text) || value.truth().has_value());
        if (value.key == "ssim_threshold" && is_text) value.fail_as_not("a number without quotes in backend_overrides");
        if (value.key != "ssim_threshold" && !is_text) value.fail_as_not("a path");
      }
    }
  }
}

Strings listing_formats() {
  Strings formats = {"names", "github-apk", "fixture-files", "fixture-manifest", "cmake"};
  for (const char* kind : {"matrix", "shard-matrix"}) {
    for (const MatrixFormat& format : kMatrixFormats) formats.push_back(fmt::format("{}-{}", format.stem, kind));
  }
  return formats;
}

CaseList listed_cases(const Manifest& manifest, bool ci_only) {
  CaseList cases;
  for (const Case& one : manifest.cases) {
    if (one.ci || !ci_only) cases.push_back(&one);
  }
  return cases;
}

DurationHints listing_hints(const Manifest& manifest, const ListingOptions& options, bool android) {
  const fs::path beside = manifest.file.parent_path() / kDurationHintsName;
  return DurationHints::read(options.duration_hints.value_or(beside), android ? "android" : kLinuxHints);
}

std::string case_listing(const Manifest& manifest, const ListingOptions& options) {
  const CaseList cases = listed_cases(manifest, options.ci_only);
  if (options.format == "names") return MatrixPrinter(manifest, false).cases(cases);
  if (options.format == "github-apk") return MatrixPrinter(manifest, true).cases(cases);
  if (options.format == "cmake") return cmake_catalog(manifest, cases, options.fixture_root);
  if (options.format == "fixture-files") {
    if (options.case_name.empty()) fail("--case is required for --format fixture-files");
    const Case* one = manifest.find_case(options.case_name);
    if (one == nullptr) fail("unknown trace case: {}", options.case_name);
    return join(fixture_files(manifest, *one, options.fixture_root), "\n") + "\n";
  }
  if (options.format != "fixture-manifest") return matrix_listing(manifest, cases, options);
  std::string text;
  for (const Case* one : cases) {
    for (const std::string& file : fixture_files(manifest, *one, options.fixture_root)) {
      text += fmt::format("{}\t{}\n", one->name, file);
    }
  }
  return text;
}

}  // namespace retrace
