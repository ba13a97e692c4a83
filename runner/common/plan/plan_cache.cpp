// A cached plan is named after all that went into it: the trace's bytes, the request, and the bytes of the program that
// made it. The file starts with a hash of its name and the rest of it, so a damaged or misplaced one is made anew.
#include <xxhash.h>

#include <algorithm>
#include <memory>

#include "base/file_stamp.hpp"
#include "base/files.hpp"
#include "base/json.hpp"
#include "plan/plan.hpp"

namespace retrace {
namespace {

std::string hex_of(XXH128_hash_t hash) { return fmt::format("{:016x}{:016x}", hash.high64, hash.low64); }
std::string hash_of_text(std::string_view text) { return hex_of(XXH3_128bits(text.data(), text.size())); }

/// SHA-256 would take longer than the planning that the cache is there to save.
std::string hash_of_file(const fs::path& path) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
  if (!state) throw std::bad_alloc();
  XXH3_128bits_reset(state.get());
  const Descriptor file = open_for_reading(path);
  std::string buffer(std::size_t{128} << 10, '\0');
  while (const std::size_t size = read_some(file, buffer.data(), buffer.size(), path))
    XXH3_128bits_update(state.get(), buffer.data(), size);
  return hex_of(XXH3_128bits_digest(state.get()));
}

std::string name_of(const PlanRequest& request) {
  const Json asked = {request.spec, request.targets, request.everything_from, request.whole_frame};
  return hash_of_text(hash_of_file("/proc/self/exe") + hash_of_file(request.trace) + json_text(asked));
}

/// Lines: the verdicts as digits, the unseen renders, and then the explanation.
std::string text_of(const Plan& plan) {
  std::string text;
  for (const Plan::Verdict verdict : plan.verdicts) text += static_cast<char>('0' + static_cast<char>(verdict));
  text += '\n';
  for (const CallNumber render : plan.unseen_renders) text += fmt::format("{} ", render);
  for (const std::string& line : plan.explanation) text += '\n' + line;
  return text;
}

std::optional<Plan> load_plan(const fs::path& file, const std::string& name) try {
  const std::string content = read_file(file);
  const std::string text = content.substr(std::min(name.size(), content.size()));
  const Strings lines = split(text, '\n');
  if (!content.starts_with(hash_of_text(name + text))) return std::nullopt;
  Plan plan{.explanation = {lines.begin() + 2, lines.end()}};
  for (const std::string& word : split(lines[1], ' '))
    if (const auto render = parse_integer(word)) plan.unseen_renders.insert(*render);
  plan.verdicts.reserve(lines[0].size());
  for (const char digit : lines[0]) plan.verdicts.push_back(static_cast<Plan::Verdict>(digit - '0'));
  return plan;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace

Plan cached_plan(const PlanRequest& request, const fs::path& folder) {
  if (folder.empty()) return make_plan(request);
  const std::string stamp = file_stamp(request.trace);
  const std::string name = name_of(request);
  const fs::path file = folder / (name + ".plan");
  if (std::optional<Plan> plan = load_plan(file, name)) return std::move(*plan);
  Plan plan = make_plan(request);
  try {
    const std::string text = text_of(plan);
    if (file_stamp(request.trace) == stamp) write_file(file, hash_of_text(name + text) + text);
  } catch (const Error&) {
    // A full or read-only cache must not fail the replay.
  }
  return plan;
}

}  // namespace retrace
