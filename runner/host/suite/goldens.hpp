#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "base/image.hpp"
#include "manifest/row.hpp"
#include "suite/result.hpp"
#include "suite/verdict.hpp"

namespace retrace {

/// Which goldens an update writes: those that fail or are missing, the missing ones alone, or all.
enum class UpdateMode { changed, missing, all };

/// Knows the one row that may write each golden or checksum: the owning backend's in the monolith lane, and of the
/// first case and target where several name one file. With one writer to a file, the order of the rows cannot change
/// the files.
class GoldenWriters {
 public:
  /// `rows` is a whole manifest, and must outlive the object.
  explicit GoldenWriters(const std::vector<Row>& rows);

  /// The other rows that write goldens of this one. They come before it in the manifest.
  std::vector<const Row*> others_writing_for(const Row& row) const;
  bool writes_any(const Row& row) const;

  // These take a row of one picture, as split_by_target() gives it.
  /// Null where the manifest has no such row.
  const Row* writer_for(const Row& part) const;
  /// Which of the writer's pictures becomes the golden.
  std::optional<CallNumber> call_for(const Row& part) const;
  bool writes(const Row& part) const;
  /// A sentence that says why the row's own picture does not become its golden.
  std::string explain(const Row& part) const;

 private:
  struct Writer {
    const Row* row = nullptr;
    std::optional<CallNumber> call;
  };

  Writer find(const Row& part) const;

  std::unordered_map<std::string, Writer> writers_;
};

bool is_monolith(const Row& row);

/// Whether all that is wrong with the row is that a sound picture has no golden to match.
bool awaits_approval(const Result& result);

/// Whether an update in this mode writes the row's golden, given what its new picture was worth.
bool wants_writing(UpdateMode mode, const Row& row, const Verdict& verdict);

/// Replaces the row's golden atomically. Nothing if it already holds these very pixels. Throws an Error, with the old
/// golden untouched, if the file is no PNG or cannot be written, or the picture could never pass the row's gate.
std::optional<GoldenChange> write_golden(const Row& row, const Image& picture, const std::string& renderer);

/// The same for a row of a traces.yml.
std::optional<GoldenChange> write_checksum(const Row& row, const std::string& checksum);

/// The sentence that opens every report of results that wrote goldens. Empty if none did.
std::string notice_of_changes(const std::vector<Result>& results);

/// The table with which an update or an approval ends.
std::string table_of_changes(const std::vector<Result>& results);

}  // namespace retrace
