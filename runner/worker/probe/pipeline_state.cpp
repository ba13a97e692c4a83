#include "probe/pipeline_state.hpp"

#include <algorithm>

#include "gl/messages.hpp"

namespace retrace {
namespace {

using Kind = StateField::Kind;

constexpr GLenum kComparisons[] = {GL_NEVER,   GL_LESS,     GL_EQUAL,  GL_LEQUAL,
                                   GL_GREATER, GL_NOTEQUAL, GL_GEQUAL, GL_ALWAYS};
constexpr GLenum kOperations[] = {GL_KEEP, GL_ZERO,   GL_REPLACE,   GL_INCR,
                                  GL_DECR, GL_INVERT, GL_INCR_WRAP, GL_DECR_WRAP};
constexpr GLenum kEquations[] = {GL_FUNC_ADD, GL_FUNC_SUBTRACT, GL_FUNC_REVERSE_SUBTRACT, GL_MIN, GL_MAX};
constexpr GLenum kCullFaces[] = {GL_FRONT, GL_BACK, GL_FRONT_AND_BACK};
constexpr GLenum kWindings[] = {GL_CW, GL_CCW};
// clang-format off
constexpr GLenum kFactors[] = {
    GL_ZERO, GL_ONE, GL_SRC_COLOR, GL_ONE_MINUS_SRC_COLOR, GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_DST_COLOR,
    GL_ONE_MINUS_DST_COLOR, GL_DST_ALPHA, GL_ONE_MINUS_DST_ALPHA, GL_CONSTANT_COLOR, GL_ONE_MINUS_CONSTANT_COLOR,
    GL_CONSTANT_ALPHA, GL_ONE_MINUS_CONSTANT_ALPHA, GL_SRC_ALPHA_SATURATE};
// clang-format on

/// Masks come back as -1, and a negative double does not convert to an unsigned type.
GLuint whole(double value) { return static_cast<GLuint>(static_cast<std::int64_t>(std::clamp(value, -9e18, 9e18))); }

StateField choice(const char* name, GLenum query, std::span<const GLenum> choices) {
  return {name, query, Kind::choice, 1, choices};
}

template <GLenum capability>
StateGroup switch_group(const char* name) {
  return {{{name, capability, Kind::boolean}}, [](const double* v) { (v[0] != 0 ? glEnable : glDisable)(capability); }};
}

template <GLenum face>
void set_stencil(const double* v) {
  glStencilFuncSeparate(face, whole(v[0]), whole(v[1]), whole(v[2]));
  glStencilOpSeparate(face, whole(v[3]), whole(v[4]), whole(v[5]));
  glStencilMaskSeparate(face, whole(v[6]));
}

}  // namespace

const std::vector<StateGroup>& pipeline_state() {
  static const std::vector<StateGroup> groups = {
      switch_group<GL_BLEND>("blend.enabled"),
      {{choice("blend.src_rgb", GL_BLEND_SRC_RGB, kFactors), choice("blend.dst_rgb", GL_BLEND_DST_RGB, kFactors),
        choice("blend.src_alpha", GL_BLEND_SRC_ALPHA, kFactors),
        choice("blend.dst_alpha", GL_BLEND_DST_ALPHA, kFactors)},
       [](const double* v) { glBlendFuncSeparate(whole(v[0]), whole(v[1]), whole(v[2]), whole(v[3])); }},
      {{choice("blend.equation_rgb", GL_BLEND_EQUATION_RGB, kEquations),
        choice("blend.equation_alpha", GL_BLEND_EQUATION_ALPHA, kEquations)},
       [](const double* v) {
         // The advanced equations have no separate form.
         v[0] == v[1] ? glBlendEquation(whole(v[0])) : glBlendEquationSeparate(whole(v[0]), whole(v[1]));
       }},
      {{{"blend.color", GL_BLEND_COLOR, Kind::real, 4}}, [](const double* v) { glBlendColor(v[0], v[1], v[2], v[3]); }},
      {{{"color.mask", GL_COLOR_WRITEMASK, Kind::boolean, 4}},
       [](const double* v) { glColorMask(v[0] != 0, v[1] != 0, v[2] != 0, v[3] != 0); }},

      switch_group<GL_DEPTH_TEST>("depth.enabled"),
      {{choice("depth.func", GL_DEPTH_FUNC, kComparisons)}, [](const double* v) { glDepthFunc(whole(v[0])); }},
      {{{"depth.write", GL_DEPTH_WRITEMASK, Kind::boolean}}, [](const double* v) { glDepthMask(v[0] != 0); }},
      {{{"depth.range", GL_DEPTH_RANGE, Kind::real, 2}}, [](const double* v) { glDepthRangef(v[0], v[1]); }},
      switch_group<GL_POLYGON_OFFSET_FILL>("depth.offset_enabled"),
      {{{"depth.offset_factor", GL_POLYGON_OFFSET_FACTOR, Kind::real},
        {"depth.offset_units", GL_POLYGON_OFFSET_UNITS, Kind::real}},
       [](const double* v) { glPolygonOffset(v[0], v[1]); }},

      switch_group<GL_STENCIL_TEST>("stencil.enabled"),
      {{choice("stencil.func", GL_STENCIL_FUNC, kComparisons),
        {"stencil.ref", GL_STENCIL_REF, Kind::integer},
        {"stencil.mask", GL_STENCIL_VALUE_MASK, Kind::integer},
        choice("stencil.fail", GL_STENCIL_FAIL, kOperations),
        choice("stencil.depth_fail", GL_STENCIL_PASS_DEPTH_FAIL, kOperations),
        choice("stencil.pass", GL_STENCIL_PASS_DEPTH_PASS, kOperations),
        {"stencil.write_mask", GL_STENCIL_WRITEMASK, Kind::integer}},
       set_stencil<GL_FRONT>},
      {{choice("stencil.back_func", GL_STENCIL_BACK_FUNC, kComparisons),
        {"stencil.back_ref", GL_STENCIL_BACK_REF, Kind::integer},
        {"stencil.back_mask", GL_STENCIL_BACK_VALUE_MASK, Kind::integer},
        choice("stencil.back_fail", GL_STENCIL_BACK_FAIL, kOperations),
        choice("stencil.back_depth_fail", GL_STENCIL_BACK_PASS_DEPTH_FAIL, kOperations),
        choice("stencil.back_pass", GL_STENCIL_BACK_PASS_DEPTH_PASS, kOperations),
        {"stencil.back_write_mask", GL_STENCIL_BACK_WRITEMASK, Kind::integer}},
       set_stencil<GL_BACK>},

      switch_group<GL_CULL_FACE>("cull.enabled"),
      {{choice("cull.face", GL_CULL_FACE_MODE, kCullFaces)}, [](const double* v) { glCullFace(whole(v[0])); }},
      {{choice("cull.front", GL_FRONT_FACE, kWindings)}, [](const double* v) { glFrontFace(whole(v[0])); }},

      switch_group<GL_SCISSOR_TEST>("scissor.enabled"),
      {{{"scissor.box", GL_SCISSOR_BOX, Kind::integer, 4}},
       [](const double* v) { glScissor(whole(v[0]), whole(v[1]), whole(v[2]), whole(v[3])); }},
      {{{"viewport.box", GL_VIEWPORT, Kind::integer, 4}},
       [](const double* v) { glViewport(whole(v[0]), whole(v[1]), whole(v[2]), whole(v[3])); }},
  };
  return groups;
}

std::optional<std::vector<double>> StateGroup::read() const {
  std::vector<double> values;
  take_gl_errors();
  for (const StateField& field : fields) {
    GLfloat reals[16] = {};
    GLint integers[16] = {};
    if (field.kind == Kind::real) {
      glGetFloatv(field.query, reals);
      values.insert(values.end(), reals, reals + field.count);
    } else {
      glGetIntegerv(field.query, integers);
      values.insert(values.end(), integers, integers + field.count);
    }
  }
  return take_gl_errors() ? std::nullopt : std::optional(values);
}

const StateField* find_state_field(std::string_view name) {
  for (const StateGroup& group : pipeline_state()) {
    for (const StateField& field : group.fields) {
      if (field.name == name) return &field;
    }
  }
  return nullptr;
}

void override_state(std::string_view name, const std::vector<double>& values, Restorer& restorer) {
  for (const StateGroup& group : pipeline_state()) {
    std::size_t offset = 0;
    for (const StateField& field : group.fields) {
      if (field.name != name) {
        offset += field.count;
        continue;
      }
      const auto before = group.read();
      if (!before) fail("this context has no {}", name);
      std::vector<double> changed = *before;
      std::copy_n(values.begin(), std::min<std::size_t>(values.size(), field.count), changed.begin() + offset);
      group.apply(changed.data());
      restorer.at_end([&group, before] { group.apply(before->data()); });
      return;
    }
  }
}

}  // namespace retrace
