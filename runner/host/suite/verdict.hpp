#pragma once

#include <optional>
#include <string>

#include "image/compare.hpp"
#include "manifest/row.hpp"
#include "suite/result.hpp"

namespace retrace {

/// What a picture is worth against a row's goldens or checksum.
struct Verdict {
  Status status = Status::error;  ///< `pass`, `fail`, or `error` where a golden or the gate cannot be used.
  std::string message;
  bool golden_is_stale = false;  ///< It is missing or damaged, or neither it nor its alternate matches.
  fs::path golden;               ///< The one that matched, or else came closest.
  Image golden_picture;          ///< Empty where it could not be read.
  std::optional<Comparison> comparison;
  std::string local_check;  ///< The one that the comparison applied.
  std::string checksum;     ///< Of the picture, for a row of a traces.yml.
};

/// The note in a golden that names the renderer that drew it.
constexpr const char* kRendererNote = "Renderer";

/// `renderer` drew `actual`. Does not throw: a fault in a golden is the verdict.
Verdict judge(const Expectation& expected, const Image& actual, const std::string& renderer);

/// How two pictures that should be equal differ, such as "12 pixels differ". Empty if they do not, as far as the row
/// looks: what its crop and its ignored rectangles hide may vary.
std::string difference_between(const Image& first, const Image& second, const Expectation& expected);

/// Six decimals, rounded down so that a score under its threshold never reads as meeting it.
std::string score_text(double ssim);

}  // namespace retrace
