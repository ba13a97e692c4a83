// The settings of objects.
#include <array>

#include "gl/attachments.hpp"
#include "gl/messages.hpp"
#include "gl/shader_sources.hpp"
#include "gl/texture_targets.hpp"
#include "gl/vertex_inputs.hpp"
#include "probe/saved_state.hpp"
#include "probe/uniforms.hpp"

namespace retrace {
namespace {

// clang-format off
constexpr GLenum kSamplingParameters[] = {
    GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER, GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R,
    GL_TEXTURE_MIN_LOD, GL_TEXTURE_MAX_LOD, GL_TEXTURE_LOD_BIAS, GL_TEXTURE_COMPARE_MODE, GL_TEXTURE_COMPARE_FUNC,
    GL_TEXTURE_BORDER_COLOR, GL_TEXTURE_MAX_ANISOTROPY, GL_TEXTURE_SRGB_DECODE_EXT, GL_TEXTURE_BASE_LEVEL,
    GL_TEXTURE_MAX_LEVEL, GL_TEXTURE_SWIZZLE_R, GL_TEXTURE_SWIZZLE_G, GL_TEXTURE_SWIZZLE_B, GL_TEXTURE_SWIZZLE_A,
    GL_DEPTH_STENCIL_TEXTURE_MODE, GL_DEPTH_TEXTURE_MODE, GL_GENERATE_MIPMAP};
// clang-format on

/// Textures and samplers differ only in what the first argument is.
PutBack save_sampling(GLuint first, void (*get)(GLuint, GLenum, GLfloat*),
                      void (*set)(GLuint, GLenum, const GLfloat*)) {
  std::vector<PutBack> steps;
  for (const GLenum name : kSamplingParameters) {
    std::array<GLfloat, 4> values{};
    take_gl_errors();
    get(first, name, values.data());
    if (!take_gl_errors()) steps.emplace_back([=] { set(first, name, values.data()); });
  }
  return all_of(std::move(steps));
}

/// The pointer functions tie each attribute to the binding of its own number. This unties them again.
PutBack save_attribute_bindings() {
  std::vector<PutBack> steps;
  for (GLint index = 0; index < get_integer(GL_MAX_VERTEX_ATTRIBS); ++index) {
    const auto setting = [&](GLenum name) {
      GLint value = 0;
      glGetVertexAttribiv(index, name, &value);
      return value;
    };
    const auto of_binding = [&](GLenum name) {
      GLint64 value = 0;
      glGetInteger64i_v(name, index, &value);
      return value;
    };
    steps.emplace_back(
        [index, binding = setting(GL_VERTEX_ATTRIB_BINDING), size = setting(GL_VERTEX_ATTRIB_ARRAY_SIZE),
         type = setting(GL_VERTEX_ATTRIB_ARRAY_TYPE), integer = setting(GL_VERTEX_ATTRIB_ARRAY_INTEGER),
         normalized = setting(GL_VERTEX_ATTRIB_ARRAY_NORMALIZED), relative = setting(GL_VERTEX_ATTRIB_RELATIVE_OFFSET),
         buffer = of_binding(GL_VERTEX_BINDING_BUFFER), offset = of_binding(GL_VERTEX_BINDING_OFFSET),
         stride = of_binding(GL_VERTEX_BINDING_STRIDE), divisor = of_binding(GL_VERTEX_BINDING_DIVISOR)] {
          integer != 0 ? glVertexAttribIFormat(index, size, type, relative)
                       : glVertexAttribFormat(index, size, type, normalized, relative);
          glVertexAttribBinding(index, binding);
          glBindVertexBuffer(index, buffer, offset, stride);
          glVertexBindingDivisor(index, divisor);
        });
  }
  return all_of(std::move(steps));
}

PutBack save_attachment(const RenderTarget& target) {
  const AttachedImage image = target.image;
  const GLenum point = target.point;
  if (!image.is_texture)
    return [=] { glFramebufferRenderbuffer(GL_FRAMEBUFFER, point, GL_RENDERBUFFER, image.object); };
  GLint layered = GL_FALSE;
  glGetFramebufferAttachmentParameteriv(GL_FRAMEBUFFER, point, GL_FRAMEBUFFER_ATTACHMENT_LAYERED, &layered);
  if (layered != GL_FALSE) return [=] { glFramebufferTexture(GL_FRAMEBUFFER, point, image.object, image.level); };
  Restorer restorer;
  const GLenum kind = image.face != 0 ? image.face : bind_texture(image.object, restorer);
  if (image.face != 0 || kind == GL_TEXTURE_2D || kind == GL_TEXTURE_RECTANGLE || kind == GL_TEXTURE_2D_MULTISAMPLE) {
    return [=] { glFramebufferTexture2D(GL_FRAMEBUFFER, point, kind, image.object, image.level); };
  }
  return [=] { glFramebufferTextureLayer(GL_FRAMEBUFFER, point, image.object, image.level, image.layer); };
}

}  // namespace

PutBack save_vertex_array(const Features& features, GLuint vertex_array) {
  const bool has_objects = features.offers_any("GL_VERSION_3_0 GL_ES_VERSION_3_0 GL_OES_vertex_array_object");
  Restorer restorer;
  if (has_objects) restorer.set(GL_VERTEX_ARRAY_BINDING, vertex_array, glBindVertexArray);
  const PutBack bindings = vertex_array != 0 && features.since(43, 31) ? save_attribute_bindings() : [] {};
  return [=, &features, inputs = vertex_inputs(features), indices = get_integer(GL_ELEMENT_ARRAY_BUFFER_BINDING)] {
    if (has_objects) glBindVertexArray(vertex_array);
    for (const VertexInput& input : inputs) set_vertex_input(features, input);
    bindings();
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, indices);
  };
}

PutBack save_framebuffer(const Current& current, GLuint framebuffer) {
  const Features& features = current.context->features;
  Restorer restorer;
  const ReadBinding for_reading(features, framebuffer);
  if (features.read_framebuffer) {
    restorer.set(GL_DRAW_FRAMEBUFFER_BINDING, framebuffer,
                 [](GLint name) { glBindFramebuffer(GL_DRAW_FRAMEBUFFER, name); });
  }
  std::vector<PutBack> steps{[framebuffer] { glBindFramebuffer(GL_FRAMEBUFFER, framebuffer); }};
  if (framebuffer != 0) {
    steps.emplace_back([colors = get_integer(GL_MAX_COLOR_ATTACHMENTS)] {
      const auto detach = [](GLenum point) { glFramebufferRenderbuffer(GL_FRAMEBUFFER, point, GL_RENDERBUFFER, 0); };
      for (GLint i = 0; i < colors; ++i) detach(GL_COLOR_ATTACHMENT0 + i);
      detach(GL_DEPTH_ATTACHMENT);
      detach(GL_STENCIL_ATTACHMENT);
    });
    for (const RenderTarget& target : targets_of(current, framebuffer)) steps.push_back(save_attachment(target));
  }
  if (!features.since(20, 30)) return all_of(std::move(steps));
  std::vector<GLenum> drawn(framebuffer == 0 ? 1 : get_integer(GL_MAX_DRAW_BUFFERS));
  for (std::size_t i = 0; i < drawn.size(); ++i) drawn[i] = get_integer(GL_DRAW_BUFFER0 + i);
  steps.emplace_back([drawn, read = get_integer(GL_READ_BUFFER), one = framebuffer == 0 && !features.profile.es] {
    one ? glDrawBuffer(drawn[0]) : glDrawBuffers(static_cast<GLsizei>(drawn.size()), drawn.data());
    glReadBuffer(read);
  });
  return all_of(std::move(steps));
}

PutBack save_program(const Features& features, GLuint program) {
  return [program, uniforms = uniforms_of(program), blocks = blocks_of(features, program)] {
    set_uniforms(program, uniforms);
    set_blocks(program, blocks);
  };
}

PutBack save_pipeline(GLuint pipeline) {
  const auto program_of = [&](GLenum name) {
    GLint program = 0;
    glGetProgramPipelineiv(pipeline, name, &program);
    return program;
  };
  std::vector<PutBack> steps{
      [=, program = program_of(GL_ACTIVE_PROGRAM)] { glActiveShaderProgram(pipeline, program); }};
  for (const auto& [stage, bit] : kStageBits) {
    steps.emplace_back(
        [pipeline, stages = bit, program = program_of(stage)] { glUseProgramStages(pipeline, stages, program); });
  }
  return all_of(std::move(steps));
}

PutBack save_texture_parameters(GLuint texture) {
  Restorer restorer;
  const GLenum target = bind_texture(texture, restorer);
  return all_of(
      {[=] { glBindTexture(target, texture); }, save_sampling(target, glGetTexParameterfv, glTexParameterfv)});
}

PutBack save_sampler(GLuint sampler) { return save_sampling(sampler, glGetSamplerParameterfv, glSamplerParameterfv); }

}  // namespace retrace
