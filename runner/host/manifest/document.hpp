#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_fwd.hpp"
#include "base/text.hpp"
#include "manifest/text_file.hpp"

namespace retrace {

/// What a manifest may hold. The last two count every alias as the copy that it stands for.
constexpr std::size_t kMaxDocumentBytes = std::size_t{32} << 20;
constexpr std::size_t kMaxDocumentDepth = 32;
constexpr std::size_t kMaxDocumentValues = 1'000'000;
constexpr std::size_t kMaxDocumentText = std::size_t{64} << 20;

/// A value of a YAML, JSON or TOML document, with aliases and merge keys resolved. Its Document must outlive it.
/// The as_ functions throw an Error with the file, the line and the key where the value is of another kind.
struct Node {
  enum class Kind : std::uint8_t { null, scalar, list, map };

  Kind kind = Kind::null;
  bool quoted = false;           ///< A scalar in quotes or in a block, which YAML takes as text.
  bool flow = false;             ///< A list or a map in brackets.
  bool borrowed = false;         ///< It came through an alias, so what it holds is written at the anchor.
  bool merged = false;           ///< Its key came through a merge key, and is not written in this map.
  int line = 0;                  ///< From 1; that of its key, if it has one.
  std::uint32_t offset = 0;      ///< Where it starts in the Document's source.text: at its quote, anchor or tag.
  std::uint32_t key_offset = 0;  ///< The same for its key.
  const fs::path* file = nullptr;
  std::string key;  ///< Empty outside a map.
  std::string text;
  std::vector<Node> items;  ///< Of a list or a map, in order. Merged keys come last.

  RETRACE_FIELDS(kind, quoted, line, key, text, items)

  Place place() const { return {.file = *file, .line = line}; }
  bool is_null() const { return kind == Kind::null; }
  bool is_scalar() const { return kind == Kind::scalar; }
  bool is_list() const { return kind == Kind::list; }
  bool is_map() const { return kind == Kind::map; }

  /// A map's value, or null.
  const Node* find(std::string_view name) const;
  const Node& at(std::string_view name) const;
  /// For editing: a map's value, added as null if need be. A value that was left empty becomes a map.
  Node& entry(const std::string& name);
  /// Nothing unless it is true or false, in one of YAML's spellings.
  std::optional<bool> truth() const;
  /// Refuses a map with any other key, and names the nearest known one.
  void allow_keys(const Strings& known) const;
  [[noreturn]] void fail_as_unknown(const Strings& known) const;
  /// Throws "<key> must be <wanted>, not <what it is>".
  [[noreturn]] void fail_as_not(std::string_view wanted) const;

  const std::vector<Node>& as_list() const;
  const std::vector<Node>& as_map() const;
  /// Any scalar, as it was written.
  const std::string& as_text() const;
  /// Text that is not empty and has no control character.
  const std::string& as_name() const;
  /// Words that say why, of any length. `true` is no reason.
  std::string as_reason() const;
  /// A list of names, or one name.
  Strings as_names() const;
  /// A name, with backslashes turned into slashes.
  std::string as_path() const;
  bool as_bool() const;
  /// Numbers may be quoted, and leading zeros are decimal.
  std::int64_t as_integer(std::int64_t least, std::int64_t most) const;
  double as_number(double least, double most) const;
};

/// A YAML or JSON file, or one of Mesa's lists in TOML, in any Unicode encoding. A doubled key is an error, as is
/// anything past the limits above.
struct Document {
  std::unique_ptr<const fs::path> path;
  TextFile source;
  bool is_json = false;
  Node root;

  /// By its name, or for a pipe, by the table that each of those lists has.
  bool is_toml() const;

  static Document read(const fs::path& path);
  static Document parse(TextFile source, const fs::path& path);
};

/// The offset past the anchor and the tag of the value at `offset`.
std::size_t start_of_content(std::string_view text, std::size_t offset);

/// The offset just past the quoted scalar that starts at `offset`, or npos if its quote is never closed.
std::size_t end_of_quoted(std::string_view text, std::size_t offset);

}  // namespace retrace
