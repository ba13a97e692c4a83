#include <istream>

#include "base/json.hpp"
#include "manifest/document_builder.hpp"

namespace retrace {
namespace {

/// Hands the text to nlohmann's parser, and passes its events on with their offsets, which it does not give itself.
class JsonEvents : public Json::json_sax_t, public std::streambuf {
 public:
  JsonEvents(std::string_view text, const fs::path& file) : text_(text), builder_(text, file) {
    char* const begin = const_cast<char*>(text.data());
    setg(begin, begin, begin + text.size());
  }

  bool null() override {
    builder_.add_null(next_offset());
    return true;
  }
  bool boolean(bool value) override { return scalar(value ? "true" : "false", false); }
  bool number_integer(number_integer_t value) override { return scalar(std::to_string(value), false); }
  bool number_unsigned(number_unsigned_t value) override { return scalar(std::to_string(value), false); }
  bool number_float(number_float_t, const std::string& text) override { return scalar(text, false); }
  bool string(std::string& text) override { return scalar(text, true); }
  bool key(std::string& text) override { return scalar(text, true); }
  bool binary(binary_t&) override { return false; }
  bool start_object(std::size_t) override { return open(Node::Kind::map); }
  bool start_array(std::size_t) override { return open(Node::Kind::list); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool parse_error(std::size_t position, const std::string&, const Json::exception& error) override {
    const std::string_view what = error.what();
    const std::size_t colon = what.find(": ");
    const std::string_view cause = what.substr(colon == std::string_view::npos ? 0 : colon + 2, 300);
    fault_.emplace(builder_.place_at(position - 1), fmt::format("not JSON: {}", cause));
    return false;
  }

  Node take_root() { return builder_.take_root(); }
  const std::optional<Error>& fault() const { return fault_; }

 private:
  /// Where the token that was just read starts.
  std::size_t next_offset() {
    const std::size_t start = text_.find_first_not_of(" \t\r\n,:", read_to_);
    read_to_ = gptr() - eback();
    return std::min(start, read_to_);
  }

  bool scalar(std::string text, bool quoted) {
    builder_.add_scalar(next_offset(), std::move(text), quoted);
    return true;
  }

  bool open(Node::Kind kind) {
    builder_.open(next_offset(), kind, true);
    return true;
  }

  bool close() {
    next_offset();
    builder_.close();
    return true;
  }

  std::string_view text_;
  DocumentBuilder builder_;
  std::size_t read_to_ = 0;
  std::optional<Error> fault_;
};

}  // namespace

std::optional<Node> read_json_tree(std::string_view text, const fs::path& file, std::optional<Error>& fault) {
  JsonEvents events(text, file);
  std::istream input(&events);
  if (Json::sax_parse(input, &events)) return events.take_root();
  fault = events.fault();
  return std::nullopt;
}

}  // namespace retrace
