#include "plan/episode.hpp"

#include <bit>
#include <utility>

namespace retrace::analysis {
namespace {

constexpr Label kLabel{"a current value that the driver may misplace"};

}  // namespace

Episode::Episode(Flow& flow, Cell settings, Cell values)
    : flow_(&flow),
      settings_(settings),
      values_(values),
      pushed_calls_(flow.add_cell(Cell::everything, kLabel)),
      calls_(flow.add_cell(Cell::everything, kLabel)),
      old_values_(flow.add_cell()) {}

void Episode::open() {
  if (std::exchange(is_open_, true)) return;
  fingerprint_ = 0;
  // A call that sets what is set already flushes nothing, so the old settings matter.
  flow_->end_step();
  flow_->reads(settings_).replaces(calls_).end_step();
}

void Episode::close() {
  if (!is_open_ || !held_.empty()) return;
  attributes_.clear();
  values_of_lists_.clear();
  doubtful_.clear();
  is_open_ = false;
}

void Episode::set(const Setting& setting) {
  open();
  const auto [found, is_first] = attributes_.try_emplace(setting.attribute, Attribute{.parts = setting.parts});
  Attribute& attribute = found->second;
  if (is_first) {
    const Cell old_value = flow_->part(old_values_, {0, static_cast<std::uint32_t>(setting.attribute)});
    flow_->reads(setting.attribute).replaces(old_value).end_step();
  }

  // After four parts, three, and four again, Mesa leaves the fourth as it is. A primitive's repeats are not seen here.
  constexpr int kMisleadingChanges = 3;
  if (std::exchange(attribute.parts, setting.parts) != setting.parts)
    attribute.changes_of_parts += setting.is_in_primitive ? kMisleadingChanges : 1;
  if (attribute.changes_of_parts >= kMisleadingChanges) doubtful_.insert(setting.value);

  if (setting.is_in_primitive && setting.is_in_list) {
    // A list writes past the value that is held, which then comes back.
    if (attribute.was_set_directly) doubtful_.insert(setting.value);
    values_of_lists_.insert(setting.value);
  } else {
    attribute.was_set_directly = true;
    if (!setting.is_in_primitive || setting.follows_vertex) held_.insert(setting.attribute);
    has_late_value_ |= setting.follows_vertex;
  }
  if (doubtful_.contains(setting.value)) flow_->reads(calls_);
}

void Episode::begin_primitive(bool is_in_list) {
  deliver_values();
  if (!is_in_list) {
    if (!std::exchange(may_hold_vertices_, true)) close();
    has_late_value_ = false;
  }
  open();
}

void Episode::deliver_vertices() {
  // After a value behind its last vertex, Mesa takes a primitive to be empty, and no flush ends the batch.
  if (has_late_value_) return;
  may_hold_vertices_ = false;
  close();
}

void Episode::set_is_pushed(bool is_pushed) {
  if (std::exchange(is_pushed_, is_pushed) || !is_pushed) return;
  flow_->end_step();
  if (is_open_) flow_->reads(calls_);
  flow_->reads(settings_).reads(values_).replaces(pushed_calls_).end_step();
}

void Episode::doubt(Cell value) {
  open();
  doubtful_.insert(value);
  flow_->end_step();
  flow_->reads(calls_).changes(value).end_step();
}

void Episode::doubt_that_it_was_taken_back(Cell value) {
  const Cell failure = flow_->part(value, {kFailedPopKey, fingerprint_});
  if (known_failures_.insert(failure).second) return doubt(value);
  flow_->end_step();
  flow_->replaces(failure);
  doubt(failure);
}

void Episode::doubt_that_it_was_set(Cell value) {
  doubt(value);
  flow_->reads(old_values_).changes(value).end_step();
}

void Episode::doubt_values_of_lists() {
  for (const Cell value : std::exchange(values_of_lists_, {})) doubt_that_it_was_set(value);
}

void Episode::doubt_since_push(Cell value) {
  doubt(value);
  flow_->reads(pushed_calls_).changes(value).end_step();
}

void Episode::note(const GlCall& call) {
  if (!is_open_) return;
  const auto add = [this](std::uint64_t number) {
    fingerprint_ = std::rotl(fingerprint_ ^ number, 5) * 0x9e3779b97f4a7c15;
  };
  add(call.meaning.function->canonical_index);
  if (call.meaning.rule->listing == Listing::vertex) return;
  for (const Value& argument : call.call.arguments)
    if (argument.kind < Value::Kind::pointer) add(argument.bits);
}

void Episode::join() const {
  if (is_open_) flow_->changes(calls_);
  if (is_pushed_) flow_->changes(pushed_calls_);
}

void Episode::end_call() const {
  join();
  if (doubtful_.empty()) return;
  flow_->end_step();
  flow_->reads(calls_);
  for (const Cell value : doubtful_) flow_->changes(value);
}

}  // namespace retrace::analysis
