#include "gl/unrecorded_maps.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "gl/buffer_targets.hpp"
#include "gl/invocation.hpp"
#include "gl/vertex_inputs.hpp"

namespace retrace {
namespace {

/// The parameter in which the call names the buffer; empty if there is none.
std::string_view parameter_naming(Invocation& call, GLuint buffer) {
  for (std::size_t index = 0; index < call.function.parameters.size(); ++index) {
    const Parameter& parameter = call.function.parameters[index];
    if (parameter.object_class != ObjectClass::buffer || parameter.role == Role::new_names) continue;
    const Value& value = call.call[index];
    for (const Value& name : value.has_items() ? value.items() : std::span(&value, 1)) {
      if (call.context.real_name(ObjectClass::buffer, name.integer()) == buffer) return parameter.name;
    }
  }
  return {};
}

bool is_bound_to(const Invocation& call, std::string_view parameter, GLuint buffer) {
  return call.function.index_of(parameter) >= 0 && buffer_bound_to(call[parameter].integer()) == buffer;
}

/// Whether GL itself writes to the buffer in this call, or can from now on.
bool fills(const Invocation& call, std::string_view named_as, GLuint buffer) {
  const std::string_view name = call.function.name;
  if (contains(name, "BufferSubData") || (name.starts_with("glClear") && contains(name, "BufferData"))) {
    return named_as == "buffer" || named_as == "writeBuffer" || is_bound_to(call, "target", buffer) ||
           is_bound_to(call, "writeTarget", buffer);
  }
  const std::int64_t target = call["target"].integer();
  return !named_as.empty() && (target == GL_SHADER_STORAGE_BUFFER || target == GL_TRANSFORM_FEEDBACK_BUFFER ||
                               target == GL_ATOMIC_COUNTER_BUFFER || target == GL_PIXEL_PACK_BUFFER ||
                               target == GL_QUERY_BUFFER || contains(name, "TransformFeedback"));
}

bool copies_from(const Invocation& call, std::string_view named_as, GLuint buffer) {
  const bool unpacks = std::ranges::any_of(call.function.parameters, [](const Parameter& parameter) {
    return parameter.role == Role::pixels || std::string_view(parameter.name) == "imageSize";
  });
  return named_as == "readBuffer" || is_bound_to(call, "readTarget", buffer) ||
         (unpacks && call.context.features.pixel_buffers && buffer_bound_to(GL_PIXEL_UNPACK_BUFFER) == buffer);
}

/// Only a call with "Indirect" in its name reads those bindings.
bool takes_arguments_from(const Invocation& call, GLuint buffer) {
  if (!contains(call.function.name, "Indirect")) return false;
  const bool is_dispatch = call.function.render == Render::dispatch;
  return buffer_bound_to(is_dispatch ? GL_DISPATCH_INDIRECT_BUFFER : GL_DRAW_INDIRECT_BUFFER) == buffer;
}

bool holds_vertices(const Context& context, GLuint buffer) {
  const auto is_from_it = [&](const VertexInput& input) { return input.enabled && input.buffer == buffer; };
  return std::ranges::any_of(vertex_inputs(context.features), is_from_it) ||
         buffer_bound_to(GL_ELEMENT_ARRAY_BUFFER) == buffer;
}

bool is_bound_for_shaders(const Context& context, GLuint buffer, bool is_dispatch) {
  const OwnCalls own(context);
  if (!is_dispatch && holds_vertices(context, buffer)) return true;
  for (const IndexedTarget& target : std::span(kIndexedTargets).first(2)) {
    for (GLint index = get_integer(target.count); index-- > 0;) {
      if (range_bound_to(target, index).buffer == buffer) return true;
    }
  }
  return false;
}

}  // namespace

void UnrecordedMaps::note_storage(GLuint buffer, bool has_data) {
  of_textures_.erase(buffer);
  has_data ? void(with_data_.insert(buffer)) : void(with_data_.erase(buffer));
}

void UnrecordedMaps::note_write(GLuint buffer) {
  with_data_.insert(buffer);
  forget(buffer);
}

void UnrecordedMaps::note_map(const Invocation& call, GLuint buffer) {
  constexpr std::int64_t kWrittenInUse = GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT;
  const std::int64_t access = call["access"].integer();
  const bool is_watched = (access & (GL_MAP_COHERENT_BIT | GL_MAP_FLUSH_EXPLICIT_BIT)) != 0;
  if ((access & kWrittenInUse) == kWrittenInUse && !(is_watched && with_data_.contains(buffer)))
    maps_[buffer] = {call.call.number, is_watched};
}

void UnrecordedMaps::check(Invocation& call) {
  Context& context = call.context;
  if (context.is_busy()) return;
  for (auto entry = maps_.begin(); entry != maps_.end();) {
    auto& [buffer, map] = *entry;
    const std::string_view named_as = parameter_naming(call, buffer);
    if (map.is_watched && fills(call, named_as, buffer)) {
      entry = maps_.erase(entry);
      continue;
    }
    // A pointer call takes the buffer that is bound, without naming it.
    const bool points_at_it = contains(call.function.name, "Pointer") && buffer_bound_to(GL_ARRAY_BUFFER) == buffer;
    if (!named_as.empty() || points_at_it) map.is_drawn_from.clear();
    bool is_read = copies_from(call, named_as, buffer);
    if (runs_shaders(call.function)) {
      const bool is_dispatch = call.function.render == Render::dispatch;
      const auto [known, is_new] =
          map.is_drawn_from.try_emplace({context.number, context.client_arrays.vertex_array, is_dispatch});
      if (is_new) known->second = of_textures_.contains(buffer) || is_bound_for_shaders(context, buffer, is_dispatch);
      is_read |= known->second || takes_arguments_from(call, buffer);
    }
    if (is_read) {
      call.warn_of_failure(
          fmt::format("it reads buffer {}, and the trace lacks what the application wrote there: call {} mapped it "
                      "persistently, and it was never flushed",
                      context.names(ObjectClass::buffer).traced(buffer), map.call));
    }
    ++entry;
  }
}

}  // namespace retrace
