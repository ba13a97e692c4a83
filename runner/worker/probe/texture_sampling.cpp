#include "probe/texture_sampling.hpp"

#include "gl/enum_names.hpp"
#include "gl/messages.hpp"
#include "gl/readback.hpp"
#include "probe/pipeline_state.hpp"

namespace retrace {
namespace {

constexpr const char* kWholeTarget = R"(#version 300 es
out vec2 at;
void main() {
  at = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
  gl_Position = vec4(at, 0.0, 1.0);
})";

std::string sampling_shader(GLenum target, int layer) {
  constexpr const char* kFaces[] = {"1.0, -at.y, -at.x", "-1.0, -at.y, at.x", "at.x, 1.0, at.y",
                                    "at.x, -1.0, -at.y", "at.x, -at.y, 1.0",  "-at.x, -at.y, -1.0"};
  const auto shader = [](const char* kind, const std::string& value) {
    return fmt::format(
        "#version 300 es\nprecision highp float;\nuniform highp sampler{} image;\nin vec2 at;\nout vec4 color;\n"
        "void main() {{ color = {}; }}",
        kind, value);
  };
  if (target == GL_TEXTURE_CUBE_MAP) return shader("Cube", fmt::format("texture(image, vec3({}))", kFaces[layer]));
  if (target == GL_TEXTURE_2D) return shader("2D", "texelFetch(image, ivec2(gl_FragCoord), 0)");
  return shader(target == GL_TEXTURE_3D ? "3D" : "2DArray",
                fmt::format("texelFetch(image, ivec3(gl_FragCoord.xy, {}), 0)", layer));
}

void use_sampling_program(GLenum target, int layer, Restorer& restorer) {
  const GLuint program = glCreateProgram();
  restorer.at_end([=] { glDeleteProgram(program); });
  const auto attach = [&](GLenum stage, const char* text) {
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &text, nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
  };
  attach(GL_VERTEX_SHADER, kWholeTarget);
  attach(GL_FRAGMENT_SHADER, sampling_shader(target, layer).c_str());
  glLinkProgram(program);
  restorer.set(GL_CURRENT_PROGRAM, program, glUseProgram);
  glUniform1i(glGetUniformLocation(program, "image"), get_integer(GL_ACTIVE_TEXTURE) - GL_TEXTURE0);
}

/// Makes `level` the only one that counts, whatever filters the application chose.
void use_single_level(GLenum target, GLint level, Restorer& restorer) {
  const std::pair<GLenum, GLint> settings[] = {{GL_TEXTURE_MIN_FILTER, GL_NEAREST},
                                               {GL_TEXTURE_MAG_FILTER, GL_NEAREST},
                                               {GL_TEXTURE_COMPARE_MODE, GL_NONE},
                                               {GL_TEXTURE_BASE_LEVEL, level},
                                               {GL_TEXTURE_MAX_LEVEL, level}};
  for (const auto& setting : settings) {
    GLint before = 0;
    glGetTexParameteriv(target, setting.first, &before);
    glTexParameteri(target, setting.first, setting.second);
    restorer.at_end([=] { glTexParameteri(target, setting.first, before); });
  }
  const GLuint unit = get_integer(GL_ACTIVE_TEXTURE) - GL_TEXTURE0;
  restorer.set(GL_SAMPLER_BINDING, 0, [unit](GLint sampler) { glBindSampler(unit, sampler); });
}

GLuint use_own_target(const TextureLevel& level, Restorer& restorer) {
  GLuint renderbuffer = 0;
  GLuint framebuffer = 0;
  GLuint vertex_array = 0;
  glGenRenderbuffers(1, &renderbuffer);
  glGenFramebuffers(1, &framebuffer);
  glGenVertexArrays(1, &vertex_array);
  restorer.at_end([=] {
    glDeleteVertexArrays(1, &vertex_array);
    glDeleteFramebuffers(1, &framebuffer);
    glDeleteRenderbuffers(1, &renderbuffer);
  });
  restorer.set(GL_VERTEX_ARRAY_BINDING, vertex_array, glBindVertexArray);
  restorer.set(GL_RENDERBUFFER_BINDING, renderbuffer, [](GLint name) { glBindRenderbuffer(GL_RENDERBUFFER, name); });
  restorer.set(GL_DRAW_FRAMEBUFFER_BINDING, framebuffer,
               [](GLint name) { glBindFramebuffer(GL_DRAW_FRAMEBUFFER, name); });
  glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, level.width, level.height);
  glFramebufferRenderbuffer(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, renderbuffer);
  for (const GLenum capability : {GL_BLEND, GL_CULL_FACE, GL_SCISSOR_TEST, GL_RASTERIZER_DISCARD, GL_DITHER}) {
    restorer.enable(capability, false);
  }
  override_state("color.mask", {1, 1, 1, 1}, restorer);
  override_state("viewport.box", {0, 0, static_cast<double>(level.width), static_cast<double>(level.height)}, restorer);
  return framebuffer;
}

}  // namespace

Pixels sample_texture(Windows& windows, GLenum target, const TextureLevel& level, int layer) {
  const auto refuse = [&] {
    fail("this context cannot read a {} of format {}", enum_name(target), enum_name(level.internal_format));
  };
  if (!windows.current().context->features.since(0, 30)) refuse();
  Restorer restorer;
  take_gl_errors();
  use_sampling_program(target, layer, restorer);
  use_single_level(target, level.level, restorer);
  const GLuint framebuffer = use_own_target(level, restorer);
  glDrawArrays(GL_TRIANGLES, 0, 3);
  if (take_gl_errors() || target == GL_TEXTURE_CUBE_MAP_ARRAY || level.samples > 0) refuse();
  return read_target(windows, targets_of(windows.current(), framebuffer).at(0));
}

}  // namespace retrace
