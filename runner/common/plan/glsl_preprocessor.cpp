#include <map>

#include "base/text.hpp"
#include "plan/glsl_source.hpp"

namespace retrace::plan {
namespace {

/// Nothing where the driver decides.
using Number = std::optional<std::int64_t>;

constexpr std::size_t kDeepestNesting = 32;
constexpr std::size_t kMostExpansions = 1'000'000;

/// The condition of an #if in which only numbers, and names that the driver knows, are left.
class Condition {
 public:
  explicit Condition(WordSpan words) : words_(words) {}

  Number value() {
    const Number number = either();
    return words_.empty() && !is_broken_ ? number : Number();
  }

 private:
  bool takes(std::initializer_list<std::string_view> signs) {
    if (words_.size() < signs.size() || !std::ranges::equal(signs, words_.first(signs.size()))) return false;
    words_ = words_.subspan(signs.size());
    return true;
  }

  Number either() {
    Number left = both();
    while (takes({"|", "|"})) {
      const Number right = both();
      left = left.value_or(0) != 0 || right.value_or(0) != 0 ? 1 : left && right ? 0 : Number();
    }
    return left;
  }

  Number both() {
    Number left = comparison();
    while (takes({"&", "&"})) {
      const Number right = comparison();
      left = left == 0 || right == 0 ? 0 : left && right ? 1 : Number();
    }
    return left;
  }

  Number comparison() {
    const Number left = operand();
    const auto compare = [&](auto holds) {
      const Number right = operand();
      return left && right ? Number(holds(*left, *right)) : Number();
    };
    if (takes({"=", "="})) return compare(std::equal_to());
    if (takes({"!", "="})) return compare(std::not_equal_to());
    if (takes({"<", "="})) return compare(std::less_equal());
    if (takes({">", "="})) return compare(std::greater_equal());
    if (takes({"<"})) return compare(std::less());
    return takes({">"}) ? compare(std::greater()) : left;
  }

  Number operand() {
    is_broken_ |= words_.empty() || ++operands_ > kDeepestNesting * kDeepestNesting;
    if (is_broken_) return {};
    if (takes({"!"})) {
      const Number negated = operand();
      return negated ? Number(*negated == 0) : negated;
    }
    if (takes({"("})) {
      const Number inner = either();
      is_broken_ |= !takes({")"});
      return inner;
    }
    const std::string_view word = words_.front();
    words_ = words_.subspan(1);
    is_broken_ |= !is_word_letter(word[0]);
    return word.size() > 1 && word[0] == '0' ? Number() : parse_integer(word);
  }

  WordSpan words_;
  std::size_t operands_ = 0;
  bool is_broken_ = false;
};

class Preprocessor {
 public:
  std::optional<Words> run(const Words& words) {
    for (auto start = words.begin(); start != words.end();) {
      const auto end = std::find(start, words.end(), "\n");
      const WordSpan line(start, end);
      if (line.size() > 1 && line[0] == "#")
        follow_directive(line);
      else if (is_taken())
        expand(line, output_);
      output_.emplace_back("\n");
      start = end == words.end() ? end : end + 1;
    }
    keep_needed_macros();
    return expansions_ < kMostExpansions ? std::optional(std::move(output_)) : std::nullopt;
  }

 private:
  enum class Branch { taken, waiting, done, undecided };
  struct Macro {
    std::optional<WordSpan> body;  ///< Nothing where it is left as it is.
    bool is_sure = true;           ///< That it is defined.
  };

  bool is_taken() const {
    return branches_.empty() || (branches_.back() != Branch::waiting && branches_.back() != Branch::done);
  }

  void follow_directive(WordSpan line) {
    const std::string_view directive = line[1];
    if (directive.starts_with("if")) {
      branches_.push_back(is_taken() ? decide(line) : Branch::done);
    } else if (is_any(directive, {"elif", "else", "endif"}) && !branches_.empty()) {
      Branch& branch = branches_.back();
      if (directive == "endif") {
        if (branch == Branch::undecided) output_.insert(output_.end(), line.begin(), line.end());
        branches_.pop_back();
      } else if (branch == Branch::taken) {
        branch = Branch::done;
      } else if (branch == Branch::waiting) {
        branch = directive == "else" ? Branch::taken : decide(line);
      }
    } else if (is_taken() && is_any(directive, {"define", "undef"}) && line.size() > 2) {
      define(line);
    } else if (is_taken()) {
      if (directive == "version" && line.size() > 2) {
        macros_["__VERSION__"] = {line.subspan(2, 1)};
        is_es_ = line[2] == "100" || has(line, "es");
      }
      output_.insert(output_.end(), line.begin(), line.end());
    }
  }

  void define(WordSpan line) {
    const std::string_view name = line[2];
    const bool is_sure = std::ranges::count(branches_, Branch::undecided) == 0;
    const bool has_parameters = line.size() > 3 && line[3] == "(" && line[3].data() == name.data() + name.size();
    if (line[1] == "define") definitions_.emplace(name, line);
    if (!is_sure || has_parameters) {
      macros_[name] = {.is_sure = is_sure};
      needed_.push_back(name);
    } else if (line[1] == "define") {
      macros_[name] = {line.subspan(3)};
    } else {
      macros_.erase(name);
    }
  }

  /// "1", "0", or a name that no number stands for.
  std::string_view is_defined(std::string_view name) const {
    if (const auto macro = macros_.find(name); macro != macros_.end()) return macro->second.is_sure ? "1" : name;
    if (name == "GL_ES" && is_es_) return *is_es_ ? "1" : "0";
    return name.starts_with("GL_") || name.starts_with("__") ? name : "0";
  }

  Branch decide(WordSpan line) {
    Words condition;
    if (line[1] == "ifndef") condition.emplace_back("!");
    for (std::size_t index = 2; index < line.size(); ++index) {
      const bool is_bracketed = index + 3 < line.size() && line[index + 1] == "(" && line[index + 3] == ")";
      if (line[1].ends_with("def")) {
        condition.push_back(is_defined(line[index]));
      } else if (line[index] == "defined" && index + 1 < line.size()) {
        condition.push_back(is_defined(line[index + (is_bracketed ? 2 : 1)]));
        index += is_bracketed ? 3 : 1;
      } else {
        expand(line.subspan(index, 1), condition);
      }
    }
    const Number value = Condition(condition).value();
    if (!value) output_.insert(output_.end(), {"#", "if"});
    return !value ? Branch::undecided : *value != 0 ? Branch::taken : Branch::waiting;
  }

  void expand(WordSpan words, Words& into) {
    for (const std::string_view word : words) {
      const auto macro = macros_.find(word);
      if (macro == macros_.end() || !macro->second.body || has(expanding_, word)) {
        into.push_back(word);
        continue;
      }
      expansions_ += expanding_.size() < kDeepestNesting ? 1 + macro->second.body->size() : kMostExpansions;
      if (expansions_ >= kMostExpansions) return;
      expanding_.push_back(word);
      expand(*macro->second.body, into);
      expanding_.pop_back();
    }
  }

  /// The macros that were left as they are, and all that they may use.
  void keep_needed_macros() {
    for (std::size_t next = 0; next < needed_.size(); ++next) {
      while (const auto definition = definitions_.extract(needed_[next])) {
        const WordSpan line = definition.mapped();
        output_.insert(output_.end(), line.begin(), line.end());
        output_.emplace_back("\n");
        needed_.insert(needed_.end(), line.begin() + 3, line.end());
      }
    }
  }

  Words output_;
  std::vector<Branch> branches_;
  std::map<std::string_view, Macro> macros_;
  std::multimap<std::string_view, WordSpan> definitions_;
  Words needed_;
  Words expanding_;
  std::size_t expansions_ = 0;
  std::optional<bool> is_es_;
};

}  // namespace

std::optional<Words> preprocess(const Words& words) { return Preprocessor().run(words); }

}  // namespace retrace::plan
