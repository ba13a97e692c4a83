// Buffers, and what writes into them besides shaders: read-backs, queries and transform feedback.
#include "plan/access.hpp"

namespace retrace::plan {
namespace {

/// By its name where the function has that parameter, and otherwise by its target.
Ref<Buffer> buffer_of(Tracker& tracker, const GlCall& call, std::size_t index = 0) {
  Context& context = tracker.context();
  Ref<Buffer> buffer = call.meaning.function->parameters[index].role == Role::name ? tracker.buffer(call[index])
                       : call[index] == GL_ELEMENT_ARRAY_BUFFER                    ? context.vertex_array->elements
                                                                                   : context.buffers[call[index]];
  if (!buffer) throw Untrackable{"it names no buffer"};
  if (call.meaning.function->parameters[index].role != Role::name) need_buffer_binding(tracker, call[index]);
  return buffer;
}

void bind_buffer(Tracker& tracker, const GlCall& call) {
  Context& context = tracker.context();
  if (call[0] == GL_ELEMENT_ARRAY_BUFFER) {
    need_selector(tracker, {kVertexArrayKey});
    return bind_elements(tracker, *context.vertex_array, call[1]);
  }
  set_selector(tracker, selector_of(call[0]));
  context.buffers[call[0]] = tracker.buffer(call[1]);
}

Ref<Buffer> bind_at(Tracker& tracker, const GlCall& call, std::uint64_t index, std::uint64_t name) {
  Context& context = tracker.context();
  const std::uint32_t target = call[0];
  const bool is_feedback = target == GL_TRANSFORM_FEEDBACK_BUFFER;
  const std::uint64_t owner = is_feedback ? static_cast<std::uint64_t>(context.feedback->count) : 0;
  Ref<Buffer> buffer = tracker.buffer(name);
  set_selector(tracker, {kIndexedTargetKey, owner << 32 | target, index});
  if (buffer && !tracker.is_cautious() && call.name().ends_with("Range")) tracker.flow.needs(buffer->storage);
  (is_feedback ? context.feedback->buffers[index] : context.indexed_buffers[{target, index}]) = buffer;
  return buffer;
}

void bind_indexed_buffer(Tracker& tracker, const GlCall& call) {
  set_selector(tracker, selector_of(call[0]));
  tracker.context().buffers[call[0]] = bind_at(tracker, call, call[1], call[2]);
}

void bind_indexed_buffers(Tracker& tracker, const GlCall& call) {
  const auto names = call.value("buffers").items();
  for (std::size_t i = 0; i < count_of_bindings(call); ++i)
    bind_at(tracker, call, call[1] + i, i < names.size() ? names[i].integer() : 0);
}

/// Without data the old bytes are undefined, but drivers often keep them and applications get away with that.
void define_buffer(Tracker& tracker, const GlCall& call) {
  const Ref<Buffer> buffer = buffer_of(tracker, call);
  const std::string_view data = call.call[2].bytes();
  end_mapping(tracker, *buffer);
  tracker.flow.rely();
  if (call.has("flags")) tracker.runs_if_cautious();
  buffer->size = call[1];
  buffer->takes_uploads = !call.has("flags") || (call.get("flags") & GL_DYNAMIC_STORAGE_BIT) != 0;
  tracker.flow.replaces(buffer->storage).end_step();
  if (data.empty() && !tracker.goes_by_the_book())
    tracker.flow.changes(buffer->bytes);
  else
    buffer->ranges.hide(tracker.flow, buffer->bytes);
  if (!data.empty()) upload_bytes(tracker, *buffer, 0, call[1], 2, true);
  buffer->known_bytes = data.size() <= kMostKnownBytes ? data.substr(0, call[1]) : "";
}

void write_range(Tracker& tracker, const GlCall& call) {
  const Ref<Buffer> buffer = buffer_of(tracker, call);
  if (!call.call[3].has_bytes()) return change_bytes(tracker.flow, buffer.get());
  upload_bytes(tracker, *buffer, call[1], call[2], 3);
}

void change_buffer(Tracker& tracker, const GlCall& call) {
  const Ref<Buffer> buffer = buffer_of(tracker, call);
  if (call.name() == "InvalidateBufferData" && tracker.goes_by_the_book())
    return buffer->ranges.hide(tracker.flow, buffer->bytes);
  tracker.flow.costs(kRenderCost);
  change_bytes(tracker.flow, buffer.get());
}

void copy_buffer(Tracker& tracker, const GlCall& call) {
  read_buffer(tracker.flow, buffer_of(tracker, call, 0).get());
  const Ref<Buffer> target = buffer_of(tracker, call, 1);
  target->known_bytes.clear();
  target->is_drawn = true;
  target->ranges.replace(tracker.flow.needs(target->storage), target->bytes, call[3], call[4]);
  tracker.flow.rely();
  tracker.flow.costs(kRenderCost);
}

void map_buffer(Tracker& tracker, const GlCall& call) {
  const Ref<Buffer> buffer = buffer_of(tracker, call);
  tracker.runs_if_cautious();
  tracker.flow.needs(buffer->storage);
  if (tracker.goes_by_the_book() && call.has("length") && (call.get("access") & GL_MAP_INVALIDATE_BUFFER_BIT) != 0)
    buffer->ranges.hide(tracker.flow, buffer->bytes);
  buffer->known_bytes.clear();
  tracker.waits_matter |=
      call.has("length") && (call.get("access") & (GL_MAP_PERSISTENT_BIT | GL_MAP_UNSYNCHRONIZED_BIT)) != 0;
  if (const std::uint64_t address = call.call.result.integer()) {
    end_mapping(tracker, *buffer);
    buffer->mapped_at = address;
    buffer->mapped_offset = call.get("offset");
    buffer->mapped_by = tracker.flow.position();
    tracker.mapped[address] = buffer;
  }
}

void flush_mapping(Tracker& tracker, const GlCall& call) {
  if (tracker.is_cautious()) return tracker.flow.must_run();
  const Ref<Buffer> buffer = buffer_of(tracker, call);
  if (buffer->mapped_at) tracker.flow.needs_call(buffer->mapped_by).follows(buffer->mapped_by);
}

void unmap_buffer(Tracker& tracker, const GlCall& call) {
  const Ref<Buffer> buffer = buffer_of(tracker, call);
  tracker.runs_if_cautious();
  if (buffer->mapped_at) tracker.flow.needs_call(buffer->mapped_by);
  end_mapping(tracker, *buffer);
}

void read_pixels(Tracker& tracker, const GlCall& call) {
  const std::int64_t format = call.get("format");
  Buffer* const buffer = tracker.bound_buffer(GL_PIXEL_PACK_BUFFER);
  if (tracker.waits_matter && (buffer == nullptr || tracker.is_cautious())) wait_for_driver(tracker);
  if (buffer != nullptr) tracker.flow.costs(kRenderCost);
  read_framebuffer(tracker, format != GL_DEPTH_COMPONENT && format != GL_STENCIL_INDEX && format != GL_DEPTH_STENCIL);
  draw_to_buffer(tracker, buffer);
}

void pack_state(Tracker& tracker, const GlCall&) {
  tracker.flow.reads(tracker.context().state);
  change_bytes(tracker.flow, tracker.bound_buffer(GL_PIXEL_PACK_BUFFER));
}

void begin_query(Tracker& tracker, const GlCall& call) {
  const Ref<Query> query = tracker.query(call.get("id"));
  tracker.runs_if_cautious();
  tracker.flow.replaces(query->result).rely();
  open_bracket(tracker, kQueryKey, call[0] << 8 | call.get("index"));
  tracker.context().active_queries[{call[0], call.get("index")}] = query;
}

void end_query(Tracker& tracker, const GlCall& call) {
  tracker.runs_if_cautious();
  tracker.flow.rely();
  close_bracket(tracker, kQueryKey, call[0] << 8 | call.get("index"));
  tracker.context().active_queries.erase({call[0], call.get("index")});
}

void count_time(Tracker& tracker, const GlCall& call) {
  tracker.runs_if_cautious();
  tracker.flow.replaces(tracker.query(call[0])->result);
}

/// It counts even without a buffer, since conditional rendering that does not wait depends on the wait here.
void read_query(Tracker& tracker, const GlCall& call) {
  const Cell result = tracker.query(call[0])->result;
  Buffer* const buffer = call.has("buffer") ? tracker.buffer(call[1]).get() : tracker.bound_buffer(GL_QUERY_BUFFER);
  tracker.runs_if_cautious();
  if (!tracker.is_cautious() && buffer == nullptr) tracker.flow.changes(result).end_step();
  if (tracker.waits_matter && buffer == nullptr) order_work(tracker, kQueryKey);
  tracker.flow.reads(result);
  draw_to_buffer(tracker, buffer);
}

void set_condition(Tracker& tracker, const GlCall& call) {
  tracker.must_succeed();
  tracker.context().condition = call.has("id") ? tracker.query(call[0]) : nullptr;
}

void bind_feedback(Tracker& tracker, const GlCall& call) {
  tracker.must_succeed();
  tracker.context().feedback = tracker.feedback(call[1]);
  tracker.context().buffers.erase(GL_TRANSFORM_FEEDBACK_BUFFER);
}

void attach_feedback_buffer(Tracker& tracker, const GlCall& call) {
  tracker.must_succeed();
  tracker.feedback(call[0])->buffers[call[1]] = tracker.buffer(call[2]);
}

/// A feedback that is paused counts as active.
void steer_feedback(Tracker& tracker, const GlCall& call) {
  Context& context = tracker.context();
  Feedback& feedback = *context.feedback;
  const auto which = static_cast<std::uint64_t>(feedback.count);
  tracker.runs_if_cautious();
  tracker.flow.rely();
  need_selectors(tracker);
  // A pause or a resumption runs with the beginning, as the end does.
  if (call.name() == "BeginTransformFeedback") {
    open_bracket(tracker, kFeedbackKey, which);
  } else if (call.name() == "EndTransformFeedback") {
    close_bracket(tracker, kFeedbackKey, which);
  } else if (const auto open = context.brackets.find({kFeedbackKey, which}); open != context.brackets.end()) {
    tracker.flow.needs_call(open->second.back()).follows(open->second.back());
  }
  tracker.flow.needs(context.current_program);
  if (context.program) tracker.flow.needs(context.program->build);
  for (const auto& [index, buffer] : feedback.buffers)
    if (buffer) tracker.flow.needs(buffer->storage);
  // A draw from the feedback counts what was written between the last end and the begin before it.
  if (call.name() == "EndTransformFeedback") tracker.flow.reads(feedback.progress).replaces(feedback.count);
  if (call.name() == "BeginTransformFeedback") tracker.flow.replaces(feedback.progress);
  feedback.is_active = call.name() != "EndTransformFeedback";
}

constexpr Rule kBufferRules[] = {
    {"BindBuffer", bind_buffer},
    {"BindBufferBase BindBufferRange BindBufferOffsetEXT", bind_indexed_buffer},
    {"BindBuffersBase BindBuffersRange", bind_indexed_buffers},
    {"BufferData NamedBufferData NamedBufferDataEXT BufferStorage NamedBufferStorage", define_buffer},
    {"BufferSubData NamedBufferSubData", write_range},
    {"ClearBuffer*Data ClearNamedBuffer*Data InvalidateBuffer*Data", change_buffer},
    {"CopyBufferSubData CopyNamedBufferSubData NamedCopyBufferSubDataEXT", copy_buffer},
    {"MapBuffer MapBufferRange MapNamedBuffer MapNamedBufferRange", map_buffer},
    {"UnmapBuffer UnmapNamedBuffer", unmap_buffer},
    {"FlushMappedBufferRange FlushMappedNamedBufferRange", flush_mapping},
    {"ReadPixels ReadnPixels", read_pixels},
    {"GetPixelMap* GetnPixelMap* GetPolygonStipple GetnPolygonStipple*", pack_state},
    {"BeginQuery BeginQueryIndexed", begin_query, ListMode::unsure},
    {"EndQuery EndQueryIndexed", end_query, ListMode::unsure},
    {"QueryCounter", count_time, ListMode::unsure},
    {"GetQueryObject* GetQueryBufferObject*", read_query},
    {"BeginConditionalRender EndConditionalRender", set_condition, ListMode::unsure},
    {"BindTransformFeedback", bind_feedback, ListMode::unsure},
    {"TransformFeedbackBufferBase TransformFeedbackBufferRange", attach_feedback_buffer},
    {"BeginTransformFeedback EndTransformFeedback PauseTransformFeedback ResumeTransformFeedback", steer_feedback,
     ListMode::unsure},
};

}  // namespace

std::span<const Rule> buffer_rules() { return kBufferRules; }

}  // namespace retrace::plan
