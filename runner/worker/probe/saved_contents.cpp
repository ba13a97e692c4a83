// What buffers and images hold. Each gets a twin in the driver, so that putting it back is one copy there.
#include <algorithm>

#include "gl/messages.hpp"
#include "gl/readback.hpp"
#include "gl/texture_targets.hpp"
#include "probe/saved_state.hpp"

namespace retrace {
namespace {

GLuint new_object(Context& context, ObjectClass object_class, void (*generate)(GLsizei, GLuint*)) {
  GLuint name = 0;
  generate(1, &name);
  context.reserve(object_class, name);
  return name;
}

bool copies_images(const Features& features) {
  return features.since(43, 32) || features.offers_any("GL_ARB_copy_image GL_EXT_copy_image GL_OES_copy_image");
}

GLint buffer_setting(GLenum name) {
  GLint value = 0;
  glGetBufferParameteriv(GL_COPY_WRITE_BUFFER, name, &value);
  return value;
}

/// A format and a type that go with the internal format of the bound texture's level. ES derives an unsized internal
/// format from them, so they must be right although no pixels are given.
std::pair<GLenum, GLenum> transfer_for(GLenum target, const TextureLevel& image) {
  const auto setting = [&](GLenum name) {
    GLint value = 0;
    glGetTexLevelParameteriv(target == GL_TEXTURE_CUBE_MAP ? GL_TEXTURE_CUBE_MAP_POSITIVE_X : target, image.level, name,
                             &value);
    return value;
  };
  if (const GLint depth = setting(GL_TEXTURE_DEPTH_SIZE); depth > 0) {
    const bool is_float = setting(GL_TEXTURE_DEPTH_TYPE) == GL_FLOAT;
    if (setting(GL_TEXTURE_STENCIL_SIZE) > 0) {
      return {GL_DEPTH_STENCIL, is_float ? GL_FLOAT_32_UNSIGNED_INT_24_8_REV : GL_UNSIGNED_INT_24_8};
    }
    return {GL_DEPTH_COMPONENT, is_float ? GL_FLOAT : depth == 16 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT};
  }
  const GLint kind = setting(GL_TEXTURE_RED_TYPE);
  const GLint bits = setting(GL_TEXTURE_RED_SIZE);
  const bool has_alpha = setting(GL_TEXTURE_ALPHA_SIZE) > 0;
  const int channels = has_alpha                            ? 4
                       : setting(GL_TEXTURE_BLUE_SIZE) > 0  ? 3
                       : setting(GL_TEXTURE_GREEN_SIZE) > 0 ? 2
                                                            : 1;
  if (kind == GL_INT || kind == GL_UNSIGNED_INT) {
    constexpr GLenum kFormats[] = {GL_RED_INTEGER, GL_RG_INTEGER, GL_RGB_INTEGER, GL_RGBA_INTEGER};
    const GLenum signed_type = bits == 8 ? GL_BYTE : bits == 16 ? GL_SHORT : GL_INT;
    return {kFormats[channels - 1], signed_type + (kind == GL_UNSIGNED_INT ? 1 : 0)};
  }
  constexpr GLenum kFormats[] = {GL_RED, GL_RG, GL_RGB, GL_RGBA};
  const GLenum own = image.internal_format;
  const bool is_unsized = (own >= GL_ALPHA && own <= GL_LUMINANCE_ALPHA) || own == GL_BGRA;
  const GLenum format = is_unsized ? own : kFormats[channels - 1];
  if (kind == GL_FLOAT) return {format, bits == 16 ? GL_HALF_FLOAT : GL_FLOAT};
  if (bits == 4 || bits == 5) {
    return {format, bits == 4   ? GL_UNSIGNED_SHORT_4_4_4_4
                    : has_alpha ? GL_UNSIGNED_SHORT_5_5_5_1
                                : GL_UNSIGNED_SHORT_5_6_5};
  }
  return {format, bits == 10 && has_alpha ? GL_UNSIGNED_INT_2_10_10_10_REV : GL_UNSIGNED_BYTE};
}

/// Gives the bound texture this level, without contents.
void define_level(GLenum target, const TextureLevel& image, std::pair<GLenum, GLenum> transfer) {
  Restorer restorer;
  restorer.set(GL_PIXEL_UNPACK_BUFFER_BINDING, 0, [](GLint buffer) { glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer); });
  const auto [format, type] = transfer;
  const auto [level, width, height, depth, samples, internal] = image;
  if (target == GL_TEXTURE_2D_MULTISAMPLE)
    return glTexStorage2DMultisample(target, samples, internal, width, height, GL_TRUE);
  if (target == GL_TEXTURE_2D_MULTISAMPLE_ARRAY) {
    return glTexStorage3DMultisample(target, samples, internal, width, height, depth, GL_TRUE);
  }
  if (target == GL_TEXTURE_1D) return glTexImage1D(target, level, internal, width, 0, format, type, nullptr);
  if (target == GL_TEXTURE_3D || target == GL_TEXTURE_2D_ARRAY || target == GL_TEXTURE_CUBE_MAP_ARRAY) {
    return glTexImage3D(target, level, internal, width, height, depth, 0, format, type, nullptr);
  }
  const bool is_cube = target == GL_TEXTURE_CUBE_MAP;
  for (int face = 0; face < (is_cube ? 6 : 1); ++face) {
    glTexImage2D(is_cube ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + face : target, level, internal, width, height, 0, format,
                 type, nullptr);
  }
}

/// Only a complete texture can be copied, and these settings make the bound one as complete as it can be.
void make_complete(GLenum target, Restorer& restorer) {
  constexpr std::pair<GLenum, GLint> kSettings[] = {
      {GL_TEXTURE_MIN_FILTER, GL_NEAREST}, {GL_TEXTURE_MAG_FILTER, GL_NEAREST}, {GL_TEXTURE_BASE_LEVEL, 0}};
  const auto set = [&](GLenum name, GLint value) {
    GLint before = value;
    glGetTexParameteriv(target, name, &before);
    if (before == value) return;
    glTexParameteri(target, name, value);
    restorer.at_end([=] { glTexParameteri(target, name, before); });
  };
  for (const auto& [name, value] : kSettings) set(name, value);
}

void copy_level(GLenum target, GLuint from, GLuint to, const TextureLevel& image) {
  const bool rows_are_layers = target == GL_TEXTURE_1D_ARRAY;
  const GLint depth = target == GL_TEXTURE_CUBE_MAP ? 6 : rows_are_layers ? image.height : std::max(image.depth, 1);
  glCopyImageSubData(from, target, image.level, 0, 0, 0, to, target, image.level, 0, 0, 0, image.width,
                     rows_are_layers ? 1 : image.height, depth);
}

}  // namespace

PutBack save_buffer(Context& context, Mappings& mappings, GLuint buffer) {
  if (!context.features.since(31, 30) || glIsBuffer(buffer) == GL_FALSE) return [] {};
  const auto bind = [](Restorer& restorer, GLuint read, GLuint write) {
    restorer.set(GL_COPY_READ_BUFFER_BINDING, read, [](GLint name) { glBindBuffer(GL_COPY_READ_BUFFER, name); });
    restorer.set(GL_COPY_WRITE_BUFFER_BINDING, write, [](GLint name) { glBindBuffer(GL_COPY_WRITE_BUFFER, name); });
  };
  const GLuint twin = new_object(context, ObjectClass::buffer, glGenBuffers);
  Restorer restorer;
  bind(restorer, twin, buffer);
  const GLint size = buffer_setting(GL_BUFFER_SIZE);
  const GLint usage = buffer_setting(GL_BUFFER_USAGE);
  const bool was_mapped = buffer_setting(GL_BUFFER_MAPPED) != 0;
  glBufferData(GL_COPY_READ_BUFFER, size, nullptr, GL_STATIC_COPY);
  glCopyBufferSubData(GL_COPY_WRITE_BUFFER, GL_COPY_READ_BUFFER, 0, 0, size);
  if (was_mapped) glFinish();  // The trace is about to write to the same memory.
  return [=, &context, &mappings] {
    Restorer bindings;
    bind(bindings, twin, buffer);
    if (!was_mapped && buffer_setting(GL_BUFFER_MAPPED) != 0) {
      mappings.remove(context.group.get(), buffer);
      glUnmapBuffer(GL_COPY_WRITE_BUFFER);
    }
    if (buffer_setting(GL_BUFFER_SIZE) != size) glBufferData(GL_COPY_WRITE_BUFFER, size, nullptr, usage);
    glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, size);
    if (was_mapped) glFinish();
  };
}

PutBack save_texture_images(Context& context, GLuint texture) {
  if (!copies_images(context.features)) return [] {};
  Restorer restorer;
  const GLenum target = bind_texture(texture, restorer);
  if (target == 0 || target == GL_TEXTURE_BUFFER) return [] {};
  make_complete(target, restorer);
  const std::vector<TextureLevel> levels = levels_of(target);
  std::vector<std::pair<GLenum, GLenum>> transfers;
  transfers.reserve(levels.size());
  for (const TextureLevel& image : levels) transfers.push_back(transfer_for(target, image));

  const GLuint twin = new_object(context, ObjectClass::texture, glGenTextures);
  glBindTexture(target, twin);
  glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexParameteri(target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  glTexParameteri(target, GL_TEXTURE_MAX_LEVEL, levels.empty() ? 0 : levels.back().level);
  for (std::size_t i = 0; i < levels.size(); ++i) define_level(target, levels[i], transfers[i]);
  glBindTexture(target, texture);
  for (const TextureLevel& image : levels) copy_level(target, texture, twin, image);
  return [=] {
    glBindTexture(target, texture);
    Restorer settings;
    make_complete(target, settings);
    for (std::size_t i = 0; i < levels.size(); ++i) {
      if (level_of(target, levels[i].level) != levels[i]) define_level(target, levels[i], transfers[i]);
    }
    for (const TextureLevel& image : levels) copy_level(target, twin, texture, image);
  };
}

PutBack save_renderbuffer(Context& context, GLuint renderbuffer) {
  if (!copies_images(context.features)) return [] {};
  Restorer restorer;
  restorer.at_end([before = get_integer(GL_RENDERBUFFER_BINDING)] { glBindRenderbuffer(GL_RENDERBUFFER, before); });
  const auto measure = [renderbuffer] {
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    const auto setting = [](GLenum name) {
      GLint value = 0;
      glGetRenderbufferParameteriv(GL_RENDERBUFFER, name, &value);
      return value;
    };
    return TextureLevel{
        0, setting(GL_RENDERBUFFER_WIDTH),   setting(GL_RENDERBUFFER_HEIGHT),
        1, setting(GL_RENDERBUFFER_SAMPLES), static_cast<GLenum>(setting(GL_RENDERBUFFER_INTERNAL_FORMAT))};
  };
  const TextureLevel image = measure();
  const auto define = [image] {
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, image.samples, image.internal_format, image.width, image.height);
  };
  const GLuint twin = new_object(context, ObjectClass::renderbuffer, glGenRenderbuffers);
  glBindRenderbuffer(GL_RENDERBUFFER, twin);
  define();
  copy_level(GL_RENDERBUFFER, renderbuffer, twin, image);
  return [=] {
    if (measure() != image) define();
    copy_level(GL_RENDERBUFFER, twin, renderbuffer, image);
  };
}

PutBack save_window(const Current& current) {
  Context& context = *current.context;
  const std::vector<RenderTarget> targets = targets_of(current, 0);
  if (targets.empty() || !context.features.read_framebuffer) return [] {};
  const auto bind = [](Restorer& restorer, GLuint read, GLuint draw) {
    restorer.set(GL_READ_FRAMEBUFFER_BINDING, read, [](GLint name) { glBindFramebuffer(GL_READ_FRAMEBUFFER, name); });
    restorer.set(GL_DRAW_FRAMEBUFFER_BINDING, draw, [](GLint name) { glBindFramebuffer(GL_DRAW_FRAMEBUFFER, name); });
  };
  const auto copy = [bind, &features = context.features, color = targets[0]](GLuint from, GLuint to) {
    Restorer restorer;
    bind(restorer, from, to);
    use_plain_blits(features, restorer);
    glBlitFramebuffer(0, 0, color.width, color.height, 0, 0, color.width, color.height,
                      GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT, GL_NEAREST);
  };
  const GLuint twin = new_object(context, ObjectClass::framebuffer, glGenFramebuffers);
  Restorer restorer;
  bind(restorer, twin, twin);
  restorer.at_end([before = get_integer(GL_RENDERBUFFER_BINDING)] { glBindRenderbuffer(GL_RENDERBUFFER, before); });
  for (const RenderTarget& target : std::span(targets).first(std::min<std::size_t>(targets.size(), 2))) {
    const GLuint renderbuffer = new_object(context, ObjectClass::renderbuffer, glGenRenderbuffers);
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, target.samples, target.internal_format, target.width,
                                     target.height);
    const bool is_color = target.aspect == RenderTarget::Aspect::color;
    const GLenum other =
        target.internal_format == GL_DEPTH24_STENCIL8 ? GL_DEPTH_STENCIL_ATTACHMENT : GL_DEPTH_ATTACHMENT;
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, is_color ? GL_COLOR_ATTACHMENT0 : other, GL_RENDERBUFFER, renderbuffer);
  }
  copy(0, twin);
  return [=] { copy(twin, 0); };
}

}  // namespace retrace
