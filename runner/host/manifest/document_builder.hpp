#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "manifest/document.hpp"

namespace retrace {

/// Grows a tree of Nodes from a parser's events, within the limits. Anchors are numbers, and 0 is none.
class DocumentBuilder {
 public:
  /// Both must outlive the builder, and `file` also the tree.
  DocumentBuilder(std::string_view text, const fs::path& file) : text_(text), file_(file) {}

  void add_null(std::size_t offset, std::size_t anchor = 0);
  void add_scalar(std::size_t offset, std::string text, bool quoted, std::size_t anchor = 0);
  void add_alias(std::size_t offset, std::size_t anchor);
  void open(std::size_t offset, Node::Kind kind, bool flow, std::size_t anchor = 0);
  void close();
  Node take_root();

  Place place_at(std::size_t offset);

 private:
  struct Level {
    Node node;
    std::size_t anchor = 0;
    std::optional<Node> key;
  };

  int line_at(std::size_t offset);
  Node start_node(std::size_t offset, Node::Kind kind);
  void charge(const Node& node, std::size_t offset);
  void charge_copy(const Node& node, std::size_t depth, std::size_t offset);
  void attach(Node node, std::size_t anchor);

  std::string_view text_;
  const fs::path& file_;
  std::size_t counted_to_ = 0;
  int line_ = 1;
  std::size_t values_ = 0;
  std::size_t text_bytes_ = 0;
  std::vector<Level> levels_;
  std::map<std::size_t, Node> anchors_;
  std::optional<Node> root_;
};

/// Each gives the tree of `text`. read_json_tree gives nothing where the text is not JSON, and says why in `fault`.
std::optional<Node> read_json_tree(std::string_view text, const fs::path& file, std::optional<Error>& fault);
Node read_yaml_tree(std::string_view text, const fs::path& file);
Node read_toml_tree(std::string_view text, const fs::path& file);

}  // namespace retrace
