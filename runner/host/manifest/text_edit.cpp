#include "manifest/text_edit.hpp"

#include <algorithm>

#include "manifest/node_text.hpp"

namespace retrace {
namespace {

constexpr std::string_view kLineEnds = "\r\n";
constexpr std::string_view kSpaces = " \t\r\n";

bool same_value(const Node& a, const Node& b) {
  if (a.kind != b.kind || a.text != b.text || a.items.size() != b.items.size()) return false;
  for (std::size_t i = 0; i < a.items.size(); ++i) {
    const Node* other = a.items[i].key == b.items[i].key ? &b.items[i] : b.find(a.items[i].key);
    if (other == nullptr || !same_value(a.items[i], *other)) return false;
  }
  return true;
}

/// The parsers say where a value starts. This finds where it ends, and splices the new text in.
class TextEditor {
 public:
  explicit TextEditor(const Document& document)
      : text_(document.source.text),
        writer_{.json = document.is_json, .newline = std::string(document.source.newline())} {
    const Node& root = document.root;
    if (root.flow && !root.items.empty() && starts_its_line(root.items[0].key_offset)) {
      writer_.step = indent_at(root.items[0].key_offset);
    }
  }

  /// Follows the difference down to the deepest list or map that is written in place.
  void change(const Node& node, const Node& wanted) {
    if (wanted.items.size() > node.items.size()) return add(node, wanted.items.back());
    const auto [old_item, new_item] = std::ranges::mismatch(node.items, wanted.items, same_value);
    if (old_item == node.items.end()) return;
    if (old_item->merged) return add(node, *new_item);
    const bool is_empty_in_block = old_item->items.empty() && !node.flow;
    if (old_item->kind == new_item->kind && !old_item->is_scalar() && !old_item->borrowed && !is_empty_in_block) {
      return change(*old_item, *new_item);
    }
    if (node.is_map()) replace(node, *old_item, *new_item);
  }

  const std::string& text() const { return text_; }

 private:
  struct Brackets {
    std::size_t content_end;  ///< Just past the last thing inside that is no space and no comment.
    std::size_t closer;
  };

  std::size_t find(std::string_view any, std::size_t from) const {
    return std::min(text_.find_first_of(any, from), text_.size());
  }
  std::size_t skip(std::string_view any, std::size_t from) const {
    return std::min(text_.find_first_not_of(any, from), text_.size());
  }
  std::size_t line_start(std::size_t at) const { return at == 0 ? 0 : text_.find_last_of(kLineEnds, at - 1) + 1; }
  bool starts_its_line(std::size_t at) const { return skip(" \t", line_start(at)) == at; }
  std::string indent_at(std::size_t at) const {
    return text_.substr(line_start(at), skip(" \t", line_start(at)) - line_start(at));
  }
  bool is_one_of(std::size_t at, std::string_view any) const {
    return at < text_.size() && any.find(text_[at]) != any.npos;
  }
  bool starts_comment(std::size_t at) const { return is_one_of(at, "#") && is_one_of(at - 1, kSpaces); }
  std::size_t past_quoted(std::size_t at) const { return std::min(end_of_quoted(text_, at), text_.size()); }

  Brackets match_brackets(std::size_t opener) const {
    std::size_t content_end = opener + 1;
    int depth = 0;
    for (std::size_t at = skip(kSpaces, content_end); at < text_.size(); at = skip(kSpaces, at)) {
      if (starts_comment(at)) {
        at = find(kLineEnds, at);
        continue;
      }
      if (is_one_of(at, "[{")) ++depth;
      if (is_one_of(at, "]}") && --depth < 0) return {content_end, at};
      at = is_one_of(at, "\"'") && is_one_of(content_end - 1, "[{,:") ? past_quoted(at) : at + 1;
      content_end = at;
    }
    return {content_end, text_.size()};
  }

  /// The end of the last line of the block whose first entry starts at `first`.
  std::size_t block_end(std::size_t first, bool is_list) const {
    const std::size_t column = first - line_start(first);
    std::size_t end = find(kLineEnds, first);
    for (std::size_t at = skip(kSpaces, end); at < text_.size(); at = skip(kSpaces, find(kLineEnds, at))) {
      const std::size_t indent = at - line_start(at);
      if (indent <= column && text_[at] == '#') continue;
      const bool is_entry = is_list ? text_[at] == '-' && is_one_of(at + 1, kSpaces) : text_.compare(at, 3, "...") != 0;
      if (indent < column || (indent == column && !is_entry)) break;
      end = find(kLineEnds, at);
    }
    return end;
  }

  void add(const Node& parent, const Node& item) {
    const std::size_t start = start_of_content(text_, parent.offset);
    if (parent.flow && !is_one_of(start, "[{")) fail("the value to add to does not start with a bracket");
    if (parent.flow) return add_in_brackets(parent, start, item);
    const std::string indent(start - line_start(start), ' ');
    text_.insert(block_end(start, parent.is_list()), writer_.newline + indent + writer_.block_entry(item, indent));
  }

  void add_in_brackets(const Node& parent, std::size_t opener, const Node& item) {
    const auto [content_end, closer] = match_brackets(opener);
    const std::string key = parent.is_map() ? writer_.key(item) : "";
    const std::string outer = indent_at(opener);
    if (content_end == opener + 1 && find(kLineEnds, opener) > closer) {
      const std::string inner = outer + writer_.step;
      text_.replace(content_end, closer - content_end,
                    writer_.newline + inner + key + writer_.spread(item, inner) + writer_.newline + outer);
      return;
    }
    const Node* last = parent.items.empty() ? nullptr : &parent.items.back();
    const std::size_t last_start = last == nullptr ? closer : parent.is_map() ? last->key_offset : last->offset;
    if (last != nullptr && !starts_its_line(last_start)) {
      text_.insert(content_end, " " + key + writer_.flow(item));
    } else {
      const std::string indent = last == nullptr ? outer + writer_.step : indent_at(last_start);
      const bool on_one_line = last != nullptr && parent.is_list() && find(kLineEnds, last_start) >= content_end;
      const std::size_t line_end = find(kLineEnds, content_end);
      text_.insert(line_end < closer ? line_end : content_end,
                   writer_.newline + indent + key + (on_one_line ? writer_.flow(item) : writer_.spread(item, indent)));
    }
    if (!is_one_of(content_end - 1, "[{,")) text_.insert(content_end, ",");
  }

  /// The end of a scalar, an alias or a value in brackets.
  std::size_t value_end(std::size_t start, bool in_flow) const {
    if (is_one_of(start, "\"'")) return past_quoted(start);
    if (is_one_of(start, "[{")) return match_brackets(start).closer + 1;
    std::size_t end = start;
    const std::size_t limit = find(in_flow ? ",]}\r\n" : kLineEnds, start);
    for (std::size_t at = start; at < limit && !starts_comment(at); ++at) {
      if (!is_one_of(at, kSpaces)) end = at + 1;
    }
    return end;
  }

  void replace(const Node& parent, const Node& entry, const Node& wanted) {
    const std::size_t key = entry.key_offset;
    const std::size_t after_colon =
        std::min(find(":", is_one_of(key, "\"'") ? past_quoted(key) : key) + 1, text_.size());
    const bool is_written_here = entry.is_scalar() && !entry.borrowed;
    const std::size_t start = is_written_here ? start_of_content(text_, entry.offset) : skip(" \t", after_colon);
    const std::size_t end = value_end(start, parent.flow);
    const bool fits_the_line = parent.flow || wanted.flow || wanted.items.empty();
    if (fits_the_line && start != end) {
      text_.replace(start, end - start, writer_.flow(wanted));
    } else if (fits_the_line) {
      text_.insert(after_colon, " " + writer_.flow(wanted));
    } else {
      text_.insert(find(kLineEnds, end), writer_.block_value(wanted, std::string(key - line_start(key), ' ')));
      if (start != end) text_.erase(after_colon, end - after_colon);
    }
  }

  std::string text_;
  NodeWriter writer_;
};

[[noreturn]] void refuse_edit(const Document& document, const std::string& fault) {
  fail_at({.file = *document.path}, "was left as it is, because {}. Make the change by hand", fault);
}

}  // namespace

Document edited_document(const Document& document, const Node& wanted) {
  TextEditor editor(document);
  try {
    editor.change(document.root, wanted);
  } catch (const Error& error) {
    refuse_edit(document, error.cause());
  }
  TextFile source = document.source;
  source.text = editor.text();
  std::string fault = "the change would reach further than it should, as through an anchor that others use";
  try {
    Document edited = Document::parse(std::move(source), *document.path);
    if (same_value(edited.root, wanted)) return edited;
  } catch (const Error& error) {
    fault = "the new text would not load: " + error.cause();
  }
  refuse_edit(document, fault);
}

}  // namespace retrace
