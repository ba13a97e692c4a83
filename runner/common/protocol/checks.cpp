#include "protocol/checks.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <limits>
#include <utility>

#include "base/json.hpp"

namespace retrace {
namespace {

/// The parser recurses, a value takes many times its one byte, and each key is compared with those before it.
class StructureLimits {
 public:
  bool null() { return count_value(); }
  bool boolean(bool) { return count_value(); }
  bool number_integer(std::int64_t) { return count_value(); }
  bool number_unsigned(std::uint64_t) { return count_value(); }
  bool number_float(double, const std::string&) { return count_value(); }
  bool string(const std::string&) { return count_value(); }
  static bool binary(const Json::binary_t&) { return false; }
  bool start_object(std::size_t) { return enter(); }
  bool key(const std::string& name) { return (key_work_ += keys_.back()++ * (1 + name.size() / 16)) <= kMostKeyWork; }
  bool end_object() { return leave(); }
  bool start_array(std::size_t) { return enter(); }
  bool end_array() { return leave(); }
  static bool parse_error(std::size_t, const std::string&, const Json::exception& error) { fail("{}", error.what()); }

 private:
  static constexpr std::size_t kDeepest = 16;
  static constexpr std::uint64_t kMostValues = 1 << 22;
  static constexpr std::uint64_t kMostKeyWork = 1 << 30;

  bool count_value() { return ++values_ <= kMostValues; }
  bool enter() {
    keys_.push_back(0);
    return keys_.size() <= kDeepest && count_value();
  }
  bool leave() {
    keys_.pop_back();
    return true;
  }

  std::vector<std::uint64_t> keys_;  ///< So far, in each object or list that is open.
  std::uint64_t values_ = 0;
  std::uint64_t key_work_ = 0;
};

void clamp_fractions(Json& json) {
  if (json.is_structured()) {
    for (Json& item : json) clamp_fractions(item);
  } else if (json.is_number_float()) {
    json = std::fmin(std::fmax(json.get<double>(), 0), std::numeric_limits<int>::max());  // NaN gives 0.
  }
}

void check_word(const std::string& word) {
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  if (word.size() > 64 || !std::ranges::all_of(word, is_plain)) fail("a name in it is no plain word");
}

void check_output(const RenderOutput& output) {
  using Kind = RenderOutput::Kind;
  const bool size_fits = output.kind == Kind::buffer
                             ? output.width >= 0 && output.width <= kMaxImagePixels && unsigned(output.height) <= 1
                             : is_possible_size(output.width, output.height);
  const bool has_colors = output.kind == Kind::color && output.trouble.empty();
  if (!size_fits || output.channels < (has_colors ? 4 : 1) || output.channels > 4 ||
      unsigned(output.kind) > unsigned(Kind::buffer) ||
      unsigned(output.type) > unsigned(RenderOutput::Type::integers)) {
    fail("a render's output has an impossible shape");
  }
}

}  // namespace

Json read_fields(const std::vector<std::uint8_t>& fields) {
  StructureLimits limits;
  if (!Json::sax_parse(fields, &limits, Json::input_format_t::msgpack)) fail("its fields are too many or too deep");
  Json json = Json::from_msgpack(fields);
  clamp_fractions(json);
  return json;
}

void check_values(const Message& message) {
  if (const auto* attachment = std::get_if<Attachment>(&message)) {
    check_word(attachment->facts.attachment);
  } else if (const auto* render = std::get_if<RenderFacts>(&message)) {
    for (const ShaderText& shader : render->shaders) check_word(shader.stage);
  } else if (const auto* stop = std::get_if<BisectStop>(&message)) {
    std::ranges::for_each(stop->outputs, check_output);
  } else if (const auto* progress = std::get_if<Progress>(&message)) {
    if (progress->share_done > 1) fail("its share of the trace is impossible");
  }
}

Message decode_reply(Packet packet) {
  if (packet.is<Start>()) fail("a task came where a reply was due");
  return decode(std::move(packet));
}

bool is_possible_size(int width, int height) {
  return std::min(width, height) >= 0 && std::max(width, height) <= kMaxImageSide &&
         std::int64_t{width} * height <= kMaxImagePixels;
}

}  // namespace retrace
