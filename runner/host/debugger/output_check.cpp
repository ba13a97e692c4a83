// Every kind of image is made into 8-bit pictures, which the local check then judges as it does a test's.
#include "debugger/output_check.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>

#include "image/compare.hpp"

namespace retrace {
namespace {

using OutputKind = RenderOutput::Kind;
using OutputType = RenderOutput::Type;

std::size_t element_count(const RenderOutput& facts) { return static_cast<std::size_t>(facts.width) * facts.height; }
std::size_t element_size(const RenderOutput& facts) {
  return static_cast<std::size_t>(facts.channels) * (facts.type == OutputType::bytes ? 1 : 4);
}

std::uint32_t word_at(const OutputValues& values, std::size_t index) {
  if (values.facts.type == OutputType::bytes) return values.bytes[index];
  std::uint32_t word = 0;
  std::memcpy(&word, &values.bytes[index * 4], sizeof word);
  return word;
}

/// For bytes and floats. Bytes run from 0 to 1.
float level_at(const OutputValues& values, std::size_t index) {
  const std::uint32_t word = word_at(values, index);
  return values.facts.type == OutputType::bytes ? static_cast<float>(word) / 255 : std::bit_cast<float>(word);
}

/// Written so that NaN gives 0.
std::uint8_t share_as_byte(float share) {
  return share > 0 ? static_cast<std::uint8_t>(std::lrint(std::min(share, 1.0F) * 255)) : 0;
}

/// `byte_of(index)` makes one channel of one pixel. The channels shown are `first` and those `step` apart.
template <class ByteOf>
Image paint_output(const RenderOutput& facts, int first, int step, const ByteOf& byte_of) {
  Image image = Image::blank(facts.width, facts.height);
  std::size_t index = first;
  for (int y = facts.height - 1; y >= 0; --y) {
    std::uint8_t* pixel = image.at(0, y);
    for (int x = 0; x < facts.width; ++x, index += facts.channels, pixel += 3) {
      pixel[0] = byte_of(index);
      pixel[1] = step == 0 ? pixel[0] : byte_of(index + 1);
      pixel[2] = step == 0 ? pixel[0] : byte_of(index + 2);
    }
  }
  return image;
}

/// One way to make a picture of both sides.
struct OutputView {
  std::string note;
  std::function<Image(const OutputValues&)> paint;
};

OutputView plain_view(std::string note, int first, int step) {
  return {std::move(note), [=](const OutputValues& values) {
            const std::uint8_t* bytes = values.bytes.data();
            if (values.facts.type == OutputType::bytes)
              return paint_output(values.facts, first, step, [=](std::size_t index) { return bytes[index]; });
            return paint_output(values.facts, first, step,
                                [&](std::size_t index) { return share_as_byte(level_at(values, index)); });
          }};
}

/// Integers that are neighbours mean different things, so they get unlike shades.
OutputView integer_view(std::string note, int first, int step) {
  return {std::move(note), [=](const OutputValues& values) {
            return paint_output(values.facts, first, step, [&](std::size_t index) {
              return static_cast<std::uint8_t>(word_at(values, index) * 0x9e3779b1U >> 24);
            });
          }};
}

/// The least and the greatest finite value of both sides, alpha aside.
std::pair<float, float> range_of_levels(const OutputPair& pair) {
  std::pair<float, float> range = {HUGE_VALF, -HUGE_VALF};
  for (const OutputValues* values : {&pair.good, &pair.bad}) {
    if (values->facts.type != OutputType::floats) continue;
    const bool has_alpha = values->facts.channels == 4;
    for (std::size_t index = 0; index < values->bytes.size() / 4; ++index) {
      const float level = level_at(*values, index);
      if (!std::isfinite(level) || (has_alpha && index % 4 == 3)) continue;
      range = {std::min(range.first, level), std::max(range.second, level)};
    }
  }
  return range;
}

/// A perspective puts most of a scene into the last hundredth of depth. A range narrower than this would show rounding.
OutputView depth_view(const OutputPair& pair) {
  constexpr float kNarrowest = 1.0F / 128;
  const auto [least, white] = range_of_levels(pair);
  const float black = std::min(least, white - kNarrowest);
  return {fmt::format("the pictures show depth from {:.6g} (black) to {:.6g} (white)", black, white),
          [black, scale = 1 / (white - black)](const OutputValues& values) {
            return paint_output(values.facts, 0, 0, [&](std::size_t index) {
              return share_as_byte((level_at(values, index) - black) * scale);
            });
          }};
}

OutputView wide_view(float least, float greatest) {
  const auto squeeze = [](float level) { return std::copysign(std::log1p(std::abs(level)), level); };
  return {fmt::format("the pictures show values from {:.4g} to {:.4g} on a logarithmic scale", least, greatest),
          [=, black = squeeze(least), range = squeeze(greatest) - squeeze(least)](const OutputValues& values) {
            return paint_output(values.facts, 0, 1, [&](std::size_t index) {
              return share_as_byte((squeeze(level_at(values, index)) - black) / range);
            });
          }};
}

std::vector<OutputView> views_of(const OutputPair& pair) {
  const RenderOutput& facts = pair.good.bytes.empty() ? pair.bad.facts : pair.good.facts;
  const char* const shades = "the pictures give each integer a shade of its own";
  if (facts.kind == OutputKind::depth) return {depth_view(pair)};
  if (facts.kind == OutputKind::stencil) return {integer_view(shades, 0, 0)};
  if (facts.type == OutputType::integers)
    return {integer_view(shades, 0, 1), integer_view(fmt::format("{}, in alpha", shades), 3, 0)};
  std::vector<OutputView> views = {plain_view("", 0, 1)};
  if (const auto [least, greatest] = range_of_levels(pair); least < 0 || greatest > 1)
    views.push_back(wide_view(std::min(least, 0.0F), std::max(greatest, 1.0F)));
  // Nobody sees a window's alpha, while a later pass may read a texture's.
  if (!facts.is_window) views.push_back(plain_view("the pictures show alpha", 3, 0));
  return views;
}

bool elements_equal(const OutputValues& one, const OutputValues& other, std::size_t element) {
  const std::size_t size = element_size(one.facts);
  return std::memcmp(&one.bytes[element * size], &other.bytes[element * size], size) == 0;
}

/// A buffer has no types. A word is taken for a float where it reads as a usual one, and otherwise for an integer.
std::optional<float> as_usual_float(std::uint32_t word) {
  const auto number = std::bit_cast<float>(word);
  const bool is_usual = number == 0 || (std::abs(number) > 1e-30F && std::abs(number) < 1e30F);
  return is_usual ? std::optional(number) : std::nullopt;
}

bool words_agree(std::uint32_t one, std::uint32_t other) {
  const auto first = as_usual_float(one);
  const auto second = as_usual_float(other);
  if (!first || !second) return one == other;
  return std::abs(*first - *second) <= 0.01F * std::max({std::abs(*first), std::abs(*second), 0.1F});
}

std::string word_text(std::uint32_t word) {
  const auto number = as_usual_float(word);
  return number && word != 0 ? fmt::format("{:#g}", *number) : std::to_string(static_cast<std::int32_t>(word));
}

bool judge_buffer(const OutputValues& good, const OutputValues& bad, bool exact, OutputDifference& difference) {
  std::vector<std::uint32_t> good_words;
  std::vector<std::uint32_t> bad_words;
  int first = 0;
  int last = 0;
  for (int index = 0; index < good.facts.width; ++index) {
    const std::uint32_t one = word_at(good, index);
    const std::uint32_t other = word_at(bad, index);
    if (one == other || (!exact && words_agree(one, other))) continue;
    if (good_words.empty()) first = index;
    last = index;
    good_words.push_back(one);
    bad_words.push_back(other);
  }
  if (good_words.empty()) return false;
  difference.patches = {{first, 0, last - first + 1, 1}};
  difference.note = fmt::format(
      "{} of {} words differ; the first, at byte {}, is {} on the good side and {} on the bad", good_words.size(),
      good.facts.width, std::int64_t{first} * 4, word_text(good_words[0]), word_text(bad_words[0]));
  // Invocations that append to a list may do so in any order.
  std::ranges::sort(good_words);
  std::ranges::sort(bad_words);
  return exact || !std::ranges::equal(good_words, bad_words, words_agree);
}

/// The rectangle around all pixels with another bit.
std::vector<Rect> exact_patches(const OutputValues& good, const OutputValues& bad) {
  const RenderOutput& facts = good.facts;
  if (facts.type != bad.facts.type) return {{0, 0, facts.width, facts.height}};
  const std::size_t size = element_size(facts);
  const std::size_t compared = facts.is_window && facts.channels == 4 ? size / 4 * 3 : size;
  int left = facts.width;
  int top = facts.height;
  int right = 0;
  int bottom = 0;
  for (std::size_t index = 0; index < element_count(facts); ++index) {
    if (std::memcmp(&good.bytes[index * size], &bad.bytes[index * size], compared) == 0) continue;
    const auto x = static_cast<int>(index % facts.width);
    const int y = facts.height - 1 - static_cast<int>(index / facts.width);
    left = std::min(left, x);
    top = std::min(top, y);
    right = std::max(right, x + 1);
    bottom = std::max(bottom, y + 1);
  }
  return right == 0 ? std::vector<Rect>() : std::vector<Rect>{{left, top, right - left, bottom - top}};
}

Gate gate_for_output(const RenderOutput& facts, Gate gate) {
  gate.metric = Metric::global;  // The cheaper one: only the patches count.
  gate.local_check.enabled = true;
  const Rect& crop = gate.crop;
  // A window grows as the trace goes on.
  const bool holds_crop =
      crop.x + std::max(crop.width, 1) <= facts.width && crop.y + std::max(crop.height, 1) <= facts.height;
  if (!facts.is_window || !holds_crop) {
    gate.crop = {};
    gate.ignore = {};
  }
  return gate;
}

bool judge_image(const OutputPair& values, const OutputValues& bad, const Strictness& strictness,
                 OutputDifference& difference) {
  const Gate gate = gate_for_output(bad.facts, strictness.gate);
  for (const OutputView& view : views_of(values)) {
    difference.good = view.paint(values.good);
    difference.patches =
        strictness.exact ? exact_patches(values.good, bad) : compare(difference.good, view.paint(bad), gate).regions;
    if (difference.patches.empty()) continue;
    difference.bad = view.paint(values.bad);
    difference.note = view.note;
    return true;
  }
  return false;
}

/// For two sides that cannot be held against each other pixel by pixel.
bool judge_unlike(const OutputPair& values, OutputDifference& difference) {
  const RenderOutput& good = values.good.facts;
  const RenderOutput& bad = values.bad.facts;
  const bool both_read = good.trouble.empty() && bad.trouble.empty();
  if (!is_comparable(good, bad)) return false;
  difference.note = both_read ? fmt::format("its size is {}x{} on the good side and {}x{} on the bad", good.width,
                                            good.height, bad.width, bad.height)
                              : "on the bad side, " + bad.trouble;
  difference.patches = {{0, 0, good.width, good.height}};
  if (good.kind == OutputKind::buffer) return true;
  const OutputView view = views_of(values).front();
  difference.good = view.paint(values.good);
  if (both_read) difference.bad = view.paint(values.bad);
  return true;
}

}  // namespace

UndefinedParts::UndefinedParts(OutputPair at_first)
    : at_first_(std::move(at_first)), elements_(element_count(at_first_.good.facts)) {
  if (!fits(at_first_)) return;
  for (std::size_t i = 0; i < elements_.size(); ++i) elements_[i] = !elements_equal(at_first_.good, at_first_.bad, i);
}

bool UndefinedParts::fits(const OutputPair& now) const {
  return std::ranges::all_of(std::array{&now.good, &now.bad, &at_first_.good, &at_first_.bad}, [&](const auto* values) {
    return !values->bytes.empty() && element_count(values->facts) == elements_.size() &&
           element_size(values->facts) == element_size(now.good.facts);
  });
}

bool UndefinedParts::is_untouched(const OutputPair& now, std::size_t element) const {
  return elements_[element] && elements_equal(now.good, at_first_.good, element) &&
         elements_equal(now.bad, at_first_.bad, element);
}

bool UndefinedParts::forget_changed(const OutputPair& now) {
  if (!fits(now)) return false;
  for (std::size_t i = 0; i < elements_.size(); ++i) elements_[i] = is_untouched(now, i);
  return std::find(elements_.begin(), elements_.end(), true) != elements_.end();
}

OutputValues UndefinedParts::hidden_in(const OutputPair& now) const {
  OutputValues bad = now.bad;
  if (!fits(now)) return bad;
  const std::size_t size = element_size(bad.facts);
  for (std::size_t i = 0; i < elements_.size(); ++i) {
    if (is_untouched(now, i)) std::memcpy(&bad.bytes[i * size], &now.good.bytes[i * size], size);
  }
  return bad;
}

bool is_comparable(const RenderOutput& good, const RenderOutput& bad) {
  // What can be read is up to the driver, but for the window's colour, which every test reads.
  const bool is_missed = good.kind == OutputKind::color && (good.is_window || !bad.is_unreadable);
  return good.trouble.empty() && (bad.trouble.empty() || is_missed);
}

std::optional<OutputDifference> find_difference(const OutputPair& values, const UndefinedParts* undefined,
                                                const Strictness& strictness) {
  const RenderOutput& good = values.good.facts;
  const RenderOutput& bad = values.bad.facts;
  OutputDifference difference;
  if (values.good.bytes.empty() || values.bad.bytes.empty() || good.width != bad.width || good.height != bad.height) {
    if (!judge_unlike(values, difference)) return std::nullopt;
  } else {
    const OutputValues defined = undefined != nullptr ? undefined->hidden_in(values) : OutputValues();
    const OutputValues& judged = undefined != nullptr ? defined : values.bad;
    const bool differs = good.kind == OutputKind::buffer
                             ? judge_buffer(values.good, judged, strictness.exact, difference)
                             : judge_image(values, judged, strictness, difference);
    if (!differs) return std::nullopt;
  }
  difference.values = values;
  return difference;
}

}  // namespace retrace
