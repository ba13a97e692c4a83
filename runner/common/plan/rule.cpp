#include "plan/rule.hpp"

#include <fnmatch.h>

#include <algorithm>

#include <string>

#include "plan/tracker.hpp"

namespace retrace::plan {
namespace {

bool matches_any(const char* name, std::string_view patterns) {
  while (!patterns.empty()) {
    const std::string_view pattern = patterns.substr(0, patterns.find(' '));
    patterns.remove_prefix(std::min(pattern.size() + 1, patterns.size()));
    if (pattern[0] != name[0]) continue;
    const bool may_match = std::string_view(name).starts_with(pattern.substr(0, pattern.find_first_of("*?[")));
    if (may_match && fnmatch(std::string(pattern).c_str(), name, 0) == 0) return true;
  }
  return false;
}

const Rule* rule_for(const Function& function) {
  static constexpr Rule kSkipped = {"", has_no_effect};
  if (function.treatment == Treatment::unsupported) return nullptr;
  for (const auto rules : {program_rules, name_rules, list_rules, vertex_rules, render_rules, stack_rules, buffer_rules,
                           framebuffer_rules, texture_rules, texel_rules, state_rules, sync_rules})
    for (const Rule& rule : rules())
      if (matches_any(function.canonical().name + 2, rule.functions)) return &rule;
  return function.treatment == Treatment::skip ? &kSkipped : nullptr;
}

}  // namespace

FunctionRule rule_of(std::string_view function) {
  const Function* const found = find_function(function);
  const Rule* const rule = found != nullptr ? rule_for(*found) : nullptr;
  if (rule == nullptr) return {};
  const auto is_name = [](const Parameter& parameter) { return parameter.object_class != ObjectClass::none; };
  const bool has_names = found->result_class != ObjectClass::none || std::ranges::any_of(found->parameters, is_name);
  return {rule, found, rule->family != kNoFamily ? rule->family : kFirstFunctionKey + found->canonical_index,
          has_names && rule->follow != has_no_effect};
}

void always_run(Tracker& tracker, const GlCall&) { tracker.flow.must_run(); }
void run_if_cautious(Tracker& tracker, const GlCall&) { tracker.runs_if_cautious(); }

void has_no_effect(Tracker&, const GlCall&) {}

}  // namespace retrace::plan
