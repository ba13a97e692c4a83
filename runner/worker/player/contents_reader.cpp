#include "player/contents_reader.hpp"

#include <cstring>

#include "gl/readback.hpp"
#include "gl/texture_targets.hpp"

namespace retrace {
namespace {

using Bytes = std::vector<std::uint8_t>;

void copy_buffer(Context& context, const Contents& wanted, Bytes& bytes, Restorer& restorer) {
  restorer.set(GL_ARRAY_BUFFER_BINDING, context.real_name(ObjectClass::buffer, wanted.name),
               [](GLint name) { glBindBuffer(GL_ARRAY_BUFFER, name); });
  if (!context.features.profile.es) return glGetBufferSubData(GL_ARRAY_BUFFER, 0, bytes.size(), bytes.data());
  const void* const mapped = glMapBufferRange(GL_ARRAY_BUFFER, 0, bytes.size(), GL_MAP_READ_BIT);
  if (mapped == nullptr) return bytes.clear();
  std::memcpy(bytes.data(), mapped, bytes.size());
  glUnmapBuffer(GL_ARRAY_BUFFER);
}

void attach_for_reading(Context& context, GLenum binding, const Contents& wanted, int layer) {
  const GLenum point = wanted.format == GL_DEPTH_STENCIL     ? GL_DEPTH_STENCIL_ATTACHMENT
                       : wanted.format == GL_DEPTH_COMPONENT ? GL_DEPTH_ATTACHMENT
                                                             : GL_COLOR_ATTACHMENT0;
  if (wanted.kind == Contents::Kind::renderbuffer) {
    return glFramebufferRenderbuffer(binding, point, GL_RENDERBUFFER,
                                     context.real_name(ObjectClass::renderbuffer, wanted.name));
  }
  const GLuint texture = context.real_name(ObjectClass::texture, wanted.name);
  if (wanted.target == GL_TEXTURE_3D || wanted.target == GL_TEXTURE_2D_ARRAY ||
      wanted.target == GL_TEXTURE_CUBE_MAP_ARRAY)
    glFramebufferTextureLayer(binding, point, texture, wanted.level, layer);
  else
    glFramebufferTexture2D(binding, point, wanted.target, texture, wanted.level);
}

void copy_image(Context& context, const Contents& wanted, Bytes& bytes, Restorer& restorer) {
  use_plain_packing(context.features, restorer);
  if (wanted.kind == Contents::Kind::texture && !context.features.profile.es) {
    if (bind_texture(context.real_name(ObjectClass::texture, wanted.name), restorer) == 0) return bytes.clear();
    for (const GLenum name : {GL_PACK_IMAGE_HEIGHT, GL_PACK_SKIP_IMAGES})
      restorer.set(name, 0, [name](GLint value) { glPixelStorei(name, value); });
    // The size of the level is the driver's to say, and `bytes` must hold it.
    const TextureLevel image = level_of(wanted.target, wanted.level);
    if (image.width != wanted.width || image.height != wanted.height || image.depth > wanted.depth)
      return bytes.clear();
    return glGetTexImage(wanted.target, wanted.level, wanted.format, wanted.type, bytes.data());
  }
  GLuint framebuffer = 0;
  if (wanted.kind != Contents::Kind::window) {
    glGenFramebuffers(1, &framebuffer);
    restorer.at_end([=] { glDeleteFramebuffers(1, &framebuffer); });
  }
  const ReadBinding binding(context.features, framebuffer);
  for (int layer = 0; layer < wanted.depth; ++layer) {
    if (framebuffer != 0) attach_for_reading(context, binding.target(), wanted, layer);
    glReadPixels(0, 0, wanted.width, wanted.height, wanted.format, wanted.type,
                 &bytes[bytes.size() / wanted.depth * layer]);
  }
}

Bytes read_contents(Context& context, const Contents& wanted) {
  const OwnCalls own(context);
  Restorer restorer;
  Bytes bytes(wanted.size);
  take_gl_errors();
  (wanted.kind == Contents::Kind::buffer ? copy_buffer : copy_image)(context, wanted, bytes, restorer);
  return take_gl_errors() ? Bytes() : bytes;
}

}  // namespace

void ContentsReader::after(const Step& step) {
  const std::vector<Contents>& wanted = player_.task().contents;
  for (; sent_ < wanted.size() && wanted[sent_].call == step.call.number; ++sent_)
    host_.send(OutputBytes{player_.can_read() ? read_contents(*player_.context(), wanted[sent_]) : Bytes()});
}

}  // namespace retrace
