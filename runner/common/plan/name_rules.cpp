// The making and the deleting of objects. Which of these calls run is decided by follow_names().
#include "plan/access.hpp"

namespace retrace::plan {
namespace {

/// Calls `visit` with the class and the value of each name in the call's last argument.
template <class Visit>
void for_each_name(const GlCall& call, Visit visit) {
  const std::size_t last = call.meaning.function->parameters.size() - 1;
  for (const Value& name : call.call[last].items())
    if (name.integer() != 0) visit(call.meaning.function->parameters[last].object_class, name.integer());
}

/// Takes a name out of its table, and returns the object that it had.
template <class Object>
Ref<Object> release(Names<Object>& names, std::uint64_t name) {
  auto node = names.extract(name);
  return node ? std::move(node.mapped()) : nullptr;
}

void detach(Context& context, const Ref<Texture>& texture) {
  for (const auto& framebuffer : {context.draw_framebuffer, context.read_framebuffer})
    for (Surface& surface : framebuffer->points)
      if (surface.texture == texture) surface = {};
}

void delete_texture(Tracker& tracker, const Ref<Texture>& texture) {
  Context& context = tracker.context();
  detach(context, texture);
  for (auto& [place, binding] : context.attributes.textures)
    if (binding.texture == texture) binding.texture = tracker.default_texture(place.second);
  std::erase_if(context.images, [&](const auto& image) { return image.second.texture == texture; });
  if (!context.attribute_stack.empty()) throw Untrackable{"glPopAttrib may bind the deleted texture again"};
}

/// Vertex arrays and indexed bindings keep it here, which only makes them seem to read more than they do.
void delete_buffer(Tracker& tracker, const Ref<Buffer>& buffer) {
  Context& context = tracker.context();
  end_mapping(tracker, *buffer);
  buffer->known_bytes.clear();
  std::erase_if(context.buffers, [&](const auto& binding) { return binding.second == buffer; });
  if (context.vertex_array->elements == buffer) context.vertex_array->elements = nullptr;
  if (!context.client_stack.empty()) throw Untrackable{"glPopClientAttrib may bind the deleted buffer again"};
}

void delete_object(Tracker& tracker, ObjectClass object_class, std::uint64_t name) {
  Context& context = tracker.context();
  if (object_class == ObjectClass::texture) {
    if (const auto texture = release(tracker.shared().textures, name)) delete_texture(tracker, texture);
  } else if (object_class == ObjectClass::buffer) {
    if (const auto buffer = release(tracker.shared().buffers, name)) delete_buffer(tracker, buffer);
  } else if (object_class == ObjectClass::renderbuffer) {
    const auto renderbuffer = release(tracker.shared().renderbuffers, name);
    if (renderbuffer) detach(context, renderbuffer);
    if (context.renderbuffer == renderbuffer) context.renderbuffer = nullptr;
  } else if (object_class == ObjectClass::framebuffer) {
    const auto framebuffer = release(context.framebuffers, name);
    if (context.draw_framebuffer == framebuffer) context.draw_framebuffer = context.window_to_draw;
    if (context.read_framebuffer == framebuffer) context.read_framebuffer = context.window_to_read;
  } else if (object_class == ObjectClass::vertex_array) {
    if (release(context.vertex_arrays, name) == context.vertex_array) context.vertex_array = tracker.vertex_array(0);
    if (!context.client_stack.empty()) throw Untrackable{"glPopClientAttrib may bind the deleted vertex array again"};
  } else if (object_class == ObjectClass::transform_feedback) {
    if (release(context.feedbacks, name) == context.feedback) context.feedback = tracker.feedback(0);
  } else if (object_class == ObjectClass::pipeline) {
    if (release(context.pipelines, name) == context.pipeline) context.pipeline = nullptr;
  } else if (object_class == ObjectClass::query) {
    release(context.queries, name);
  }
}

void delete_objects(Tracker& tracker, const GlCall& call) {
  tracker.runs_if_cautious();
  tracker.flow.rely();
  // An object is taken off the bound framebuffers and the bound vertex array only.
  if (call.name().starts_with("DeleteTextures") || call.name() == "DeleteRenderbuffers")
    for (const GLenum target : {GL_DRAW_FRAMEBUFFER, GL_READ_FRAMEBUFFER}) need_selector(tracker, selector_of(target));
  if (call.name() == "DeleteBuffers") need_selector(tracker, {kVertexArrayKey});
  for_each_name(call,
                [&](ObjectClass object_class, std::uint64_t name) { delete_object(tracker, object_class, name); });
}

void make_objects(Tracker& tracker, const GlCall& call) {
  tracker.runs_if_cautious();
  tracker.flow.rely();
  for_each_name(call, [&](ObjectClass object_class, std::uint64_t name) {
    Context& context = tracker.context();
    const ShareGroup& shared = tracker.shared();
    const bool is_taken = (object_class == ObjectClass::texture && shared.textures.contains(name)) ||
                          (object_class == ObjectClass::buffer && shared.buffers.contains(name)) ||
                          (object_class == ObjectClass::renderbuffer && shared.renderbuffers.contains(name)) ||
                          (object_class == ObjectClass::vertex_array && context.vertex_arrays.contains(name)) ||
                          (object_class == ObjectClass::framebuffer && context.framebuffers.contains(name));
    if (is_taken) throw Untrackable{"it hands out a name that is in use"};
    if (object_class == ObjectClass::texture) tracker.texture(name)->target = call.get("target");
    if (object_class == ObjectClass::framebuffer) context.framebuffers[name] = std::make_shared<Framebuffer>();
  });
}

constexpr Rule kNameRules[] = {
    {"GenBuffers GenTextures GenRenderbuffers GenFramebuffers GenVertexArrays CreateBuffers CreateTextures "
     "CreateRenderbuffers CreateFramebuffers CreateVertexArrays",
     make_objects},
    {"DeleteBuffers DeleteTextures DeleteTexturesEXT DeleteRenderbuffers DeleteFramebuffers DeleteVertexArrays "
     "DeleteTransformFeedbacks DeleteProgramPipelines DeleteQueries",
     delete_objects},
    {"GenQueries CreateQueries GenSamplers CreateSamplers DeleteSamplers GenTransformFeedbacks "
     "CreateTransformFeedbacks "
     "GenProgramPipelines CreateProgramPipelines",
     run_if_cautious},
    {"GenProgramsARB DeleteProgramsARB GenFences* DeleteFences* GenLists", always_run},
};

}  // namespace

std::span<const Rule> name_rules() { return kNameRules; }

}  // namespace retrace::plan
