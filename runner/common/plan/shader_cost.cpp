#include "plan/shader_cost.hpp"

#include <unordered_map>

#include "base/text.hpp"

namespace retrace::plan {
namespace {

constexpr double kWordCost = 0.04, kFetchCost = 4, kLeastCost = 2, kMostCost = 1e7;
constexpr double kUsualRounds = 4, kMostRounds = 4096;

using NumbersByName = std::unordered_map<std::string_view, double>;

double value_of(std::string_view word, const NumbersByName& constants) {
  if (is_digit(word[0])) return parse_number(word.substr(0, word.find_first_of("uUfF"))).value_or(0);
  const auto constant = constants.find(word);
  return constant != constants.end() ? constant->second : 0;
}

/// The variables that start as a plain number, as in "float step = 0.025;".
NumbersByName constants_in(WordSpan code) {
  NumbersByName constants;
  for (std::size_t index = 0; index + 4 < code.size(); ++index) {
    if (is_any(code[index], {"int", "uint", "float"}) && code[index + 2] == "=" && code[index + 4] == ";")
      constants[code[index + 1]] = value_of(code[index + 3], constants);
  }
  return constants;
}

/// The largest product in the head of a loop, over its step. Nothing is known of a loop that ends by a uniform.
double rounds_of(WordSpan head, const NumbersByName& constants) {
  double largest = 0, product = 0, step = 1;
  for (std::size_t index = 2; index < head.size(); ++index) {
    const double value = value_of(head[index], constants);
    if (value <= 0) continue;
    if (head[index - 1] == "=" && is_any(head[index - 2], {"+", "-"})) {
      step = value;
    } else {
      product = head[index - 1] == "*" ? product * value : value;
      largest = std::max(largest, product);
    }
  }
  return largest / step > 1 ? std::min(largest / step, kMostRounds) : kUsualRounds;
}

/// Walks a shader once, and adds up what each function costs with all that it calls.
class CostWalk {
 public:
  /// The source must outlive it.
  explicit CostWalk(const Source& source) : source_(source), constants_(constants_in(source.code)) {}

  double cost_of_main() {
    const WordSpan code = source_.code;
    std::string_view function;
    double cost = 0;
    loops_.clear();
    for (std::size_t index = 0; index < code.size(); ++index) {
      const std::string_view word = code[index];
      const bool is_called = index + 1 < code.size() && code[index + 1] == "(";
      if (source_.is_global(index)) {
        if (is_called) std::tie(function, cost) = std::pair(word, 0.0);
        continue;
      }
      cost += rounds() * (kWordCost + (is_called ? cost_of_call(word) : 0));
      if (is_called && is_any(word, {"for", "while"})) open_loop(index);
      if (word == ";" || word == "}") close_loops(source_.depths[index] - (word == "}" ? 1 : 0));
      // Of functions with one name, the dearest stands for all.
      if (word == "}" && source_.depths[index] == 1)
        functions_[function] = std::max(functions_[function], std::min(cost, kMostCost));
    }
    return functions_["main"];
  }

 private:
  struct Loop {
    int depth;      ///< Of its keyword.
    double rounds;  ///< Times those of the loops around it.
  };

  double rounds() const { return loops_.empty() ? 1 : loops_.back().rounds; }

  double cost_of_call(std::string_view name) const {
    if (const auto own = functions_.find(name); own != functions_.end()) return own->second;
    return name.starts_with("texture") || name.starts_with("texelFetch") || name.starts_with("shadow") ? kFetchCost : 0;
  }

  void open_loop(std::size_t keyword) {
    constexpr std::size_t kLongestHead = 64;
    const int depth = source_.depths[keyword];
    std::size_t end = keyword + 2;
    while (end < std::min(source_.code.size(), keyword + kLongestHead) && source_.depths[end] > depth) ++end;
    const double own = rounds_of(WordSpan(source_.code).subspan(keyword, end - keyword), constants_);
    loops_.push_back({depth, std::min(rounds() * own, kMostCost)});
  }

  /// A statement has ended at this depth, and with it the loops whose body it was.
  void close_loops(int depth) {
    while (!loops_.empty() && loops_.back().depth >= depth) loops_.pop_back();
  }

  const Source& source_;
  const NumbersByName constants_;
  NumbersByName functions_;
  std::vector<Loop> loops_;
};

}  // namespace

std::uint64_t cost_of_shader(const Source& source) {
  CostWalk walk(source);
  walk.cost_of_main();  // The second walk knows the functions that stand below their callers.
  return static_cast<std::uint64_t>(kLeastCost + walk.cost_of_main());
}

}  // namespace retrace::plan
