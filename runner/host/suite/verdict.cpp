#include "suite/verdict.hpp"

#include <cmath>
#include <tuple>

#include "base/hash.hpp"
#include "image/png.hpp"

namespace retrace {
namespace {

bool same_size(const Image& one, const Image& other) { return one.width == other.width && one.height == other.height; }

std::string objections(const Comparison& comparison, const Gate& gate) {
  Strings parts;
  if (comparison.ssim < gate.threshold) {
    parts.push_back(fmt::format("SSIM {} is under the threshold of {}", score_text(comparison.ssim), gate.threshold));
  }
  if (!comparison.regions.empty()) {
    const Rect& patch = comparison.regions.front();
    const std::size_t count = comparison.regions.size();
    parts.push_back(fmt::format(
        "the {}local check found {} {}x{} at {},{}", gate.local_check.mode == LocalCheck::Mode::strict ? "strict " : "",
        count == 1 ? "a patch of wrong pixels," : fmt::format("{} patches of wrong pixels, the largest", count),
        patch.width, patch.height, patch.x, patch.y));
  }
  return join(parts, ", and ");
}

/// `role` names the file in messages.
Verdict hold_against(const fs::path& golden, std::string_view role, const Image& actual, const Gate& gate) {
  Verdict verdict{.golden = golden};
  try {
    std::error_code unknown;
    if (!fs::exists(golden, unknown) && !unknown) fail("the {} {} is missing", role, golden);
    verdict.golden_picture = read_png(golden);
    if (!same_size(verdict.golden_picture, actual)) {
      fail("the sizes differ: the picture is {}x{} and the {} {} is {}x{}", actual.width, actual.height, role, golden,
           verdict.golden_picture.width, verdict.golden_picture.height);
    }
    const Comparison& comparison = verdict.comparison.emplace(compare(verdict.golden_picture, actual, gate));
    verdict.local_check = name_of(gate.local_check);
    verdict.status = comparison.passed ? Status::pass : Status::fail;
    verdict.message = comparison.passed ? fmt::format("matches the {} {}", role, golden.filename())
                                        : fmt::format("does not match the {} {}: {}", role, golden.filename(),
                                                      objections(comparison, gate));
  } catch (const Error& error) {
    verdict.message = error.what();
  }
  return verdict;
}

bool was_unreadable(const Verdict& verdict) { return verdict.golden_picture.empty(); }

/// A file that cannot be read comes before all else: it must not go unnoticed just because the other one matches.
auto precedence(const Verdict& verdict) {
  return std::tuple(was_unreadable(verdict), verdict.status == Status::pass,
                    verdict.comparison ? verdict.comparison->ssim : -2.0);
}

bool was_drawn_by(const fs::path& golden, const std::string& renderer) {
  try {
    return !golden.empty() && !renderer.empty() && read_png_notes(golden)[kRendererNote] == renderer;
  } catch (const Error&) {
    return false;  // The comparison says what is wrong with the file.
  }
}

/// One check serves both goldens, or a slight fault would pass as the other renderer's picture.
Gate gate_for(const Expectation& expected, const std::string& renderer) {
  Gate gate = expected.gate;
  if (gate.local_check.mode == LocalCheck::Mode::automatic &&
      (was_drawn_by(expected.golden, renderer) || was_drawn_by(expected.alternate_golden, renderer))) {
    gate.local_check.mode = LocalCheck::Mode::strict;
  }
  return gate;
}

Verdict judge_by_own_goldens(const Expectation& expected, const Image& actual, const Gate& gate) {
  Verdict first = hold_against(expected.golden, "golden", actual, gate);
  first.golden_is_stale = first.status != Status::pass;
  if (expected.alternate_golden.empty()) return first;

  Verdict second = hold_against(expected.alternate_golden, "alternate golden", actual, gate);
  first.golden_is_stale = first.golden_is_stale && (was_unreadable(first) || second.status != Status::pass);
  second.golden_is_stale = first.golden_is_stale;
  return precedence(second) > precedence(first) ? std::move(second) : std::move(first);
}

Verdict judge_by_checksum(const std::string& expected, const Image& actual) {
  Verdict verdict{.checksum = md5(actual.bytes())};
  verdict.golden_is_stale = verdict.checksum != to_lower(expected);
  if (expected.empty()) {
    verdict.message = fmt::format("the checksum is missing; the picture's is {}", verdict.checksum);
  } else if (verdict.golden_is_stale) {
    verdict.status = Status::fail;
    verdict.message = fmt::format("the picture's checksum is {}, and {} is expected", verdict.checksum, expected);
  } else {
    verdict.status = Status::pass;
    verdict.message = fmt::format("matches the checksum {}", expected);
  }
  return verdict;
}

}  // namespace

Verdict judge(const Expectation& expected, const Image& actual, const std::string& renderer) {
  if (expected.checksum) return judge_by_checksum(*expected.checksum, actual);
  const Gate gate = gate_for(expected, renderer);
  Verdict verdict = judge_by_own_goldens(expected, actual, gate);
  if (verdict.status != Status::fail) return verdict;
  for (const ForeignGolden& foreign : expected.foreign_goldens) {
    if (hold_against(foreign.file, "golden", actual, gate).status == Status::pass) {
      verdict.message += fmt::format("; it matches only another backend's picture: {}, the golden of {}",
                                     foreign.file.filename(), foreign.backend);
      break;
    }
  }
  return verdict;
}

std::string difference_between(const Image& first, const Image& second, const Expectation& expected) {
  if (first == second) return {};
  if (!same_size(first, second)) {
    return fmt::format("one is {}x{} and the other {}x{}", first.width, first.height, second.width, second.height);
  }
  if (expected.checksum) return "their checksums differ";
  const std::int64_t count = compare(first, second, expected.gate).differing_pixels;
  if (count == 0) return {};
  return count == 1 ? "1 pixel differs" : fmt::format("{} pixels differ", count);
}

std::string score_text(double ssim) {
  constexpr double kRoundingNoise = 1e-6;  // Of the last decimal: equal pictures may score 0.9999999999999998.
  return fmt::format("{:.6f}", std::floor(ssim * 1e6 + kRoundingNoise) / 1e6);
}

}  // namespace retrace
