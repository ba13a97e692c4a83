// Where vertices come from: vertex arrays, current values, and the calls between glBegin and glEnd.
#include <utility>

#include "plan/access.hpp"
#include "plan/immediate_mode.hpp"

namespace retrace::plan {
namespace {

void begin_primitive(Tracker& tracker, const GlCall&) {
  immediate_mode::enter(tracker);
  tracker.primitive = Tracker::Primitive{};
  // A driver may refuse it, and then runs the calls that follow as if they stood alone.
  tracker.flow.rely();
}

/// The draw stands at the first vertex: values that were set before it hide those of earlier calls.
void give_vertex(Tracker& tracker, const GlCall&) {
  if (!tracker.primitive) return tracker.flow.must_run();
  if (!std::exchange(tracker.primitive->has_vertex, true)) draw_immediate(tracker);
}

void end_primitive(Tracker& tracker, const GlCall& call) {
  give_vertex(tracker, call);
  tracker.primitive.reset();
}

void set_current_value(Tracker& tracker, const GlCall& call) {
  immediate_mode::set_value(tracker, tracker.flow.part(tracker.context().current_values, call.key()));
}

void set_generic_value(Tracker& tracker, const GlCall& call) {
  if (call[0] != 0 || !tracker.primitive) return set_current_value(tracker, call);
  give_vertex(tracker, call);
}

/// What it sets depends on which of the material's colours follow the current colour.
void set_material(Tracker& tracker, const GlCall& call) {
  Context& context = tracker.context();
  Key key = call.key();
  if ((context.attributes.switches & kColourMaterial) != 0) key.second |= context.attributes.colour_material_mode << 32;
  immediate_mode::set_value(tracker, tracker.flow.part(context.materials, key));
}

void set_colour_material(Tracker& tracker, const GlCall& call) {
  settle_colour_material(tracker);
  tracker.must_succeed();
  tracker.context().attributes.colour_material_mode = colour_material_mode_of(call[0], call[1]);
  settle_colour_material(tracker);
}

/// It leaves values behind for whichever arrays are on.
void give_array_element(Tracker& tracker, const GlCall& call) {
  tracker.flow.must_run();
  need_what_lists_capture(tracker);
  give_vertex(tracker, call);
}

VertexArray& vertex_array_of(Tracker& tracker, const GlCall& call) {
  const bool is_named = call.meaning.function->parameters[0].object_class == ObjectClass::vertex_array;
  if (!is_named) need_selector(tracker, {kVertexArrayKey});
  return is_named ? *tracker.vertex_array(call[0]) : *tracker.context().vertex_array;
}

void bind_vertex_array(Tracker& tracker, const GlCall& call) {
  set_selector(tracker, {kVertexArrayKey});
  tracker.context().vertex_array = tracker.vertex_array(call[0]);
}

Attribute& point_at(Tracker& tracker, std::uint64_t index, const Key& key) {
  Context& context = tracker.context();
  Attribute& attribute = context.vertex_array->attributes[index];
  attribute.buffer = context.buffers[GL_ARRAY_BUFFER];
  need_selector(tracker, {kVertexArrayKey});
  need_buffer_binding(tracker, GL_ARRAY_BUFFER);
  tracker.flow.replaces_part(context.vertex_array->state, key).rely();
  return attribute;
}

void set_attribute_pointer(Tracker& tracker, const GlCall& call) {
  Attribute& attribute = point_at(tracker, call[0], call.key());
  const Value& pointer = call.call[call.meaning.function->parameters.size() - 1];
  const bool is_float = call.call.arguments.size() == 6 && call[2] == GL_FLOAT && call[1] <= 4;
  attribute.floats = is_float && pointer.has_bytes() != (attribute.buffer != nullptr) ? call[1] : 0;
  attribute.stride = static_cast<GLsizei>(call[4]);
  attribute.offset = pointer.integer();
  attribute.known_bytes = pointer.bytes().size() <= kMostKnownBytes ? pointer.bytes() : "";
}

std::uint32_t client_unit(Tracker& tracker) {
  need_selector(tracker, {kClientUnitKey});
  return tracker.context().client_unit;
}

void set_fixed_pointer(Tracker& tracker, const GlCall& call) {
  const std::uint64_t unit = call.name() == "TexCoordPointer" ? client_unit(tracker) : 0;
  point_at(tracker, std::uint64_t{call.meaning.kind} << 32 | unit, {call.meaning.kind, unit});
}

/// It sets and switches several arrays, some or all of which later calls may set again.
void interleave_arrays(Tracker& tracker, const GlCall& call) {
  Context& context = tracker.context();
  auto& attributes = context.vertex_array->attributes;
  tracker.flow.must_run();
  need_selectors(tracker);
  if (const Ref<Buffer> buffer = context.buffers[GL_ARRAY_BUFFER])
    attributes[std::uint64_t{call.meaning.kind} << 32 | static_cast<std::uint32_t>(buffer->bytes)].buffer = buffer;
}

void switch_attribute(Tracker& tracker, const GlCall& call) {
  VertexArray& vertex_array = vertex_array_of(tracker, call);
  const std::uint64_t index = call[call.meaning.function->parameters.size() - 1];
  vertex_array.attributes[index].is_enabled = call.meaning.function->name[2] == 'E';
  tracker.flow.replaces_part(vertex_array.state, {kArraySwitchFamily, index});
}

void switch_fixed_array(Tracker& tracker, const GlCall& call) {
  const Context& context = tracker.context();
  const std::uint64_t unit = call[0] == GL_TEXTURE_COORD_ARRAY ? client_unit(tracker) : 0;
  need_selector(tracker, {kVertexArrayKey});
  // This one is a switch of the context.
  if (call[0] == GL_PRIMITIVE_RESTART_NV) tracker.flow.must_run();
  tracker.flow.replaces_part(context.vertex_array->state,
                             {kArraySwitchFamily, static_cast<std::uint64_t>(call[0]), unit + 1});
}

void choose_client_unit(Tracker& tracker, const GlCall& call) {
  set_selector(tracker, {kClientUnitKey});
  tracker.context().client_unit = call[0] - GL_TEXTURE0;
}

void shape_attributes(Tracker& tracker, const GlCall& call) {
  VertexArray& vertex_array = vertex_array_of(tracker, call);
  const std::uint64_t index = call[call.has("vaobj") ? 1 : 0];
  vertex_array.is_plain &= call.name() == "VertexAttribDivisor" && call[1] == 0;
  tracker.flow.replaces_part(vertex_array.state, {call.meaning.kind, index}).rely();
}

void bind_vertex_buffers(Tracker& tracker, const GlCall& call) {
  VertexArray& vertex_array = vertex_array_of(tracker, call);
  vertex_array.is_plain = false;
  tracker.runs_if_cautious();
  const auto bind = [&](std::uint64_t index, std::uint64_t buffer) {
    vertex_array.attributes[index].buffer = tracker.buffer(buffer);
    tracker.flow.replaces_part(vertex_array.state, {kBindingKey, index}).rely();
  };
  if (call.has("buffer")) return bind(call.get("bindingindex"), call.get("buffer"));
  const auto names = call.value("buffers").items();
  for (std::size_t i = 0; i < count_of_bindings(call); ++i)
    bind(call.get("first") + i, i < names.size() ? names[i].integer() : 0);
}

void attach_elements(Tracker& tracker, const GlCall& call) {
  bind_elements(tracker, vertex_array_of(tracker, call), call[1]);
}

void lock_arrays(Tracker& tracker, const GlCall& call) {
  tracker.runs_if_cautious();
  close_bracket(tracker, kLockKey);
  if (call.name() == "LockArraysEXT") open_bracket(tracker, kLockKey);
}

constexpr Rule kVertexRules[] = {
    {"Begin", begin_primitive, ListMode::compiled},
    {"End", end_primitive, ListMode::nested},
    {"Vertex[234]* VertexP[234]* EvalCoord* EvalPoint?", give_vertex, ListMode::vertex},
    {"ArrayElement", give_array_element, ListMode::vertex},
    {"Color[34]* ColorP[34]*", set_current_value, ListMode::vertex, 0, kColourFamily},
    {"Normal3* NormalP3*", set_current_value, ListMode::vertex, 0, kNormalFamily},
    {"TexCoord[1-4][dfisx] TexCoord[1-4][dfisx]v TexCoordP[1-4]*", set_current_value, ListMode::vertex, 0,
     kTexCoordFamily},
    {"MultiTexCoord[1-4]* MultiTexCoordP[1-4]*", set_current_value, ListMode::vertex, 1, kMultiTexCoordFamily},
    {"SecondaryColor3* SecondaryColorP3* FogCoord[df] FogCoord[df]v EdgeFlag EdgeFlagv Index[dfis] Index[dfis]v "
     "Indexub*",
     set_current_value, ListMode::vertex},
    {"VertexAttrib[1-4]*[bdfisv] VertexAttrib[ILP][1-4]*", set_generic_value, ListMode::vertex, 1, kAttributeFamily},
    {"Material[fix] Material[fix]v", set_material, ListMode::vertex, 2},
    {"ColorMaterial", set_colour_material, ListMode::compiled},
    {"BindVertexArray", bind_vertex_array},
    {"VertexAttribPointer VertexAttrib[IL]Pointer", set_attribute_pointer, ListMode::immediate, 1},
    {"VertexPointer NormalPointer ColorPointer TexCoordPointer SecondaryColorPointer FogCoordPointer EdgeFlagPointer "
     "IndexPointer PointSizePointerOES",
     set_fixed_pointer},
    {"InterleavedArrays", interleave_arrays},
    {"EnableVertexAttribArray DisableVertexAttribArray EnableVertexArrayAttrib DisableVertexArrayAttrib",
     switch_attribute},
    {"EnableClientState DisableClientState", switch_fixed_array},
    {"ClientActiveTexture", choose_client_unit},
    {"VertexAttrib*Format VertexAttribBinding VertexAttribDivisor VertexBindingDivisor VertexArrayAttrib*Format "
     "VertexArrayAttribBinding VertexArrayBindingDivisor",
     shape_attributes, ListMode::unsure},
    {"BindVertexBuffer BindVertexBuffers VertexArrayVertexBuffer VertexArrayVertexBuffers", bind_vertex_buffers},
    {"VertexArrayElementBuffer", attach_elements},
    {"LockArraysEXT UnlockArraysEXT", lock_arrays},
};

}  // namespace

void settle_colour_material(Tracker& tracker) {
  Context& context = tracker.context();
  Flow& flow = tracker.flow;
  if ((context.attributes.switches & kColourMaterial) == 0) return;
  const Cell material = flow.part(context.materials, {kFollowingMaterialKey, context.attributes.colour_material_mode});
  flow.must_run();
  immediate_mode::set_value(tracker, material, context.colour);
}

std::span<const Rule> vertex_rules() { return kVertexRules; }

}  // namespace retrace::plan
