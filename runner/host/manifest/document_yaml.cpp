#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <istream>
#include <utility>

#include "manifest/document_builder.hpp"

namespace retrace {
namespace {

/// yaml-cpp keeps every token until it knows that they are no key, so one bracket could cost gigabytes.
constexpr std::size_t kMaxUndecidedMarks = 400'000;

/// Hands the text to yaml-cpp a piece at a time, and passes its events on.
class YamlEvents : public YAML::EventHandler, public std::streambuf {
 public:
  YamlEvents(std::string_view text, const fs::path& file) : text_(text), builder_(text, file) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    // On a stray comma yaml-cpp would give empty documents for ever.
    if (std::exchange(document_start_, mark.pos) == mark.pos) {
      fail_at(builder_.place_at(mark.pos), "not YAML: unexpected text");
    }
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { builder_.add_null(reach(mark), anchor); }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override { builder_.add_alias(reach(mark), anchor); }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const std::size_t offset = reach(mark);
    // yaml-cpp lets the end of the file close a quote, and so would swallow the cases after it.
    const std::size_t start = start_of_content(text_, offset);
    const bool in_quotes = start < text_.size() && (text_[start] == '"' || text_[start] == '\'');
    if (in_quotes && end_of_quoted(text_, start) == std::string_view::npos) {
      fail_at(builder_.place_at(offset), "not YAML: this quote is never closed");
    }
    builder_.add_scalar(offset, value, tag == "!" || tag.ends_with(":str"), anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    builder_.open(reach(mark), Node::Kind::list, style == YAML::EmitterStyle::Flow, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    builder_.open(reach(mark), Node::Kind::map, style == YAML::EmitterStyle::Flow, anchor);
  }
  void OnSequenceEnd() override { builder_.close(); }
  void OnMapEnd() override { builder_.close(); }

  DocumentBuilder& builder() { return builder_; }

 private:
  std::size_t reach(const YAML::Mark& mark) {
    undecided_marks_ = 0;
    return reached_ = std::min<std::size_t>(mark.pos, text_.size());
  }

  int_type underflow() override {
    const std::string_view piece = text_.substr(handed_out_, 4096);
    if (piece.empty()) return traits_type::eof();
    handed_out_ += piece.size();
    undecided_marks_ += std::ranges::count_if(piece, [](char letter) {
      return contains("[]{},:?&*!'\"", {&letter, 1});
    });
    if (undecided_marks_ > kMaxUndecidedMarks) {
      fail_at(builder_.place_at(reached_),
              "too large or nested too deep: one value passes the limit of {} brackets, "
              "commas and quotes",
              kMaxUndecidedMarks);
    }
    char* begin = const_cast<char*>(piece.data());
    setg(begin, begin, begin + piece.size());
    return traits_type::to_int_type(*begin);
  }

  std::string_view text_;
  DocumentBuilder builder_;
  std::size_t handed_out_ = 0;
  std::size_t reached_ = 0;
  std::size_t undecided_marks_ = 0;
  int document_start_ = -1;
};

}  // namespace

Node read_yaml_tree(std::string_view text, const fs::path& file) {
  YamlEvents events(text, file);
  std::istream input(&events);
  try {
    YAML::Parser parser(input);
    while (parser.HandleNextDocument(events)) {
    }
  } catch (const YAML::Exception& error) {
    fail_at({.file = file, .line = error.mark.line + 1}, "not YAML: {}", error.msg);
  }
  return events.builder().take_root();
}

}  // namespace retrace
