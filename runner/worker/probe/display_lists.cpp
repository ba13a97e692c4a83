#include "probe/display_lists.hpp"

#include <algorithm>

#include "gl/list_offsets.hpp"
#include "model/renders.hpp"
#include "plan/rule.hpp"

namespace retrace {
namespace {

/// Other calls between glNewList and glEndList run at once, and not with the list.
bool is_compiled(const std::string& name) {
  const plan::FunctionRule known = plan::rule_of(name);
  if (known.rule != nullptr) return known.rule->list_mode != plan::ListMode::immediate;
  const Function* function = find_function(name);
  return function != nullptr && function->treatment != Treatment::skip;
}

bool is_vertex(std::string_view name) {
  return (name.starts_with("glVertex") && !name.starts_with("glVertexAttrib")) || name.starts_with("glArrayElement") ||
         name.starts_with("glEval");
}

}  // namespace

class DisplayLists::Expansion {
 public:
  Expansion(const Lists& lists, GLuint base) : lists_(lists), base_(base) {}

  void follow_lists_of(const Call& call, int depth) {
    if (call.name() == "glCallList") return follow(call[0].integer(), depth);
    const auto type = static_cast<GLenum>(call[1].integer());
    const std::string_view names = call[2].bytes();
    const std::size_t size = bytes_of_type(type);
    const GLuint base = base_;
    for (std::int64_t i = 0; size > 0 && i < call[0].integer() && (i + 1) * size <= names.size(); ++i)
      follow(base + list_offset_at(names.data() + i * size, type), depth);
  }

  void add(const Call& call, int depth) {
    constexpr std::size_t kMostCalls = 2'000'000;
    if (calls.size() == kMostCalls) fail("the display list runs more than {} calls", kMostCalls);
    const bool calls_lists = call.name().starts_with("glCallList");
    const RenderPart part = calls_lists ? RenderPart() : renders_.follow(call);
    calls.push_back({&call, depth, part.starts ? std::optional(draws_++) : std::nullopt,
                     calls_lists || part.starts || part.ends || is_vertex(call.name())});
    if (call.name() == "glListBase") base_ = call[0].integer();
    if (calls_lists) follow_lists_of(call, depth + 1);
  }

  std::vector<ListedCall> calls;

 private:
  void follow(std::uint64_t name, int depth) {
    constexpr int kDeepest = 64;  // As in GL.
    const auto list = lists_.find(name);
    if (list == lists_.end() || depth == kDeepest) return;
    for (const Call& call : list->second.calls()) add(call, depth);
  }

  const Lists& lists_;
  GLuint base_;
  RenderTracker renders_;
  std::size_t draws_ = 0;
};

void DisplayLists::observe(const Call& call, GlReplayer& replayer) {
  const std::string& name = call.name();
  if (compilations_.empty() && name != "glNewList" && name != "glDeleteLists") return;
  replayer.windows().enter_thread(call.thread);
  const Context* context = replayer.context();
  if (context == nullptr) return;
  const auto open = compilations_.find(context->number);
  if (name == "glNewList") {
    compilations_.try_emplace(context->number, Compilation{static_cast<std::uint64_t>(call[0].integer())});
  } else if (name == "glDeleteLists") {
    Lists& lists = groups_[context->group];
    const auto first = static_cast<GLuint>(call[0].integer());
    lists.erase(lists.lower_bound(first),
                lists.lower_bound(first + std::clamp<std::int64_t>(call[1].integer(), 0, INT32_MAX)));
  } else if (open != compilations_.end() && name == "glEndList") {
    groups_[context->group][open->second.name] = std::move(open->second.calls);
    compilations_.erase(open);
  } else if (open != compilations_.end() && compiled_.get(call, is_compiled)) {
    open->second.calls.add(call);
  }
}

std::optional<std::vector<ListedCall>> DisplayLists::expand(std::span<const Call> render, const Context& context) {
  const bool is_compiled_here = render.front().name() == "glNewList";
  if (!is_compiled_here && !render.front().name().starts_with("glCallList")) return std::nullopt;
  Expansion expansion(groups_[context.group], context.group->traced_list_bases[get_integer(GL_LIST_BASE)]);
  if (!is_compiled_here) expansion.follow_lists_of(render.front(), 0);
  for (const Call& call : render.subspan(1)) {
    if (call.thread == render.front().thread && compiled_.get(call, is_compiled)) expansion.add(call, 0);
  }
  return std::move(expansion.calls);
}

}  // namespace retrace
