#include "suite/goldens.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/lfs.hpp"
#include "image/png.hpp"
#include "suite/table.hpp"

namespace retrace {
namespace {

std::string golden_key(const Row& row, const Expectation& expected) {
  return expected.checksum ? row.case_name : expected.golden.lexically_normal().string();
}

bool golden_is_missing(const Expectation& expected) {
  std::error_code unknown;
  return expected.checksum ? expected.checksum->empty() : !fs::exists(expected.golden, unknown) && !unknown;
}

/// A mistyped `golden` may name a trace or any other file. One that is too short for a signature holds nothing to lose.
void require_png(const fs::path& file) {
  constexpr std::string_view kSignature = "\x89PNG\r\n\x1a\n";
  std::string start(kSignature.size(), '\0');
  const std::size_t count = read_some(open_for_reading(file), start.data(), start.size(), file);
  if (start.starts_with(kSignature.substr(0, 4))) return;
  if (to_lower(file.extension().native()) == ".png" && (count < kSignature.size() || read_lfs_pointer(file))) return;
  fail_at({.file = file}, "is not a PNG file, and only a PNG is ever replaced; correct `golden`, or delete the file");
}

/// Nothing if the old golden is the same picture.
std::optional<std::string> change_from_old(const Row& row, const Image& picture) {
  Image old;
  try {
    old = read_png(row.expected.golden);
  } catch (const Error&) {
    return "the old one could not be read";
  }
  if (old == picture) return std::nullopt;
  if (old.width != picture.width || old.height != picture.height) {
    return fmt::format("{}x{}, was {}x{}", picture.width, picture.height, old.width, old.height);
  }
  return fmt::format("SSIM {} against the old one", score_text(compare(old, picture, row.expected.gate).ssim));
}

}  // namespace

GoldenWriters::GoldenWriters(const std::vector<Row>& rows) {
  for (const Row& row : rows) {
    const auto offer = [&](const Expectation& expected, std::optional<CallNumber> call) {
      const bool owns = expected.checksum || expected.owner == row.driver.backend;
      if (owns && is_monolith(row)) writers_.emplace(golden_key(row, expected), Writer{&row, call});
    };
    for (const auto& [call, expected] : row.targets) offer(expected, call);
    offer(row.expected, row.spec.target_call);
  }
}

std::vector<const Row*> GoldenWriters::others_writing_for(const Row& row) const {
  std::vector<const Row*> others;
  for (const Row& part : split_by_target(row)) {
    const Row* writer = writer_for(part);
    if (writer == nullptr || writer->test_name == row.test_name) continue;
    if (std::ranges::count(others, writer) == 0) others.push_back(writer);
  }
  return others;
}

bool GoldenWriters::writes_any(const Row& row) const {
  return std::ranges::any_of(split_by_target(row), [this](const Row& part) { return writes(part); });
}

GoldenWriters::Writer GoldenWriters::find(const Row& part) const {
  const auto found = writers_.find(golden_key(part, part.expected));
  return found == writers_.end() ? Writer() : found->second;
}

const Row* GoldenWriters::writer_for(const Row& part) const { return find(part).row; }

std::optional<CallNumber> GoldenWriters::call_for(const Row& part) const { return find(part).call; }

bool GoldenWriters::writes(const Row& part) const {
  const auto [writer, call] = find(part);
  return writer != nullptr && writer->test_name == part.test_name && call == part.spec.target_call;
}

std::string GoldenWriters::explain(const Row& part) const {
  const auto [writer, call] = find(part);
  if (writer == nullptr) return "Only the monolith lane writes goldens.";
  if (writes(part)) return "A row that is expected to fail writes no golden.";
  if (writer->test_name == part.test_name) return fmt::format("Only call {} writes this golden.", call.value_or(0));
  const bool could_override = is_monolith(part) && writer->driver.backend != part.driver.backend;
  return fmt::format(
      "Only {} writes this golden{}.", writer->test_name,
      could_override ? ", and no override is made unasked, since the difference may be a driver bug" : "");
}

bool is_monolith(const Row& row) { return row.driver.lane == kMonolith; }

bool awaits_approval(const Result& result) {
  return result.approvable && (result.status == Status::fail || result.status == Status::error);
}

bool wants_writing(UpdateMode mode, const Row& row, const Verdict& verdict) {
  if (mode == UpdateMode::all || golden_is_missing(row.expected)) return true;
  if (mode == UpdateMode::missing || !verdict.golden_is_stale) return false;
  // The picture that a Git LFS pointer stands for may well be right; it just has not been fetched.
  return row.expected.checksum || !read_lfs_pointer(row.expected.golden);
}

std::optional<GoldenChange> write_golden(const Row& row, const Image& picture, const std::string& renderer) {
  compare(picture, picture, row.expected.gate);  // Throws for a crop outside the picture.
  const bool created = golden_is_missing(row.expected);
  if (!created) require_png(row.expected.golden);
  const auto detail = created ? fmt::format("{}x{}", picture.width, picture.height) : change_from_old(row, picture);
  if (!detail) return std::nullopt;
  write_png(row.expected.golden, picture, PngEffort::small, {{kRendererNote, renderer}});
  return GoldenChange{.file = row.expected.golden, .created = created, .detail = *detail};
}

std::optional<GoldenChange> write_checksum(const Row& row, const std::string& checksum) {
  const std::string old = row.expected.checksum.value_or("");
  if (to_lower(old) == checksum) return std::nullopt;
  row.expected.store_checksum(checksum);
  return GoldenChange{.file = row.manifest,
                      .created = old.empty(),
                      .detail = old.empty() ? checksum : fmt::format("{}, was {}", checksum, old)};
}

std::string notice_of_changes(const std::vector<Result>& results) {
  constexpr std::size_t kMostNamed = 5;
  Strings names;
  std::size_t count = 0;
  for (const Result& result : results) {
    if (result.change) names.push_back(result.case_name + "." + result.backend);
    count += changes_in(result).size();
  }
  if (count == 0) return {};
  const bool has_more = names.size() > kMostNamed;
  if (has_more) names.resize(kMostNamed);
  return fmt::format("This run rewrote {} golden{}, so a pass shows only that the picture repeats: {}{}", count,
                     count == 1 ? "" : "s", join(names, ", "), has_more ? " and more" : "");
}

std::string table_of_changes(const std::vector<Result>& results) {
  std::vector<Strings> lines = {{"case", "backend", "change", "file", "detail"}};
  for (const Result& result : results) {
    for (const GoldenChange& change : changes_in(result)) {
      lines.push_back({result.case_name, result.backend, change.created ? "created" : "replaced",
                       short_path(change.file), change.detail});
    }
  }
  const std::size_t count = lines.size() - 1;
  if (count == 0) return "No golden was changed.\n";
  return fmt::format("{} {} changed:\n{}", count, count == 1 ? "golden was" : "goldens were", aligned_table(lines));
}

}  // namespace retrace
