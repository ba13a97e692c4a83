#pragma once

#include <optional>

#include "plan/tracker.hpp"

namespace retrace::plan {

// The cheap calls around the work: they make, bind and set up objects, open and close brackets, and wait. A cautious
// plan runs them all, and records nothing of them. Any other runs those that the work rests on.

/// Makes the call rest on those that made the objects which it names. A deletion or a label follows its object.
void follow_names(Tracker& tracker, const GlCall& call, bool is_executed);
/// Null for a name that is not in use.
const Lifetime* lifetime_of(Tracker& tracker, ObjectClass object_class, std::uint64_t name);

/// A selector is state of the context that says what other calls act on, such as a binding. Draws need all of them.
void set_selector(Tracker& tracker, const Key& selector, const std::optional<Key>& part = {});
void need_selector(Tracker& tracker, const Key& selector);
void need_selectors(Tracker& tracker);
void need_buffer_binding(Tracker& tracker, std::uint32_t target);
inline Key selector_of(std::uint32_t target) { return {kTargetKey, target}; }

/// Sets a part of an object's state, whose cell is made below `whole` at the first such call.
void configure(Tracker& tracker, std::optional<Cell>& state, const Key& part, Cell whole = Cell::everything);
void need_configured(Flow& flow, const std::optional<Cell>& state);

/// The two ends of a bracket, such as a push and its pop, run together or not at all.
void open_bracket(Tracker& tracker, std::uint32_t kind, std::uint64_t which = 0);
void close_bracket(Tracker& tracker, std::uint32_t kind, std::uint64_t which = 0);
/// The call needs the innermost bracket of this kind that is open.
void stand_in_bracket(Tracker& tracker, std::uint32_t kind, std::uint64_t which = 0);

/// The call waits for the driver to finish what came before `fence`, or else before the call itself.
void wait_for_driver(Tracker& tracker, std::optional<Position> fence = {});
/// The same for a flush or a barrier, which only a call of the same `kind` can stand in for.
void order_work(Tracker& tracker, std::uint32_t kind);

}  // namespace retrace::plan
