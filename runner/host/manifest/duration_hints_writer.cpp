#include <algorithm>
#include <cmath>

#include "base/files.hpp"
#include "manifest/document.hpp"
#include "manifest/duration_hints.hpp"
#include "manifest/node_text.hpp"

namespace retrace {
namespace {

/// Whole seconds, so that noise makes no diff; tenths where whole ones would hide the order. Never 0.
double rounded_hint(double seconds) {
  return seconds >= 10 ? std::round(seconds) : std::max(std::round(seconds * 10), 1.0) / 10;
}

/// MobileGL's layout: a line for each case, which is `levels` below this node.
std::string hints_text(const Node& node, int levels, const std::string& indent) {
  const NodeWriter writer{.json = true};
  if (levels == 0 || node.items.empty()) return writer.flow(node);
  const std::string inner = indent + writer.step;
  Strings lines;
  for (const Node& item : node.items) {
    lines.push_back(inner + (node.is_map() ? writer.key(item) : "") + hints_text(item, levels - 1, inner));
  }
  return fmt::format("{}\n{}\n{}{}", node.is_map() ? '{' : '[', join(lines, ",\n"), indent, node.is_map() ? '}' : ']');
}

}  // namespace

void update_duration_hints(const fs::path& file, const std::string& platform, const DurationHints::Table& measured) {
  DurationHints::read(file, platform);  // A file that holds something else is refused, not overwritten.
  Document document = fs::is_regular_file(file) ? Document::read(file) : Document::parse({}, file);
  if (document.root.find("cases") != nullptr) fail_at({.file = file}, "is a manifest, not a hints file");
  Node& seconds = document.root.entry(platform).entry("seconds");
  for (const auto& [key, value] : measured) {
    const auto& [name, backend, lane] = key;
    seconds.entry(name).entry(backend).entry(lane) = {
        .kind = Node::Kind::scalar, .key = lane, .text = fmt::to_string(rounded_hint(value))};
  }
  std::ranges::stable_sort(seconds.items, {}, &Node::key);
  document.source.text = join(split(hints_text(document.root, 3, "") + "\n", '\n'), document.source.newline());
  write_file(file, document.source.bytes());
}

}  // namespace retrace
