// Display lists. Their names are also computed, as a base plus an offset, and one list holds the names of others.
#include <algorithm>

#include "gl/handlers.hpp"
#include "gl/list_offsets.hpp"

namespace retrace {
namespace {

NameMap& lists_of(Invocation& call) { return call.context.names(ObjectClass::display_list); }

GLuint real_list(Invocation& call, GLuint traced) { return static_cast<GLuint>(lists_of(call).real(traced)); }

void generate_lists(Invocation& call) {
  call.prepare();
  const std::uint64_t first = call.call_driver();
  lists_of(call).offer_range(call.call.result.integer(), first, call["range"].integer());
}

void delete_lists(Invocation& call) {
  call.prepare();
  const auto first = static_cast<std::uint64_t>(call["list"].integer());
  const std::int64_t count = call["range"].integer();
  if (count <= 0) return void(call.invoke());
  call.context.group->missing_glyphs.forget(first, count);
  const auto& names = lists_of(call).all();
  const auto end = names.lower_bound(first + count);
  for (auto name = names.lower_bound(first); name != end;) {
    const std::uint64_t start = name->second;
    std::uint64_t run = 0;
    for (; name != end && name->second == start + run; ++name) ++run;
    call.slot("list").bits = start;
    call.slot("range").bits = run;
    call.invoke();
  }
}

void begin_list(Invocation& call) {
  const std::int64_t mode = call["mode"].integer();
  const bool is_valid = call["list"].integer() != 0 && (mode == GL_COMPILE || mode == GL_COMPILE_AND_EXECUTE);
  call.run();
  if (!is_valid || call.context.is_busy() || !call.context.features.is_compatibility()) return;
  call.context.list_mode = mode;
  call.context.group->missing_glyphs.begin_list(call.call);
}

void end_list(Invocation& call) {
  call.run();
  call.context.list_mode = 0;
  call.context.listed_program.reset();
  call.context.listed_base.reset();
}

/// Any real base would do for a glCallLists that is still to come. This one also suits those that are compiled.
GLuint real_base_for(Invocation& call, GLuint traced) {
  for (const auto& [offset, real_offset] : call.context.group->listed_offsets) {
    if (lists_of(call).knows(traced + offset)) return real_list(call, traced + offset) - real_offset;
  }
  return real_list(call, traced);
}

void set_list_base(Invocation& call) {
  Context& context = call.context;
  const auto traced = static_cast<GLuint>(call["base"].integer());
  const GLuint real = real_base_for(call, traced);
  context.group->traced_list_bases[real] = traced;
  if (context.list_mode != 0) context.listed_base = real;
  if (context.list_mode != GL_COMPILE) context.list_base = real;
  call.slots[0].bits = real;
  call.invoke();
}

void check_glyphs(Invocation& call, GLuint traced) {
  const GLenum mode = call.context.list_mode;
  const auto message = call.context.group->missing_glyphs.call_list(traced, mode != 0);
  if (message && mode != GL_COMPILE) call.failures.add(*message, call.call);
}

void call_list(Invocation& call) {
  check_glyphs(call, static_cast<GLuint>(call.call[0].integer()));
  replay_draw(call);
}

void call_lists(Invocation& call) {
  constexpr std::size_t kMostListedOffsets = 256;
  call.prepare();
  const auto type = static_cast<GLenum>(call["type"].integer());
  const std::uint64_t count = std::max(static_cast<GLsizei>(call["n"].integer()), 0);
  const bool is_valid = type >= GL_BYTE && type <= GL_4_BYTES && call.context.features.is_compatibility();
  if (!is_valid || !call["lists"].has_bytes()) return void(call.invoke());
  const auto* bytes = static_cast<const char*>(call.bytes(call["lists"], count * bytes_of_type(type), "lists"));

  Context& context = call.context;
  ShareGroup& group = *context.group;
  // A list that was called, or glPopAttrib, may have moved the base.
  if (!context.in_begin_end) context.list_base = get_integer(GL_LIST_BASE);
  const GLuint real_base = context.listed_base.value_or(context.list_base);
  const GLuint traced_base = group.traced_list_bases[real_base];
  const bool gets_base_later = context.list_mode != 0 && !context.listed_base;
  auto* real_offsets = call.scratch.zeroed<GLuint>(count);
  bool moved = false;
  for (std::uint64_t i = 0; i < count; ++i) {
    const GLuint offset = list_offset_at(bytes + i * bytes_of_type(type), type);
    check_glyphs(call, traced_base + offset);
    real_offsets[i] = real_list(call, traced_base + offset) - real_base;
    moved |= real_offsets[i] != offset;
    if (gets_base_later && group.listed_offsets.size() < kMostListedOffsets) {
      group.listed_offsets[offset] = real_offsets[i];
    }
  }
  if (moved) call.slot("type").bits = GL_UNSIGNED_INT;
  call.set_pointer(2, moved ? static_cast<const void*>(real_offsets) : bytes);
  call.invoke();
}

}  // namespace

void add_list_handlers(Handlers& handlers) {
  handlers.add({"glGenLists"}, generate_lists);
  handlers.add({"glDeleteLists"}, delete_lists);
  handlers.add({"glNewList"}, begin_list);
  handlers.add({"glEndList"}, end_list);
  handlers.add({"glListBase"}, set_list_base);
  handlers.add({"glCallList"}, call_list);
  handlers.add({"glCallLists"}, call_lists);
}

}  // namespace retrace
