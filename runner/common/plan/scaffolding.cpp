#include "plan/scaffolding.hpp"

#include <epoxy/gl.h>

#include "base/text.hpp"

namespace retrace::plan {
namespace {

Lifetimes& lifetimes_of(Tracker& tracker, ObjectClass object_class) {
  return is_shared(object_class) ? tracker.shared().lifetimes : tracker.context().lifetimes;
}

bool is_program_or_shader(ObjectClass object_class) {
  return object_class == ObjectClass::program || object_class == ObjectClass::shader;
}

/// Programs and shaders are never deleted, as when that takes effect depends on all that uses them.
void use_name(Tracker& tracker, std::string_view function, ObjectClass object_class, std::uint64_t name,
              bool is_executed) {
  if (object_class == ObjectClass::program_or_shader) {
    for (const ObjectClass either : {ObjectClass::program, ObjectClass::shader})
      use_name(tracker, function, either, name, is_executed);
    return;
  }
  if (name == 0 || object_class == ObjectClass::none || object_class == ObjectClass::display_list) return;
  Flow& flow = tracker.flow;
  Lifetimes& lifetimes = lifetimes_of(tracker, object_class);
  const auto known = lifetimes.find({object_class, name});
  const bool is_deletion = function.starts_with("Delete");
  const bool is_label = contains(function, "Label");
  if (known == lifetimes.end()) {
    // Old applications choose their own names.
    if (is_executed && !is_deletion && !is_label && !is_program_or_shader(object_class))
      lifetimes[{object_class, name}] = {flow.position()};
    return;
  }
  flow.needs_call(known->second.made);
  if (is_label) return flow.follows(known->second.made);
  if (is_deletion && !is_program_or_shader(object_class)) {
    flow.follows(known->second.made);
    lifetimes.erase(known);
  } else if (is_executed && known->second.awaits_first_use) {
    known->second = {flow.position()};
  }
}

Cell selectors_of(Tracker& tracker) { return tracker.flow.part(tracker.context().state, {kSelectorsKey}); }

void wait_as(Tracker& tracker, std::uint32_t kind, Position fence) {
  // Another context may depend on the wait for more than the work that has a cost.
  if (tracker.is_cautious() || tracker.shared().contexts > 1) return tracker.flow.must_run();
  tracker.flow.waits(static_cast<std::uint64_t>(tracker.context().state) << 32 | kind, fence, false);
}

}  // namespace

void follow_names(Tracker& tracker, const GlCall& call, bool is_executed) {
  if (!call.meaning.has_names || tracker.is_cautious()) return;
  const Function& function = *call.meaning.function;
  const auto make = [&](ObjectClass object_class, std::uint64_t name) {
    const bool only_names = call.name().starts_with("Gen") && object_class != ObjectClass::sampler;
    lifetimes_of(tracker, object_class)[{object_class, name}] = {tracker.flow.position(), only_names};
  };
  for (std::size_t index = 0; index < function.parameters.size(); ++index) {
    const Role role = function.parameters[index].role;
    if (role != Role::name && role != Role::names && role != Role::new_names) continue;
    const ObjectClass object_class = class_of(function, index, call.call);
    for (const Value& name : role == Role::name ? std::span(&call.call[index], 1) : call.call[index].items()) {
      if (role == Role::new_names)
        make(object_class, name.integer());
      else
        use_name(tracker, call.name(), object_class, name.integer(), is_executed);
    }
  }
  if (function.result_class != ObjectClass::none) make(function.result_class, call.call.result.integer());
}

const Lifetime* lifetime_of(Tracker& tracker, ObjectClass object_class, std::uint64_t name) {
  const Lifetimes& lifetimes = lifetimes_of(tracker, object_class);
  const auto known = lifetimes.find({object_class, name});
  return known != lifetimes.end() ? &known->second : nullptr;
}

void set_selector(Tracker& tracker, const Key& selector, const std::optional<Key>& part) {
  if (tracker.is_cautious()) return tracker.must_succeed();
  const Cell cell = tracker.flow.part(selectors_of(tracker), selector);
  tracker.flow.replaces(part ? tracker.flow.part(cell, *part) : cell);
}

void need_selector(Tracker& tracker, const Key& selector) {
  if (!tracker.is_cautious()) tracker.flow.needs(tracker.flow.part(selectors_of(tracker), selector));
}

void need_selectors(Tracker& tracker) {
  if (!tracker.is_cautious()) tracker.flow.needs(selectors_of(tracker));
}

void need_buffer_binding(Tracker& tracker, std::uint32_t target) {
  if (target != GL_ELEMENT_ARRAY_BUFFER) return need_selector(tracker, selector_of(target));
  need_selector(tracker, {kVertexArrayKey});
  if (!tracker.is_cautious())
    tracker.flow.needs(tracker.flow.part(tracker.context().vertex_array->state, selector_of(target)));
}

void configure(Tracker& tracker, std::optional<Cell>& state, const Key& part, Cell whole) {
  if (tracker.is_cautious()) return tracker.flow.must_run();
  if (!state) state = tracker.flow.add_cell(whole);
  // glPopAttrib may bring the old value back.
  if (tracker.context().attribute_stack.empty())
    tracker.flow.replaces_part(*state, part);
  else
    tracker.flow.changes(*state);
}

void need_configured(Flow& flow, const std::optional<Cell>& state) {
  if (state) flow.needs(*state);
}

void open_bracket(Tracker& tracker, std::uint32_t kind, std::uint64_t which) {
  if (tracker.is_cautious()) return;
  stand_in_bracket(tracker, kind, which);
  tracker.context().brackets[{kind, which}].push_back(tracker.flow.position());
}

void close_bracket(Tracker& tracker, std::uint32_t kind, std::uint64_t which) {
  auto& brackets = tracker.context().brackets;
  const auto open = brackets.find({kind, which});
  if (open == brackets.end()) return;
  tracker.flow.needs_call(open->second.back()).follows(open->second.back());
  open->second.pop_back();
  if (open->second.empty()) brackets.erase(open);
}

void stand_in_bracket(Tracker& tracker, std::uint32_t kind, std::uint64_t which) {
  const auto& brackets = tracker.context().brackets;
  if (const auto open = brackets.find({kind, which}); open != brackets.end())
    tracker.flow.needs_call(open->second.back());
}

void wait_for_driver(Tracker& tracker, std::optional<Position> fence) {
  wait_as(tracker, 0, fence.value_or(tracker.flow.position()));
}

void order_work(Tracker& tracker, std::uint32_t kind) { wait_as(tracker, kind, tracker.flow.position()); }

}  // namespace retrace::plan
