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
  return buffer;
}

void bind_buffer(Tracker& tracker, const GlCall& call) {
  Context& context = tracker.context();
  tracker.must_succeed();
  (call[0] == GL_ELEMENT_ARRAY_BUFFER ? context.vertex_array->elements : context.buffers[call[0]]) =
      tracker.buffer(call[1]);
}

Ref<Buffer>& indexed_binding(Context& context, std::uint32_t target, std::uint64_t index) {
  if (target == GL_TRANSFORM_FEEDBACK_BUFFER) return context.feedback->buffers[index];
  return context.indexed_buffers[{target, index}];
}

void bind_indexed_buffer(Tracker& tracker, const GlCall& call) {
  Context& context = tracker.context();
  tracker.must_succeed();
  context.buffers[call[0]] = indexed_binding(context, call[0], call[1]) = tracker.buffer(call[2]);
}

void bind_indexed_buffers(Tracker& tracker, const GlCall& call) {
  tracker.must_succeed();
  const auto names = call.value("buffers").items();
  for (std::size_t i = 0; i < count_of_bindings(call); ++i)
    indexed_binding(tracker.context(), call[0], call[1] + i) =
        i < names.size() ? tracker.buffer(names[i].integer()) : nullptr;
}

/// Without data the old bytes are undefined, but drivers often keep them and applications get away with that.
void define_buffer(Tracker& tracker, const GlCall& call) {
  const Ref<Buffer> buffer = buffer_of(tracker, call);
  const std::string_view data = call.call[2].bytes();
  end_mapping(tracker, *buffer);
  tracker.flow.rely();
  if (call.has("flags")) tracker.flow.must_run();
  tracker.flow.replaces(buffer->storage).end_step();
  if (data.empty())
    tracker.flow.changes(buffer->bytes);
  else
    tracker.flow.replaces(buffer->bytes);
  buffer->known_bytes = data.size() <= kMostKnownBytes ? data.substr(0, call[1]) : "";
}

void write_range(Tracker& tracker, const GlCall& call) {
  const Ref<Buffer> buffer = buffer_of(tracker, call);
  if (!call.call[3].has_bytes()) return change_bytes(tracker.flow, buffer.get());
  buffer->known_bytes.clear();
  tracker.flow.rely();
  tracker.flow.needs(buffer->storage)
      .replaces_part(buffer->bytes,
                     {kRangeKey, static_cast<std::uint64_t>(call[1]), static_cast<std::uint64_t>(call[2])});
}

void change_buffer(Tracker& tracker, const GlCall& call) { change_bytes(tracker.flow, buffer_of(tracker, call).get()); }

void copy_buffer(Tracker& tracker, const GlCall& call) {
  read_buffer(tracker.flow, buffer_of(tracker, call, 0).get());
  change_bytes(tracker.flow, buffer_of(tracker, call, 1).get());
}

void map_buffer(Tracker& tracker, const GlCall& call) {
  const Ref<Buffer> buffer = buffer_of(tracker, call);
  tracker.flow.must_run();
  tracker.flow.needs(buffer->storage);
  buffer->known_bytes.clear();
  tracker.waits_matter |=
      call.has("length") && (call.get("access") & (GL_MAP_PERSISTENT_BIT | GL_MAP_UNSYNCHRONIZED_BIT)) != 0;
  if (const std::uint64_t address = call.call.result.integer()) {
    end_mapping(tracker, *buffer);
    buffer->mapped_at = address;
    tracker.mapped[address] = buffer;
  }
}

void unmap_buffer(Tracker& tracker, const GlCall& call) {
  tracker.flow.must_run();
  end_mapping(tracker, *buffer_of(tracker, call));
}

void read_pixels(Tracker& tracker, const GlCall& call) {
  const std::int64_t format = call.get("format");
  if (tracker.waits_matter) tracker.flow.must_run();
  read_framebuffer(tracker, format != GL_DEPTH_COMPONENT && format != GL_STENCIL_INDEX && format != GL_DEPTH_STENCIL);
  change_bytes(tracker.flow, tracker.bound_buffer(GL_PIXEL_PACK_BUFFER));
}

void pack_state(Tracker& tracker, const GlCall&) {
  tracker.flow.reads(tracker.context().state);
  change_bytes(tracker.flow, tracker.bound_buffer(GL_PIXEL_PACK_BUFFER));
}

void begin_query(Tracker& tracker, const GlCall& call) {
  const Ref<Query> query = tracker.query(call.get("id"));
  tracker.must_succeed();
  tracker.flow.replaces(query->result);
  tracker.context().active_queries[{call[0], call.get("index")}] = query;
}

void end_query(Tracker& tracker, const GlCall& call) {
  tracker.must_succeed();
  tracker.context().active_queries.erase({call[0], call.get("index")});
}

/// It runs even without a buffer, since conditional rendering that does not wait depends on the wait here.
void read_query(Tracker& tracker, const GlCall& call) {
  tracker.flow.must_run();
  tracker.flow.reads(tracker.query(call[0])->result);
  change_bytes(tracker.flow,
               call.has("buffer") ? tracker.buffer(call[1]).get() : tracker.bound_buffer(GL_QUERY_BUFFER));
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
  tracker.must_succeed();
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
    {"FlushMappedBufferRange FlushMappedNamedBufferRange BufferParameteriAPPLE", always_run},
    {"ReadPixels ReadnPixels", read_pixels},
    {"GetPixelMap* GetnPixelMap* GetPolygonStipple GetnPolygonStipple*", pack_state},
    {"BeginQuery BeginQueryIndexed", begin_query, ListMode::unsure},
    {"EndQuery EndQueryIndexed", end_query, ListMode::unsure},
    {"QueryCounter", always_run, ListMode::unsure},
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
