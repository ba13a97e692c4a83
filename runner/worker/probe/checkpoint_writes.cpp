// What each call is about to change. Names of functions and of their parameters tell, so extensions are covered too.
#include <algorithm>

#include "base/text.hpp"
#include "gl/attachments.hpp"
#include "gl/buffer_targets.hpp"
#include "gl/texture_targets.hpp"
#include "probe/checkpoint.hpp"

namespace retrace {
namespace {

bool holds_any(std::string_view name, std::initializer_list<std::string_view> parts) {
  return std::any_of(parts.begin(), parts.end(), [&](std::string_view part) { return contains(name, part); });
}

/// The real object that the call names, by the last parameter of that class: a copy has its source first.
std::optional<GLuint> named_object(const Call& call, const Function& function, Context& context,
                                   ObjectClass object_class) {
  for (std::size_t index = function.parameters.size(); index-- > 0;) {
    if (function.parameters[index].role == Role::name && class_of(function, index, call) == object_class) {
      return context.real_name(object_class, call[index].integer());
    }
  }
  return std::nullopt;
}

}  // namespace

void Checkpoint::save(StateKind kind, std::uint64_t name, const std::function<PutBack()>& saver) {
  const Current& current = replayer_.windows().current();
  const bool belongs_to_group =
      kind == StateKind::program || (kind >= StateKind::sampler && kind <= StateKind::renderbuffer);
  const void* owner = belongs_to_group ? static_cast<const void*>(current.context->group.get()) : current.context.get();
  if (known_.emplace(owner, kind, name).second) saved_.push_back({current, saver()});
}

void Checkpoint::save_object(StateKind kind, GLuint real) {
  const Current& current = replayer_.windows().current();
  Context& context = *current.context;
  const Features& features = context.features;
  const auto unless_new = [&](ObjectClass object_class, const std::function<PutBack()>& saver) {
    const bool zero_is_one = kind == StateKind::vertex_array || kind == StateKind::framebuffer;
    if ((real != 0 || zero_is_one) && !is_new(object_class, real)) save(kind, real, saver);
  };
  switch (kind) {
    case StateKind::vertex_array:
      return unless_new(ObjectClass::vertex_array, [&] { return save_vertex_array(features, real); });
    case StateKind::framebuffer:
      return unless_new(ObjectClass::framebuffer, [&] { return save_framebuffer(current, real); });
    case StateKind::program:
      return unless_new(ObjectClass::program, [&] { return save_program(features, real); });
    case StateKind::pipeline:
      return unless_new(ObjectClass::pipeline, [&] { return save_pipeline(real); });
    case StateKind::sampler:
      return unless_new(ObjectClass::sampler, [&] { return save_sampler(real); });
    case StateKind::texture_parameters:
      return unless_new(ObjectClass::texture, [&] { return save_texture_parameters(real); });
    case StateKind::texture_images:
      return unless_new(ObjectClass::texture, [&] { return save_texture_images(context, real); });
    case StateKind::buffer:
      return unless_new(ObjectClass::buffer, [&] { return save_buffer(context, replayer_.mappings(), real); });
    default:
      return unless_new(ObjectClass::renderbuffer, [&] { return save_renderbuffer(context, real); });
  }
}

void Checkpoint::prepare(const Call& call) {
  if (complete_) return;
  replayer_.windows().enter_thread(call.thread);
  Context* context = replayer_.context();
  const Function* function = replayer_.function_of(call);
  const bool is_memcpy = call.name() == "memcpy";
  if (context == nullptr || context->is_busy() || (function == nullptr && !is_memcpy)) return;
  const OptionalWork optional = work();
  const OwnCalls own(*context);
  save(StateKind::context, 0, [&] { return save_context(*context); });
  if (is_memcpy) {
    const auto* mapping = replayer_.mappings().holding(call[0].integer());
    if (mapping != nullptr && mapping->group == context->group.get()) save_object(StateKind::buffer, mapping->buffer);
  } else if (function->render != Render::none || call.name() == "glBegin" || call.name() == "glNewList") {
    prepare_render(call, *function);
  } else if (function->treatment != Treatment::skip) {
    prepare_other(call, *function);
  }
}

void Checkpoint::prepare_render(const Call& call, const Function& function) {
  const Current& current = replayer_.windows().current();
  Context& context = *current.context;
  const auto save_attachments = [&](GLuint framebuffer) {
    if (framebuffer == 0) {
      return save(StateKind::window, reinterpret_cast<std::uintptr_t>(current.draw.get()),
                  [&] { return save_window(current); });
    }
    for (const RenderTarget& target : targets_of(current, framebuffer)) {
      save_object(target.image.is_texture ? StateKind::texture_images : StateKind::renderbuffer, target.image.object);
    }
  };
  // The views draw into the bound framebuffer, whichever the call names.
  save_attachments(bound_draw_framebuffer(context.features));
  if (const auto named = named_object(call, function, context, ObjectClass::framebuffer)) save_attachments(*named);
  if (contains(call.name(), "CallList") && context.features.since(20, 0))
    save_object(StateKind::program, context.uniform_program());

  for (const IndexedTarget& target : std::span(kIndexedTargets).subspan(1)) {
    for (GLint index = get_integer(target.count); index-- > 0;)
      save_object(StateKind::buffer, range_bound_to(target, index).buffer);
  }
  for (GLint unit = get_integer(GL_MAX_IMAGE_UNITS); unit-- > 0;) {
    GLint texture = 0;
    glGetIntegeri_v(GL_IMAGE_BINDING_NAME, unit, &texture);
    save_object(StateKind::texture_images, texture);
    if (Restorer restorer; texture != 0 && bind_texture(texture, restorer) == GL_TEXTURE_BUFFER) {
      GLint buffer = 0;
      glGetTexLevelParameteriv(GL_TEXTURE_BUFFER, 0, GL_TEXTURE_BUFFER_DATA_STORE_BINDING, &buffer);
      save_object(StateKind::buffer, buffer);
    }
  }
}

void Checkpoint::prepare_other(const Call& call, const Function& function) {
  Context& context = *replayer_.context();
  const std::string_view name = function.canonical().name;
  const auto named = [&](ObjectClass object_class) { return named_object(call, function, context, object_class); };
  const auto target =
      static_cast<GLenum>(call[function.index_of(name == "glCopyBufferSubData" ? "writeTarget" : "target")].integer());
  const auto texture = [&] { return named(ObjectClass::texture).value_or(texture_bound_to(target)); };

  if (name == "glEnable" || name == "glDisable" || name == "glEnablei" || name == "glDisablei") {
    const auto capability = static_cast<GLenum>(call[0].integer());
    const auto index = static_cast<GLint>(name.ends_with('i') ? call[1].integer() : -1);
    const std::uint64_t place = index >= 0 ? index : get_integer(GL_ACTIVE_TEXTURE);
    save(StateKind::capability, place << 32 | capability, [&] { return save_capability(capability, index); });
  } else if (name.starts_with("glGet") || name.starts_with("glRead")) {
    if (name == "glReadBuffer") save_object(StateKind::framebuffer, get_integer(GL_READ_FRAMEBUFFER_BINDING));
    const GLenum written = contains(name, "Query") ? GL_QUERY_BUFFER : GL_PIXEL_PACK_BUFFER;
    save_object(StateKind::buffer, named(ObjectClass::buffer).value_or(buffer_bound_to(written)));
  } else if (holds_any(name, {"Uniform", "BlockBinding", "LinkProgram"})) {
    save_object(StateKind::program, named(ObjectClass::program).value_or(context.uniform_program()));
  } else if (holds_any(name, {"UseProgramStages", "ActiveShaderProgram"})) {
    save_object(StateKind::pipeline, named(ObjectClass::pipeline).value_or(0));
  } else if (contains(name, "SamplerParameter")) {
    save_object(StateKind::sampler, named(ObjectClass::sampler).value_or(0));
  } else if (holds_any(name, {"TexParameter", "TextureParameter"})) {
    save_object(StateKind::texture_parameters, texture());
  } else if (name == "glCopyImageSubData") {
    const bool is_texture = class_of(function, 6, call) == ObjectClass::texture;
    save_object(is_texture ? StateKind::texture_images : StateKind::renderbuffer,
                context.real_name(class_of(function, 6, call), call[6].integer()));
  } else if (holds_any(name, {"TexImage", "TexSubImage", "TextureImage", "TextureSubImage", "Mipmap"})) {
    save_object(StateKind::texture_images, texture());
  } else if (contains(name, "RenderbufferStorage")) {
    save_object(StateKind::renderbuffer,
                named(ObjectClass::renderbuffer).value_or(get_integer(GL_RENDERBUFFER_BINDING)));
  } else if (name.starts_with("glInvalidate") && contains(name, "Framebuffer")) {
    prepare_render(call, function);
  } else if (holds_any(name, {"FramebufferTexture", "FramebufferRenderbuffer", "DrawBuffer", "ReadBuffer"})) {
    const GLenum binding = target == GL_READ_FRAMEBUFFER ? GL_READ_FRAMEBUFFER_BINDING : GL_DRAW_FRAMEBUFFER_BINDING;
    save_object(StateKind::framebuffer, named(ObjectClass::framebuffer).value_or(get_integer(binding)));
  } else if (holds_any(name, {"BufferData", "BufferSubData", "MapBuffer", "MapNamedBuffer"})) {
    save_object(StateKind::buffer, named(ObjectClass::buffer).value_or(buffer_bound_to(target)));
  } else if (holds_any(name,
                       {"Pointer", "Interleaved", "ClientState", "VertexAttribArray", "Divisor", "Format",
                        "AttribBinding", "VertexBuffer", "glVertexArray", "VertexArrayAttrib", "PopClientAttrib"}) ||
             (name == "glBindBuffer" && target == GL_ELEMENT_ARRAY_BUFFER)) {
    save_object(StateKind::vertex_array,
                named(ObjectClass::vertex_array).value_or(get_integer(GL_VERTEX_ARRAY_BINDING)));
  }
}

}  // namespace retrace
