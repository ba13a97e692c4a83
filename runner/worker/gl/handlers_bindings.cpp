// Texture units and the binding points of buffers, of which this driver may have fewer, with stricter alignments.
#include <algorithm>
#include <functional>
#include <utility>

#include "base/text.hpp"
#include "gl/active_uniforms.hpp"
#include "gl/enum_names.hpp"
#include "gl/handlers.hpp"
#include "gl/texture_targets.hpp"

namespace retrace {
namespace {

struct PointKind {
  BindingPoints ShareGroup::*points;
  GLenum limit;
  const char* limit_name;
};
constexpr PointKind kUnits{&ShareGroup::texture_units, GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS,
                           "GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS"};
constexpr PointKind kUniformPoints{&ShareGroup::uniform_points, GL_MAX_UNIFORM_BUFFER_BINDINGS,
                                   "GL_MAX_UNIFORM_BUFFER_BINDINGS"};
constexpr PointKind kStoragePoints{&ShareGroup::storage_points, GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS,
                                   "GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS"};

GLint limit_for(Invocation& call, const PointKind& kind, std::int64_t traced) {
  const bool may_move = traced >= BindingPoints::kLeast && traced < BindingPoints::kMost;
  return may_move && call.context.features.since(20, 20) ? call.context.limit(kind.limit) : 0;
}

bool must_move(Invocation& call, const PointKind& kind, std::int64_t traced) {
  return ((*call.context.group).*kind.points).must_move(traced, limit_for(call, kind, traced));
}

std::int64_t real_point(Invocation& call, const PointKind& kind, std::int64_t traced, bool holds_object) {
  const GLint limit = limit_for(call, kind, traced);
  const std::optional<std::int64_t> real = ((*call.context.group).*kind.points).real(traced, limit, holds_object);
  if (holds_object && real != traced) {
    const std::string lack =
        fmt::format("this driver's {} is {}, and the trace goes past that", kind.limit_name, limit);
    real ? call.warn(lack + ", so a free one stands in") : call.warn_of_failure(lack + " with none left free");
  }
  return real.value_or(traced);
}

/// Runs a call that binds `count` points from `first` on, as a call for each.
void run_one_by_one(Invocation& call, const std::function<void(std::int64_t index)>& bind) {
  call.prepare();
  const std::vector<Slot> whole(call.slots, call.slots + call.function.parameters.size());
  for (std::int64_t i = 0; i < std::min(call["count"].integer(), BindingPoints::kMost); ++i) {
    for (std::size_t index = 0; index < whole.size(); ++index) {
      const bool is_array = call.call[index].has_items();
      call.slots[index].bits = whole[index].bits + (is_array ? i * size_of(call.function.parameters[index].type) : 0);
    }
    call.slot("count").bits = 1;
    bind(i);
  }
}

std::int64_t item(const Value& array, std::int64_t index) {
  return index < std::ssize(array.items()) ? array.items()[index].integer() : 0;
}

/// Notes the points of a call that binds several, and tells whether any needs another.
bool moves_any(Invocation& call, const PointKind& kind, const Value& names) {
  const std::int64_t first = call["first"].integer();
  bool moves = false;
  for (std::int64_t i = 0; i < std::min(call["count"].integer(), BindingPoints::kMost); ++i)
    moves |= real_point(call, kind, first + i, item(names, i) != 0) != first + i;
  return moves;
}

void choose_unit(Invocation& call) {
  Context& context = call.context;
  context.active_unit = call.call[0].integer() - GL_TEXTURE0;
  context.real_active_unit = real_point(call, kUnits, context.active_unit, false);
  call.slots[0].bits = GL_TEXTURE0 + context.real_active_unit;
  call.invoke();
}

void bind_texture_to_active_unit(Invocation& call) {
  Context& context = call.context;
  const std::int64_t real = real_point(call, kUnits, context.active_unit, call.call[1].integer() != 0);
  if (std::exchange(context.real_active_unit, real) != real) glActiveTexture(GL_TEXTURE0 + real);
  call.run();
}

void bind_to_unit(Invocation& call) {
  const std::int64_t first = call.function.index_of("texunit") >= 0 ? GL_TEXTURE0 : 0;
  const bool holds_object = call.call[call.function.parameters.size() - 1].integer() != 0;
  call.prepare();
  call.slots[0].bits = first + real_point(call, kUnits, call.call[0].integer() - first, holds_object);
  call.invoke();
}

void bind_to_units(Invocation& call) {
  const Value& names = call.call[2];
  if (!moves_any(call, kUnits, names)) return void(call.run());
  run_one_by_one(call, [&](std::int64_t i) {
    call.slot("first").bits = real_point(call, kUnits, call["first"].integer() + i, item(names, i) != 0);
    call.invoke();
  });
}

std::set<GLint> sampler_locations(GLuint program) {
  std::set<GLint> locations;
  if (program == 0) return locations;
  for (const auto& [name, type, size] : active_uniforms(program)) {
    if (type != GL_SAMPLER_EXTERNAL_OES && !contains(enum_name(type), "SAMPLER")) continue;
    const GLint first = glGetUniformLocation(program, name.c_str());
    for (GLint element = 0; first >= 0 && element < size; ++element) locations.insert(first + element);
  }
  return locations;
}

void set_integers(Invocation& call) {
  call.prepare();
  const std::size_t last = call.function.parameters.size() - 1;
  const Value& value = call.call[last];
  const std::span<const Value> values = value.has_items() ? value.items() : std::span(&value, 1);
  const auto moves = [&](const Value& each) { return must_move(call, kUnits, each.integer()); };
  if (call.context.in_begin_end || std::ranges::none_of(values, moves)) return void(call.invoke());

  const GLuint program = call.function.index_of("program") >= 0 ? call.real_name(0) : call.context.uniform_program();
  auto& samplers = call.context.group->programs[program].samplers;
  if (!samplers) samplers = sampler_locations(program);
  if (samplers->contains(static_cast<GLint>(call.slot("location").bits))) {
    auto* units = call.scratch.zeroed<GLint>(values.size());
    std::ranges::transform(values, units,
                           [&](const Value& unit) { return real_point(call, kUnits, unit.integer(), true); });
    value.has_items() ? call.set_pointer(last, units) : void(call.slots[last].bits = units[0]);
  }
  call.invoke();
}

/// Null for the targets whose points and alignments are the same everywhere.
const PointKind* points_of(std::int64_t target) {
  return target == GL_UNIFORM_BUFFER ? &kUniformPoints : target == GL_SHADER_STORAGE_BUFFER ? &kStoragePoints : nullptr;
}

/// Whether the range needs an aligned copy, which it then says.
bool is_misaligned(Invocation& call, const BufferRange& range) {
  const Features& features = call.context.features;
  const std::int64_t target = call["target"].integer();
  const auto [kind, alignment] = target == GL_UNIFORM_BUFFER ? std::pair("UNIFORM", features.uniform_alignment)
                                 : target == GL_SHADER_STORAGE_BUFFER
                                     ? std::pair("SHADER_STORAGE", features.storage_alignment)
                                     : std::pair("TEXTURE", features.texture_alignment);
  const bool is_legal = range.buffer != 0 && range.offset > 0 && range.size > 0 && range.size <= INT32_MAX;
  if (!is_legal || alignment <= 0 || range.offset % alignment == 0 || call.context.in_begin_end) return false;
  call.warn(fmt::format(
      "the offset is not a multiple of this driver's GL_{}_BUFFER_OFFSET_ALIGNMENT, {}, so an aligned copy is bound",
      kind, alignment));
  return true;
}

GLuint copy_for_point(Invocation& call, std::int64_t point, const BufferRange& range) {
  const IndexedTarget& target = kIndexedTargets[call["target"].integer() == GL_UNIFORM_BUFFER ? 0 : 1];
  return call.context.group->aligned_copies.for_point(call.context, target, static_cast<GLint>(point), range);
}

BufferRange range_in(Invocation& call) {
  return {static_cast<GLuint>(call.slot("buffer").bits), call["offset"].integer(), call["size"].integer()};
}

void bind_buffer_point(Invocation& call) {
  const std::int64_t target = call["target"].integer();
  const PointKind* kind = points_of(target);
  if (kind == nullptr) return void(call.run());
  call.prepare();
  const BufferRange range = range_in(call);
  const std::int64_t point = real_point(call, *kind, call["index"].integer(), range.buffer != 0);
  call.slot("index").bits = point;
  if (!is_misaligned(call, range)) return void(call.invoke());
  call.slot("buffer").bits = copy_for_point(call, point, range);
  call.slot("offset").bits = 0;
  call.invoke();
  glBindBuffer(target, range.buffer);  // The call binds the target itself too.
}

void bind_buffer_points(Invocation& call) {
  const PointKind* kind = points_of(call["target"].integer());
  if (kind == nullptr) return void(call.run());
  const auto range_at = [&](std::int64_t i) {
    return BufferRange{static_cast<GLuint>(call.context.real_name(ObjectClass::buffer, item(call["buffers"], i))),
                       item(call["offsets"], i), item(call["sizes"], i)};
  };
  bool is_plain = !moves_any(call, *kind, call["buffers"]);
  for (std::int64_t i = 0; is_plain && i < std::ssize(call["offsets"].items()); ++i)
    is_plain = !is_misaligned(call, range_at(i));
  if (is_plain) return void(call.run());
  run_one_by_one(call, [&](std::int64_t i) {
    const BufferRange range = range_at(i);
    const std::int64_t point = real_point(call, *kind, call["first"].integer() + i, range.buffer != 0);
    call.slot("first").bits = point;
    if (!is_misaligned(call, range)) return void(call.invoke());
    const GLuint copy = copy_for_point(call, point, range);
    const GLintptr start = 0;
    call.set_pointer(call.function.index_of("buffers"), &copy);
    call.set_pointer(call.function.index_of("offsets"), &start);
    call.invoke();
  });
}

void set_texture_buffer(Invocation& call) {
  call.prepare();
  ShareGroup& group = *call.context.group;
  const BufferRange range = range_in(call);
  group.unrecorded_maps.note_texture_of(range.buffer);
  const bool needs_copy = is_misaligned(call, range);
  if (needs_copy || !group.aligned_copies.empty()) {
    const GLuint texture =
        call.function.index_of("texture") >= 0 ? call.real_name(0) : texture_bound_to(GL_TEXTURE_BUFFER);
    group.aligned_copies.forget_texture(texture);
    if (needs_copy) {
      call.slot("buffer").bits = group.aligned_copies.for_texture(call.context, texture, range);
      call.slot("offset").bits = 0;
    }
  }
  call.invoke();
}

void bind_block(Invocation& call, GLenum interface, const PointKind& kind) {
  call.prepare();
  ProgramMaps& maps = call.context.group->programs[call.real_name(0)];
  call.slots[1].bits = maps.interfaces[interface].index(static_cast<GLint>(call.call[1].integer()));
  call.slots[2].bits = real_point(call, kind, call.call[2].integer(), true);
  call.invoke();
}

}  // namespace

void add_binding_handlers(Handlers& handlers) {
  handlers.add({"glActiveTexture"}, choose_unit);
  handlers.add({"glBindTexture"}, bind_texture_to_active_unit);
  handlers.add({"glBindSampler", "glBindTextureUnit", "glBindMultiTextureEXT"}, bind_to_unit);
  handlers.add({"glBindTextures", "glBindSamplers"}, bind_to_units);
  handlers.add({"glUniform1i", "glUniform1iv", "glProgramUniform1i", "glProgramUniform1iv"}, set_integers);
  handlers.add({"glBindBufferBase", "glBindBufferRange"}, bind_buffer_point);
  handlers.add({"glBindBuffersBase", "glBindBuffersRange"}, bind_buffer_points);
  handlers.add({"glTexBuffer", "glTextureBuffer", "glTextureBufferEXT", "glTexBufferRange", "glTextureBufferRange",
                "glTextureBufferRangeEXT"},
               set_texture_buffer);
  handlers.add({"glUniformBlockBinding"}, [](Invocation& call) { bind_block(call, GL_UNIFORM_BLOCK, kUniformPoints); });
  handlers.add({"glShaderStorageBlockBinding"},
               [](Invocation& call) { bind_block(call, GL_SHADER_STORAGE_BLOCK, kStoragePoints); });
}

}  // namespace retrace
