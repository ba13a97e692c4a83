#include "plan/tracker.hpp"

#include <algorithm>

#include "plan/access.hpp"
#include "plan/immediate_mode.hpp"
#include "plan/scaffolding.hpp"

namespace retrace::plan {
namespace {

constexpr std::size_t kMostListedCalls = 300'000;
constexpr std::size_t kMostExecutedCalls = 100'000'000;
constexpr std::size_t kBytesOfListedCall = 128;

/// Notes a vertex call in its row, and tells whether the row has had one like it.
bool repeats(std::vector<Key>& row, const GlCall& call) {
  constexpr std::size_t kLongestRow = 64;
  Key key = call.key();
  key.kind = call.meaning.function->canonical_index;  // glColor3f is no repeat of glColor4f.
  if (std::ranges::find(row, key) != row.end()) return true;
  if (row.size() < kLongestRow) row.push_back(key);
  return false;
}

template <class Object, class Make>
Ref<Object> find_or_make(Names<Object>& names, std::uint64_t name, Make make) {
  Ref<Object>& object = names[name];
  if (!object) object = std::make_shared<Object>(make());
  return object;
}

}  // namespace

const Tracker::Known& Tracker::known(const Call& call) {
  const std::size_t index = call.signature->index;
  if (index >= known_.size()) known_.resize(index + 1);
  Known& entry = known_[index];
  if (entry.origin != Origin::unseen) [[likely]]
    return entry;
  entry.meaning = rule_of(call.name());
  entry.origin = entry.meaning.rule != nullptr            ? Origin::gl
                 : is_window_system_function(call.name()) ? Origin::window_system
                 : call.name() == "memcpy"                ? Origin::memory
                                                          : Origin::other;
  return entry;
}

void Tracker::follow(const Call& call, bool ends_frame) {
  is_counted_ = false;
  try {
    dispatch(call);
  } catch (const Untrackable&) {
    flow.count_call();
    abandon();
    throw;
  }
  if (is_counted_) return;
  if (ends_frame && context_ != nullptr && !primitive) immediate_mode::end_frame(*this);
  if (ends_frame) ++frame;
  if (ends_frame && !is_cautious()) flow.waits(kSwapKey, flow.position(), true);
  flow.count_call();
  if (primitive)
    flow.end_step();
  else
    flow.end_unit();
}

void Tracker::abandon() {
  flow.discard_step();
  flow.must_run();
  flow.end_unit();
}

void Tracker::dispatch(const Call& call) {
  if (call.thread != thread_) [[unlikely]] {
    if (primitive) throw Untrackable{"another thread is between glBegin and glEnd"};
    thread_ = call.thread;
    context_ = current_[thread_].get();
  }
  if (call.number % 256 == 0 && is_full()) throw Untrackable{"the trace is too long to follow further"};
  follow_window_history(call);
  const Known& function = known(call);
  if (function.origin == Origin::other) throw Untrackable{"the analysis has no rule for this function"};
  if (function.origin != Origin::gl) {
    if (primitive) throw Untrackable{"it stands between glBegin and glEnd"};
    return function.origin == Origin::memory ? write_mapped_memory(call) : follow_window_system(call);
  }
  if (context_ == nullptr) return flow.must_run();
  const bool is_listed = context_->compilation && function.meaning.rule->list_mode != ListMode::immediate;
  if (is_listed) follow_names(*this, {call, function.meaning}, false);
  if (!is_listed || compile({call, function.meaning})) execute(call);
  if (!primitive && !is_counted_) immediate_mode::end_call(*this);
}

void Tracker::execute(const Call& call) {
  const GlCall gl{call, known(call).meaning};
  const Rule& rule = *gl.meaning.rule;
  if (primitive) {
    if (rule.list_mode == ListMode::vertex && repeats(primitive->row, gl)) return;
    if (rule.list_mode != ListMode::vertex && rule.list_mode != ListMode::nested && rule.follow != has_no_effect)
      throw Untrackable{fmt::format("{} stands between glBegin and glEnd", call.name())};
  }
  if (list_depth > 0 && (++executed_ > kMostExecutedCalls || is_full()))
    throw Untrackable{"the display lists are too long to follow further"};
  follow_names(*this, gl, true);
  rule.follow(*this, gl);
}

bool Tracker::compile(const GlCall& call) {
  Compilation& compilation = *context_->compilation;
  const ListMode list_mode = call.meaning.rule->list_mode;
  if (list_mode == ListMode::unsure) throw Untrackable{"the analysis does not follow this function in a display list"};
  if (list_mode != ListMode::vertex) compilation.row.clear();
  const bool is_repeat = list_mode == ListMode::vertex && repeats(compilation.row, call);
  if (is_repeat && !compilation.executes && compilation.row_end == flow.mark().position) {
    flow.extend_last_unit();
    ++compilation.row_end;
    is_counted_ = true;
    return false;
  }
  if (!is_repeat) {
    std::size_t weight = 1;
    for (const Value& argument : call.call.arguments) weight += argument.bytes().size() / kBytesOfListedCall;
    compilation.list->weight += weight;
    if ((list_weight += weight) > kMostListedCalls) throw Untrackable{"the display lists are too large to follow"};
    compilation.list->calls.add(call.call);
  }
  if (list_mode != ListMode::vertex || call.name() == "ArrayElement") need_what_lists_capture(*this);
  flow.changes(compilation.list->definition).end_step();
  compilation.row_end = flow.mark().position + 1;
  if (compilation.executes) flow.must_run();
  return compilation.executes;
}

void Tracker::write_mapped_memory(const Call& call) {
  const auto address = static_cast<std::uint64_t>(call[0].integer());
  const auto after = mapped.upper_bound(address);
  if (after == mapped.begin()) throw Untrackable{"it writes to memory that is not mapped"};
  const auto& [start, buffer] = *std::prev(after);
  flow.needs_call(buffer->mapped_by);
  upload_bytes(*this, *buffer, buffer->mapped_offset + (address - start), call[2].integer(), 1);
}

Flow::Root Tracker::picture(bool of_window) {
  for (const Cell cell : shown_) flow.reads(cell);
  if (context_ == nullptr)
    flow.reads(Cell::everything);
  else
    read_picture(*this, of_window);
  return flow.take_root();
}

Flow& Tracker::sets(Cell cell) { return flow.replaces(in_scope(cell)); }

Cell Tracker::in_scope(Cell cell) {
  // Two calls under the same pushes are undone by the same pops, so the later one still hides the earlier.
  const auto& stack = context_->attribute_stack;
  return stack.empty() ? cell : flow.part(cell, {kScopeKey, static_cast<std::uint32_t>(stack.back().scope)});
}

Ref<Texture> Tracker::new_texture(Label label) {
  const Cell all = flow.add_cell(Cell::everything, label);
  return std::make_shared<Texture>(Texture{all, flow.add_cell(all), flow.add_cell(all)});
}

Ref<Texture> Tracker::texture(std::uint64_t name) {
  return name == 0 ? nullptr : find_or_make(shared().textures, name, [&] { return *new_texture({"texture", name}); });
}

Ref<Texture> Tracker::renderbuffer(std::uint64_t name) {
  if (name == 0) return nullptr;
  return find_or_make(shared().renderbuffers, name, [&] { return *new_texture({"renderbuffer", name}); });
}

Ref<Texture> Tracker::default_texture(std::uint32_t target) {
  Ref<Texture> texture = find_or_make(shared().default_textures, target, [&] { return *new_texture({"texture", 0}); });
  texture->target = target;
  return texture;
}

Ref<Framebuffer> Tracker::framebuffer(std::uint64_t name) {
  if (!context_->framebuffers.contains(name) && shared().contexts > 1)
    throw Untrackable{"the framebuffer may be one of another context"};
  return find_or_make(context_->framebuffers, name, [] { return Framebuffer{}; });
}

Ref<Buffer> Tracker::buffer(std::uint64_t name) {
  if (name == 0) return nullptr;
  return find_or_make(shared().buffers, name, [&] {
    return Buffer{flow.add_cell(), flow.add_cell(Cell::everything, {"buffer", name})};
  });
}

Ref<VertexArray> Tracker::vertex_array(std::uint64_t name) {
  return find_or_make(context_->vertex_arrays, name, [&] { return VertexArray{flow.add_cell()}; });
}

Ref<Feedback> Tracker::feedback(std::uint64_t name) {
  return find_or_make(context_->feedbacks, name, [&] {
    const Cell all = flow.add_cell(Cell::everything, {"transform feedback", name});
    return Feedback{flow.add_cell(all), flow.add_cell(all)};
  });
}

Ref<Query> Tracker::query(std::uint64_t name) {
  return find_or_make(context_->queries, name, [&] { return Query{flow.add_cell(Cell::everything, {"query", name})}; });
}

Buffer* Tracker::bound_buffer(std::uint32_t target) {
  need_buffer_binding(*this, target);
  if (target == GL_PIXEL_PACK_BUFFER || target == GL_PIXEL_UNPACK_BUFFER) {
    need_selector(*this, {kPixelStoreKey});
    need_selector(*this, {kHintKey});
  }
  if (target == GL_ELEMENT_ARRAY_BUFFER) return context_->vertex_array->elements.get();
  const auto found = context_->buffers.find(target);
  return found != context_->buffers.end() ? found->second.get() : nullptr;
}

}  // namespace retrace::plan
