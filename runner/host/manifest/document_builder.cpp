#include "manifest/document_builder.hpp"

#include <algorithm>
#include <set>

namespace retrace {
namespace {

void refuse_doubled_keys(const Node& map) {
  std::vector<const Node*> entries;
  entries.reserve(map.items.size());
  for (const Node& entry : map.items) entries.push_back(&entry);
  std::ranges::sort(entries, [](const Node* a, const Node* b) { return a->key == b->key ? a < b : a->key < b->key; });
  const auto first = std::ranges::adjacent_find(entries, {}, &Node::key);
  if (first == entries.end()) return;
  fail_at(first[1]->place(), "duplicate key '{}': it is also on line {}", first[1]->key, first[0]->line);
}

/// Replaces "<<" with the keys of its maps that `map` lacks. Of several maps the first wins.
void merge_keys(Node& map) {
  const auto found = std::ranges::find(map.items, std::string_view("<<"), &Node::key);
  if (found == map.items.end()) return;
  std::vector<Node> sources = found->is_list() ? std::move(found->items) : std::vector{std::move(*found)};
  map.items.erase(found);
  std::set<std::string> taken;
  for (const Node& entry : map.items) taken.insert(entry.key);
  for (Node& source : sources) {
    if (!source.is_map()) source.fail_as_not("a map to merge, or a list of maps");
    for (Node& entry : source.items) {
      entry.merged = true;
      if (taken.insert(entry.key).second) map.items.push_back(std::move(entry));
    }
  }
}

void mark_borrowed(Node& node) {
  node.borrowed = true;
  for (Node& item : node.items) mark_borrowed(item);
}

bool is_utf8(const std::string& text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; }) || valid_utf8(text) == text;
}

}  // namespace

void DocumentBuilder::add_null(std::size_t offset, std::size_t anchor) {
  attach(start_node(offset, Node::Kind::null), anchor);
}

void DocumentBuilder::add_scalar(std::size_t offset, std::string text, bool quoted, std::size_t anchor) {
  Node node = start_node(offset, Node::Kind::scalar);
  if (!is_utf8(text)) fail_at(node.place(), "'{}' is not UTF-8; save the file as UTF-8", text);
  node.text = std::move(text);
  node.quoted = quoted;
  attach(std::move(node), anchor);
}

void DocumentBuilder::add_alias(std::size_t offset, std::size_t anchor) {
  const auto found = anchors_.find(anchor);
  if (found == anchors_.end()) fail_at(place_at(offset), "an alias stands inside its own anchor");
  charge_copy(found->second, levels_.size(), offset);
  Node copy = found->second;
  copy.offset = static_cast<std::uint32_t>(offset);
  attach(std::move(copy), 0);
}

void DocumentBuilder::open(std::size_t offset, Node::Kind kind, bool flow, std::size_t anchor) {
  if (levels_.size() == kMaxDocumentDepth) {
    fail_at(place_at(offset), "nested more than {} levels deep, which is the limit", kMaxDocumentDepth);
  }
  levels_.push_back({.node = start_node(offset, kind), .anchor = anchor});
  levels_.back().node.flow = flow;
}

void DocumentBuilder::close() {
  Level level = std::move(levels_.back());
  levels_.pop_back();
  if (level.node.is_map()) {
    refuse_doubled_keys(level.node);
    merge_keys(level.node);
  }
  attach(std::move(level.node), level.anchor);
}

Node DocumentBuilder::take_root() { return root_ ? std::move(*root_) : start_node(0, Node::Kind::null); }

Place DocumentBuilder::place_at(std::size_t offset) { return {.file = file_, .line = line_at(offset)}; }

int DocumentBuilder::line_at(std::size_t offset) {
  offset = std::min(offset, text_.size());
  const auto [from, to] = std::minmax(offset, counted_to_);
  const auto lines = static_cast<int>(std::ranges::count(text_.substr(from, to - from), '\n'));
  line_ += offset < counted_to_ ? -lines : lines;
  counted_to_ = offset;
  return line_;
}

Node DocumentBuilder::start_node(std::size_t offset, Node::Kind kind) {
  return {.kind = kind, .line = line_at(offset), .offset = static_cast<std::uint32_t>(offset), .file = &file_};
}

void DocumentBuilder::charge(const Node& node, std::size_t offset) {
  text_bytes_ += node.key.size() + node.text.size();
  if (++values_ <= kMaxDocumentValues && text_bytes_ <= kMaxDocumentText) return;
  fail_at(place_at(offset), "too large: with its aliases expanded it passes the limit of {} values or {} MiB of text",
          kMaxDocumentValues, kMaxDocumentText >> 20);
}

/// Pays for a copy of `node` before it is made.
void DocumentBuilder::charge_copy(const Node& node, std::size_t depth, std::size_t offset) {
  if (depth > kMaxDocumentDepth) {
    fail_at(place_at(offset), "its aliases nest more than {} levels deep, which is the limit", kMaxDocumentDepth);
  }
  charge(node, offset);
  for (const Node& item : node.items) charge_copy(item, depth + 1, offset);
}

void DocumentBuilder::attach(Node node, std::size_t anchor) {
  if (anchor != 0) {
    charge_copy(node, 0, node.offset);
    mark_borrowed(anchors_[anchor] = node);
  }
  if (levels_.empty()) {
    if (node.is_null()) return;
    if (root_) fail_at(node.place(), "a second document starts here, and a file may hold only one");
    root_ = std::move(node);
    return;
  }
  Level& level = levels_.back();
  if (level.node.is_map() && !level.key) {
    if (!node.is_scalar()) fail_at(node.place(), "a key must be text");
    level.key = std::move(node);
    return;
  }
  if (level.key) {
    node.key = std::move(level.key->text);
    node.key_offset = level.key->offset;
    node.line = level.key->line;
    level.key.reset();
  }
  charge(node, counted_to_);
  level.node.items.push_back(std::move(node));
}

}  // namespace retrace
