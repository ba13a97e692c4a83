#include <array>

#include "base/json.hpp"
#include "gl/enum_names.hpp"
#include "gl/restorer.hpp"
#include "probe/answers.hpp"

namespace retrace {
namespace {

struct Setting {
  const char* name;
  GLenum query;
  int count = 1;  ///< Of numbers. 0 stands for an enumeration.
};
constexpr int kEnumeration = 0;

using Get = std::function<void(GLenum query, GLfloat* values)>;

void get_state(GLenum query, GLfloat* values) { glGetFloatv(query, values); }

/// Leaves out what the context does not have.
void add(Json& group, const Get& get, std::initializer_list<Setting> settings) {
  for (const auto& [name, query, count] : settings) {
    std::array<GLfloat, 16> values{};
    take_gl_errors();
    get(query, values.data());
    if (take_gl_errors()) continue;
    group[name] = count == kEnumeration ? Json(enum_name(static_cast<GLenum>(values[0])))
                  : count == 1          ? Json(values[0])
                                        : Json(std::vector(values.begin(), values.begin() + count));
  }
}

bool is_on(GLenum capability) { return glIsEnabled(capability) == GL_TRUE; }

Json switched(GLenum capability, std::initializer_list<Setting> settings) {
  Json group = {{"enabled", is_on(capability)}};
  add(group, get_state, settings);
  return group;
}

void add_lighting(Json& state) {
  Json& lighting = state["lighting"] =
      switched(GL_LIGHTING, {{"ambient", GL_LIGHT_MODEL_AMBIENT, 4},
                             {"two_side", GL_LIGHT_MODEL_TWO_SIDE},
                             {"local_viewer", GL_LIGHT_MODEL_LOCAL_VIEWER},
                             {"color_control", GL_LIGHT_MODEL_COLOR_CONTROL, kEnumeration}});
  lighting["normalize"] = is_on(GL_NORMALIZE);
  state["color_material"] = switched(GL_COLOR_MATERIAL, {{"face", GL_COLOR_MATERIAL_FACE, kEnumeration},
                                                         {"parameter", GL_COLOR_MATERIAL_PARAMETER, kEnumeration}});
  for (GLint light = 0; light < get_integer(GL_MAX_LIGHTS); ++light) {
    if (!is_on(GL_LIGHT0 + light)) continue;
    add(state[fmt::format("light_{}", light)],
        [&](GLenum query, GLfloat* to) { glGetLightfv(GL_LIGHT0 + light, query, to); },
        {{"position", GL_POSITION, 4},
         {"ambient", GL_AMBIENT, 4},
         {"diffuse", GL_DIFFUSE, 4},
         {"specular", GL_SPECULAR, 4},
         {"spot_direction", GL_SPOT_DIRECTION, 3},
         {"spot_exponent", GL_SPOT_EXPONENT},
         {"spot_cutoff", GL_SPOT_CUTOFF},
         {"constant_attenuation", GL_CONSTANT_ATTENUATION},
         {"linear_attenuation", GL_LINEAR_ATTENUATION},
         {"quadratic_attenuation", GL_QUADRATIC_ATTENUATION}});
  }
  for (const GLenum face : {GL_FRONT, GL_BACK}) {
    add(state[face == GL_FRONT ? "front_material" : "back_material"],
        [&](GLenum query, GLfloat* to) { glGetMaterialfv(face, query, to); },
        {{"ambient", GL_AMBIENT, 4},
         {"diffuse", GL_DIFFUSE, 4},
         {"specular", GL_SPECULAR, 4},
         {"emission", GL_EMISSION, 4},
         {"shininess", GL_SHININESS}});
  }
}

void add_texture_unit(Json& unit, const Features& features) {
  const Get environment = [](GLenum query, GLfloat* to) { glGetTexEnvfv(GL_TEXTURE_ENV, query, to); };
  add(unit, environment, {{"mode", GL_TEXTURE_ENV_MODE, kEnumeration}, {"color", GL_TEXTURE_ENV_COLOR, 4}});
  if (unit.value("mode", "") == "GL_COMBINE") {
    add(unit, environment,
        {{"combine_rgb", GL_COMBINE_RGB, kEnumeration},
         {"source0_rgb", GL_SRC0_RGB, kEnumeration},
         {"operand0_rgb", GL_OPERAND0_RGB, kEnumeration},
         {"source1_rgb", GL_SRC1_RGB, kEnumeration},
         {"operand1_rgb", GL_OPERAND1_RGB, kEnumeration},
         {"source2_rgb", GL_SRC2_RGB, kEnumeration},
         {"operand2_rgb", GL_OPERAND2_RGB, kEnumeration},
         {"rgb_scale", GL_RGB_SCALE},
         {"combine_alpha", GL_COMBINE_ALPHA, kEnumeration},
         {"source0_alpha", GL_SRC0_ALPHA, kEnumeration},
         {"operand0_alpha", GL_OPERAND0_ALPHA, kEnumeration},
         {"source1_alpha", GL_SRC1_ALPHA, kEnumeration},
         {"operand1_alpha", GL_OPERAND1_ALPHA, kEnumeration},
         {"source2_alpha", GL_SRC2_ALPHA, kEnumeration},
         {"operand2_alpha", GL_OPERAND2_ALPHA, kEnumeration},
         {"alpha_scale", GL_ALPHA_SCALE}});
  }
  add(unit, get_state, {{"matrix", GL_TEXTURE_MATRIX, 16}});
  for (int axis = 0; axis < 4 && !features.profile.es; ++axis) {
    if (!is_on(GL_TEXTURE_GEN_S + axis)) continue;
    Json generation;
    add(generation, [&](GLenum query, GLfloat* to) { glGetTexGenfv(GL_S + axis, query, to); },
        {{"mode", GL_TEXTURE_GEN_MODE, kEnumeration},
         {"object_plane", GL_OBJECT_PLANE, 4},
         {"eye_plane", GL_EYE_PLANE, 4}});
    for (const auto& [name, value] : generation.items()) unit[fmt::format("gen_{}_{}", "strq"[axis], name)] = value;
  }
}

Json clip_planes(const Features& features) {
  Json planes = {{"enabled", false}};
  for (GLint plane = 0; plane < get_integer(GL_MAX_CLIP_PLANES); ++plane) {
    if (!is_on(GL_CLIP_PLANE0 + plane)) continue;
    std::array<GLdouble, 4> equation{};
    std::array<GLfloat, 4> of_es{};
    features.profile.es ? glGetClipPlanef(GL_CLIP_PLANE0 + plane, of_es.data())
                        : glGetClipPlane(GL_CLIP_PLANE0 + plane, equation.data());
    planes["enabled"] = true;
    planes[fmt::format("plane_{}", plane)] = features.profile.es ? Json(of_es) : Json(equation);
  }
  return planes;
}

}  // namespace

Json fixed_function_json(const Features& features) {
  Json state = Json::object();
  if (!features.is_compatibility() && features.since(10, 20)) return state;
  add(state["matrices"], get_state, {{"modelview", GL_MODELVIEW_MATRIX, 16}, {"projection", GL_PROJECTION_MATRIX, 16}});
  add(state["current"], get_state,
      {{"color", GL_CURRENT_COLOR, 4},
       {"normal", GL_CURRENT_NORMAL, 3},
       {"shade_model", GL_SHADE_MODEL, kEnumeration}});
  add_lighting(state);
  for (const auto& [unit, target] : enabled_textures(features)) {
    Restorer restorer;
    restorer.set(GL_ACTIVE_TEXTURE, GL_TEXTURE0 + unit, glActiveTexture);
    add_texture_unit(state[fmt::format("texture_environment_{}", unit)], features);
  }
  state["clip_planes"] = clip_planes(features);
  state["alpha_test"] =
      switched(GL_ALPHA_TEST, {{"func", GL_ALPHA_TEST_FUNC, kEnumeration}, {"ref", GL_ALPHA_TEST_REF}});
  state["fog"] = switched(GL_FOG, {{"mode", GL_FOG_MODE, kEnumeration},
                                   {"color", GL_FOG_COLOR, 4},
                                   {"density", GL_FOG_DENSITY},
                                   {"start", GL_FOG_START},
                                   {"end", GL_FOG_END}});
  return state;
}

UnitTargets enabled_textures(const Features& features) {
  UnitTargets enabled;
  if (!features.is_compatibility() && features.since(10, 20)) return enabled;
  for (GLint unit = 0; unit < get_integer(GL_MAX_TEXTURE_UNITS); ++unit) {
    Restorer restorer;
    restorer.set(GL_ACTIVE_TEXTURE, GL_TEXTURE0 + unit, glActiveTexture);
    for (const GLenum target :
         {GL_TEXTURE_1D, GL_TEXTURE_2D, GL_TEXTURE_3D, GL_TEXTURE_RECTANGLE, GL_TEXTURE_CUBE_MAP}) {
      if (is_on(target)) enabled.emplace(unit, target);
    }
  }
  return enabled;
}

}  // namespace retrace
