// Display lists. A list's calls are followed anew each time it is called, as steps of the call's unit.
#include <cstring>
#include <utility>

#include "plan/access.hpp"

namespace retrace::plan {
namespace {

constexpr int kDeepestList = 32;

void begin_list(Tracker& tracker, const GlCall& call) {
  Context& context = tracker.context();
  if (context.compilation || call[0] == 0 || (call[1] != GL_COMPILE && call[1] != GL_COMPILE_AND_EXECUTE))
    throw Untrackable{"it begins no list"};
  const auto list = std::make_shared<DisplayList>();
  list->definition = tracker.flow.add_cell();
  context.compilation = {static_cast<std::uint64_t>(call[0]), list, call[1] == GL_COMPILE_AND_EXECUTE};
  tracker.flow.changes(list->definition).rely();
  if (context.compilation->executes) tracker.flow.must_run();
}

void end_list(Tracker& tracker, const GlCall&) {
  Context& context = tracker.context();
  if (!context.compilation) throw Untrackable{"it ends no list"};
  const Compilation compilation = *std::exchange(context.compilation, std::nullopt);
  tracker.flow.changes(compilation.list->definition).rely();
  if (compilation.executes) tracker.flow.must_run();
  if (const auto old = std::exchange(tracker.shared().lists[compilation.name], compilation.list))
    tracker.list_weight -= old->weight;
}

void delete_lists(Tracker& tracker, const GlCall& call) {
  auto& lists = tracker.shared().lists;
  tracker.must_succeed();
  const auto first = static_cast<std::uint64_t>(call[0]);
  const std::uint64_t count = std::max<std::int64_t>(call.get_int("range"), 0);
  for (auto list = lists.lower_bound(first); list != lists.end() && list->first - first < count;
       list = lists.erase(list))
    tracker.list_weight -= list->second->weight;
}

void follow_list(Tracker& tracker, std::uint32_t name) {
  Context& context = tracker.context();
  const auto found = tracker.shared().lists.find(name);
  if (found == tracker.shared().lists.end()) return;
  if (tracker.list_depth == kDeepestList) throw Untrackable{"the display lists are nested too deeply"};
  const auto matrix_depths = context.matrix_depths;
  ++tracker.list_depth;
  tracker.flow.needs(found->second->definition).end_step();
  if (found->second->is_glyph) draw_immediate(tracker);
  for (const Call& call : found->second->calls.calls()) {
    tracker.execute(call);
    tracker.flow.end_step();
  }
  --tracker.list_depth;
  if (context.matrix_depths != matrix_depths) tracker.flow.must_run();
}

void call_list(Tracker& tracker, const GlCall& call) { follow_list(tracker, call[0]); }

/// Element `index` of the names of glCallLists, as an offset from the list base.
std::int64_t list_offset(const Value& names, std::int64_t type, std::size_t index) {
  if (index < names.items().size()) return names.items()[index].integer();
  const auto element = [&]<class Number>(Number number) -> std::int64_t {
    if ((index + 1) * sizeof number > names.bytes().size()) throw Untrackable{"it lacks some of its names"};
    std::memcpy(&number, names.bytes().data() + index * sizeof number, sizeof number);
    return number;
  };
  switch (type) {
    case GL_BYTE:
      return element(std::int8_t{});
    case GL_UNSIGNED_BYTE:
      return element(std::uint8_t{});
    case GL_SHORT:
      return element(std::int16_t{});
    case GL_UNSIGNED_SHORT:
      return element(std::uint16_t{});
    case GL_INT:
    case GL_UNSIGNED_INT:
      return element(std::uint32_t{});
    default:
      throw Untrackable{"the analysis does not follow names of this type"};
  }
}

void call_lists(Tracker& tracker, const GlCall& call) {
  const std::int64_t base = tracker.context().attributes.list_base;
  for (std::int64_t i = 0; i < call[0]; ++i) follow_list(tracker, base + list_offset(call.call[2], call[1], i));
}

void set_list_base(Tracker& tracker, const GlCall& call) {
  if (tracker.list_depth > 0) throw Untrackable{"a display list moves the list base"};
  tracker.must_succeed();
  tracker.context().attributes.list_base = static_cast<std::uint32_t>(call[0]);
}

constexpr Rule kListRules[] = {
    {"NewList", begin_list},
    {"EndList", end_list},
    {"DeleteLists", delete_lists},
    {"CallList", call_list, ListMode::nested},
    {"CallLists", call_lists, ListMode::nested},
    {"ListBase", set_list_base, ListMode::compiled},
};

}  // namespace

std::span<const Rule> list_rules() { return kListRules; }

}  // namespace retrace::plan
