#include <algorithm>
#include <array>

#include "gl/buffer_targets.hpp"
#include "gl/messages.hpp"
#include "gl/texture_targets.hpp"
#include "probe/pipeline_state.hpp"
#include "probe/saved_state.hpp"

namespace retrace {
namespace {

using Integers = std::array<GLint, 4>;
using Floats = std::array<GLfloat, 16>;

/// What a query writes through its last parameter.
template <class Values, class Query, class... Arguments>
Values filled(Query query, Arguments... arguments) {
  Values values{};
  query(arguments..., values.data());
  return values;
}

/// Collects the steps. State that the context lacks makes its query fail, and gets none.
class ContextSaver {
 public:
  /// Only what has changed is set again. A layer may answer for state, or for binding points, that it cannot set.
  template <class Get, class Set>
  void keep(Get get, Set set) {
    take_gl_errors();
    const auto values = get();
    if (take_gl_errors()) return;
    steps.emplace_back([get, set, values] {
      if (get() != values) set(values);
    });
  }
  void integer(GLenum query, const std::function<void(GLint)>& set) {
    keep([query] { return get_integer(query); }, set);
  }
  void floats(GLenum query, const std::function<void(const Floats&)>& set) {
    keep([query] { return filled<Floats>(glGetFloatv, query); }, set);
  }

  std::vector<PutBack> steps;
};

GLint indexed(GLenum query, GLint index) { return filled<Integers>(glGetIntegeri_v, query, index)[0]; }

void save_matrix(ContextSaver& saver, GLenum mode, GLenum query, GLenum depth_query) {
  const GLint depth = get_integer(depth_query);
  if (depth == 0) return;  // The context has no such matrix.
  saver.steps.emplace_back([=, matrix = filled<Floats>(glGetFloatv, query)] {
    glMatrixMode(mode);
    for (GLint now = get_integer(depth_query); now != depth; now += now < depth ? 1 : -1) {
      now < depth ? glPushMatrix() : glPopMatrix();
    }
    // Drivers remember how a matrix came about and round by that, so an equal one is left alone.
    if (filled<Floats>(glGetFloatv, query) != matrix) glLoadMatrixf(matrix.data());
  });
}

/// The attribute stack holds all of fixed function but its matrices, also what display lists change.
void save_fixed_function(ContextSaver& saver, const Features& features) {
  // With entries on the stack, the frame might pop ours in their place.
  if (features.is_compatibility() && get_integer(GL_ATTRIB_STACK_DEPTH) == 0) {
    glPushAttrib(GL_ALL_ATTRIB_BITS);
    saver.steps.emplace_back([] {
      for (GLint left = get_integer(GL_ATTRIB_STACK_DEPTH); left > 0; --left) glPopAttrib();
      glPushAttrib(GL_ALL_ATTRIB_BITS);
    });
  }
  saver.floats(GL_CURRENT_COLOR, [](const Floats& v) { glColor4f(v[0], v[1], v[2], v[3]); });
  const GLint mode = get_integer(GL_MATRIX_MODE);
  save_matrix(saver, GL_MODELVIEW, GL_MODELVIEW_MATRIX, GL_MODELVIEW_STACK_DEPTH);
  save_matrix(saver, GL_PROJECTION, GL_PROJECTION_MATRIX, GL_PROJECTION_STACK_DEPTH);
  const GLint active = get_integer(GL_ACTIVE_TEXTURE);
  for (GLint unit = 0; unit < get_integer(GL_MAX_TEXTURE_UNITS); ++unit) {
    glActiveTexture(GL_TEXTURE0 + unit);
    saver.steps.emplace_back([unit] { glActiveTexture(GL_TEXTURE0 + unit); });
    save_matrix(saver, GL_TEXTURE, GL_TEXTURE_MATRIX, GL_TEXTURE_STACK_DEPTH);
  }
  glActiveTexture(active);
  saver.steps.emplace_back([mode] { glMatrixMode(mode); });
  saver.integer(GL_CLIENT_ACTIVE_TEXTURE, glClientActiveTexture);
}

void save_settings(ContextSaver& saver, const Features& features) {
  for (const StateGroup& group : pipeline_state()) {
    if (auto values = group.read()) saver.steps.emplace_back([&group, values] { group.apply(values->data()); });
  }
  for (GLint buffer = 1; features.since(40, 32) && buffer < get_integer(GL_MAX_DRAW_BUFFERS); ++buffer) {
    saver.keep(
        [buffer] {
          return Integers{indexed(GL_BLEND_SRC_RGB, buffer), indexed(GL_BLEND_DST_RGB, buffer),
                          indexed(GL_BLEND_SRC_ALPHA, buffer), indexed(GL_BLEND_DST_ALPHA, buffer)};
        },
        [buffer](const Integers& v) { glBlendFuncSeparatei(buffer, v[0], v[1], v[2], v[3]); });
    saver.keep([buffer] { return filled<Integers>(glGetIntegeri_v, GL_COLOR_WRITEMASK, buffer); },
               [=](const Integers& v) { glColorMaski(buffer, v[0], v[1], v[2], v[3]); });
  }
  saver.floats(GL_COLOR_CLEAR_VALUE, [](const Floats& v) { glClearColor(v[0], v[1], v[2], v[3]); });
  saver.floats(GL_DEPTH_CLEAR_VALUE, [](const Floats& v) { glClearDepthf(v[0]); });
  saver.integer(GL_STENCIL_CLEAR_VALUE, glClearStencil);
  saver.floats(GL_LINE_WIDTH, [](const Floats& v) { glLineWidth(v[0]); });
  saver.floats(GL_POINT_SIZE, [](const Floats& v) { glPointSize(v[0]); });
  saver.floats(GL_MIN_SAMPLE_SHADING_VALUE, [](const Floats& v) { glMinSampleShading(v[0]); });
  saver.integer(GL_LOGIC_OP_MODE, glLogicOp);
  saver.integer(GL_PATCH_VERTICES, [](GLint count) { glPatchParameteri(GL_PATCH_VERTICES, count); });
  if (!features.profile.es) {
    saver.integer(GL_PROVOKING_VERTEX, glProvokingVertex);
    saver.integer(GL_PRIMITIVE_RESTART_INDEX, glPrimitiveRestartIndex);
    saver.integer(GL_CLIP_ORIGIN, [](GLint origin) { glClipControl(origin, get_integer(GL_CLIP_DEPTH_MODE)); });
    saver.integer(GL_CLIP_DEPTH_MODE, [](GLint mode) { glClipControl(get_integer(GL_CLIP_ORIGIN), mode); });
  }
  if (features.profile.core) saver.integer(GL_POLYGON_MODE, [](GLint mode) { glPolygonMode(GL_FRONT_AND_BACK, mode); });
  for (const GLenum name : {GL_PACK_ALIGNMENT, GL_PACK_ROW_LENGTH, GL_PACK_SKIP_ROWS, GL_PACK_SKIP_PIXELS,
                            GL_UNPACK_ALIGNMENT, GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS,
                            GL_UNPACK_IMAGE_HEIGHT, GL_UNPACK_SKIP_IMAGES, GL_UNPACK_SWAP_BYTES, GL_UNPACK_LSB_FIRST}) {
    saver.integer(name, [name](GLint value) { glPixelStorei(name, value); });
  }
  // In a compatibility context, attribute 0 is the vertex itself.
  const GLint attributes = features.since(20, 20) ? get_integer(GL_MAX_VERTEX_ATTRIBS) : 0;
  for (GLint index = features.is_compatibility() ? 1 : 0; index < attributes; ++index) {
    saver.keep([index] { return filled<Floats>(glGetVertexAttribfv, index, GL_CURRENT_VERTEX_ATTRIB); },
               [index](const Floats& v) { glVertexAttrib4fv(index, v.data()); });
  }
}

void save_texture_units(ContextSaver& saver) {
  const GLint active = get_integer(GL_ACTIVE_TEXTURE);
  const GLint units = std::max(get_integer(GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS), get_integer(GL_MAX_TEXTURE_UNITS));
  for (GLint unit = 0; unit < units; ++unit) {
    glActiveTexture(GL_TEXTURE0 + unit);
    saver.steps.emplace_back([unit] { glActiveTexture(GL_TEXTURE0 + unit); });
    for (const auto& [kind, binding] : kTextureTargets) {
      saver.integer(binding, [target = kind](GLint texture) { glBindTexture(target, texture); });
    }
    saver.integer(GL_SAMPLER_BINDING, [unit](GLint sampler) { glBindSampler(unit, sampler); });
  }
  glActiveTexture(active);
  saver.steps.emplace_back([active] { glActiveTexture(active); });
  for (GLint unit = 0; unit < get_integer(GL_MAX_IMAGE_UNITS); ++unit) {
    saver.keep(
        [unit] {
          return std::array{indexed(GL_IMAGE_BINDING_NAME, unit),    indexed(GL_IMAGE_BINDING_LEVEL, unit),
                            indexed(GL_IMAGE_BINDING_LAYERED, unit), indexed(GL_IMAGE_BINDING_LAYER, unit),
                            indexed(GL_IMAGE_BINDING_ACCESS, unit),  indexed(GL_IMAGE_BINDING_FORMAT, unit)};
        },
        [unit](const auto& v) { glBindImageTexture(unit, v[0], v[1], v[2], v[3], v[4], v[5]); });
  }
}

void save_bindings(ContextSaver& saver, const Features& features) {
  saver.integer(GL_TRANSFORM_FEEDBACK_BINDING,
                [](GLint name) { glBindTransformFeedback(GL_TRANSFORM_FEEDBACK, name); });
  saver.integer(GL_VERTEX_ARRAY_BINDING, glBindVertexArray);
  for (const IndexedTarget& kind : kIndexedTargets) {
    for (GLint index = 0; index < get_integer(kind.count); ++index) {
      saver.keep([&kind, index] { return range_bound_to(kind, index); },
                 [target = kind.target, index](const BufferRange& range) {
                   range.size > 0 ? glBindBufferRange(target, index, range.buffer, range.offset, range.size)
                                  : glBindBufferBase(target, index, range.buffer);
                 });
    }
  }
  for (const auto& [kind, binding] : kBufferTargets) {
    saver.integer(binding, [target = kind](GLint buffer) { glBindBuffer(target, buffer); });
  }
  saver.integer(GL_RENDERBUFFER_BINDING, [](GLint name) { glBindRenderbuffer(GL_RENDERBUFFER, name); });
  saver.integer(GL_FRAMEBUFFER_BINDING, [](GLint name) { glBindFramebuffer(GL_FRAMEBUFFER, name); });
  saver.integer(GL_READ_FRAMEBUFFER_BINDING, [](GLint name) { glBindFramebuffer(GL_READ_FRAMEBUFFER, name); });
  if (features.pipelines) saver.integer(GL_PROGRAM_PIPELINE_BINDING, glBindProgramPipeline);
  saver.integer(GL_CURRENT_PROGRAM, glUseProgram);
}

}  // namespace

PutBack save_context(const Context& context) {
  const Features& features = context.features;
  ContextSaver saver;
  if (features.is_compatibility() || !features.since(10, 20)) save_fixed_function(saver, features);
  save_settings(saver, features);
  save_texture_units(saver);
  save_bindings(saver, features);
  return all_of(std::move(saver.steps));
}

PutBack save_capability(GLenum capability, GLint index) {
  const bool enabled = (index < 0 ? glIsEnabled(capability) : glIsEnabledi(capability, index)) == GL_TRUE;
  if (index >= 0) return [=] { (enabled ? glEnablei : glDisablei)(capability, index); };
  return [=, unit = get_integer(GL_ACTIVE_TEXTURE)] {
    glActiveTexture(unit);
    (enabled ? glEnable : glDisable)(capability);
  };
}

}  // namespace retrace
