#include "gl/attachments.hpp"

#include <algorithm>

#include "gl/enum_names.hpp"
#include "gl/messages.hpp"
#include "gl/texture_targets.hpp"

namespace retrace {
namespace {

using Aspect = RenderTarget::Aspect;

void measure_renderbuffer(GLuint renderbuffer, RenderTarget& target) {
  const auto setting = [](GLenum name) {
    GLint value = 0;
    glGetRenderbufferParameteriv(GL_RENDERBUFFER, name, &value);
    return value;
  };
  const GLint before = get_integer(GL_RENDERBUFFER_BINDING);
  glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
  target.width = setting(GL_RENDERBUFFER_WIDTH);
  target.height = setting(GL_RENDERBUFFER_HEIGHT);
  target.samples = setting(GL_RENDERBUFFER_SAMPLES);
  target.internal_format = setting(GL_RENDERBUFFER_INTERNAL_FORMAT);
  glBindRenderbuffer(GL_RENDERBUFFER, before);
}

void measure_texture(const Context& context, GLuint texture, GLint level, GLenum face, RenderTarget& target) {
  if (!context.features.texture_level_queries) {
    const auto size = context.group->texture_sizes.find({texture, level});
    if (size != context.group->texture_sizes.end()) std::tie(target.width, target.height) = size->second;
    return;
  }
  Restorer restorer;
  const GLenum kind = bind_texture(texture, restorer);
  if (kind == 0) return;
  const TextureLevel image = level_of(face != 0 ? face : kind, level);
  target.width = image.width;
  target.height = kind == GL_TEXTURE_1D_ARRAY ? 1 : image.height;
  target.samples = image.samples;
  target.internal_format = image.internal_format;
}

/// For a driver that does not tell.
GLenum component_type_of(GLenum internal_format) {
  const std::string name = enum_name(internal_format);
  if (name.ends_with("UI")) return GL_UNSIGNED_INT;
  return name.ends_with('I') ? GL_INT : name.ends_with('F') ? GL_FLOAT : GL_UNSIGNED_NORMALIZED;
}

std::optional<RenderTarget> attached_at(const Context& context, GLenum binding, RenderTarget target) {
  const auto setting = [&](GLenum name) {
    GLint value = 0;
    glGetFramebufferAttachmentParameteriv(binding, target.point, name, &value);
    return value;
  };
  const GLint kind = setting(GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE);
  if (kind == GL_NONE) return std::nullopt;
  AttachedImage& image = target.image;
  image = {.object = static_cast<GLuint>(setting(GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME)),
           .is_texture = kind == GL_TEXTURE};
  if (image.is_texture) {
    image.level = setting(GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL);
    image.face = setting(GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE);
    image.layer = setting(GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER);
    measure_texture(context, image.object, image.level, image.face, target);
  } else {
    measure_renderbuffer(image.object, target);
  }
  if (target.width <= 0 || target.height <= 0) return std::nullopt;
  const GLint type = setting(GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE);
  target.component_type = type != 0 ? type : component_type_of(target.internal_format);
  return target;
}

GLenum color_format_of(const PixelFormat& format) {
  if (format.red_bits == 5) return GL_RGB565;
  if (format.red_bits == 10) return GL_RGB10_A2;
  return format.alpha_bits > 0 ? GL_RGBA8 : GL_RGB8;
}

GLenum depth_format_of(const PixelFormat& format) {
  if (format.stencil_bits > 0) return GL_DEPTH24_STENCIL8;
  if (format.depth_bits == 16) return GL_DEPTH_COMPONENT16;
  return format.depth_bits == 32 ? GL_DEPTH_COMPONENT32 : GL_DEPTH_COMPONENT24;
}

std::vector<RenderTarget> window_targets(const Current& current) {
  if (!current.draw) return {};
  const Drawable& window = *current.draw;
  const bool srgb = window.srgb || current.context->visual.srgb;
  const auto target = [&](GLenum point, Aspect aspect, GLenum internal) {
    return RenderTarget{
        0, point, aspect, std::max(window.width, 1), std::max(window.height, 1), window.format.samples, internal};
  };
  const PixelFormat& format = window.format;
  std::vector targets = {target(GL_BACK, Aspect::color, srgb ? GL_SRGB8_ALPHA8 : color_format_of(format))};
  if (format.depth_bits > 0) targets.push_back(target(GL_DEPTH, Aspect::depth, depth_format_of(format)));
  if (format.stencil_bits > 0) targets.push_back(target(GL_STENCIL, Aspect::stencil, GL_DEPTH24_STENCIL8));
  return targets;
}

}  // namespace

std::string RenderTarget::name() const {
  if (aspect != Aspect::color) return aspect == Aspect::depth ? "depth" : "stencil";
  return fmt::format("color{}", framebuffer == 0 ? 0 : point - GL_COLOR_ATTACHMENT0);
}

std::string RenderTarget::format_name() const { return internal_format == 0 ? "unknown" : enum_name(internal_format); }

ReadBinding::ReadBinding(const Features& features, GLuint framebuffer)
    : target_(features.read_framebuffer ? GL_READ_FRAMEBUFFER : GL_FRAMEBUFFER) {
  if (!features.framebuffers) return;
  const GLuint bound = get_integer(features.read_framebuffer ? GL_READ_FRAMEBUFFER_BINDING : GL_FRAMEBUFFER_BINDING);
  if (bound == framebuffer) return;
  before_ = bound;
  glBindFramebuffer(target_, framebuffer);
}

ReadBinding::~ReadBinding() {
  if (before_) glBindFramebuffer(target_, *before_);
}

GLuint bound_draw_framebuffer(const Features& features) {
  return features.framebuffers ? get_integer(GL_DRAW_FRAMEBUFFER_BINDING) : 0;
}

std::vector<RenderTarget> targets_of(const Current& current, GLuint framebuffer) {
  if (framebuffer == 0) return window_targets(current);
  const Context& context = *current.context;
  const ReadBinding binding(context.features, framebuffer);
  std::vector<RenderTarget> targets;
  const auto look_at = [&](GLenum point, Aspect aspect) {
    if (const auto target = attached_at(context, binding.target(), {framebuffer, point, aspect}))
      targets.push_back(*target);
  };
  const GLint colors = std::clamp(get_integer(GL_MAX_COLOR_ATTACHMENTS), 1, 32);
  for (GLint i = 0; i < colors; ++i) look_at(GL_COLOR_ATTACHMENT0 + i, Aspect::color);
  look_at(GL_DEPTH_ATTACHMENT, Aspect::depth);
  look_at(GL_STENCIL_ATTACHMENT, Aspect::stencil);
  return targets;
}

RenderTarget visible_target(const Current& current, bool window) {
  const Features& features = current.context->features;
  const GLuint framebuffer = window ? 0 : bound_draw_framebuffer(features);
  const std::vector<RenderTarget> targets = targets_of(current, framebuffer);
  if (targets.empty()) {
    fail("there is no picture: {}",
         framebuffer == 0 ? "the context has no window" : "nothing is attached to the bound framebuffer");
  }
  if (framebuffer == 0) {
    RenderTarget shown = targets.front();
    const bool can_ask =
        current.context->group->has_set_read_state && !features.profile.es && bound_draw_framebuffer(features) == 0;
    const GLint drawn = can_ask ? get_integer(GL_DRAW_BUFFER) : GL_BACK;
    if (drawn == GL_FRONT || drawn == GL_FRONT_LEFT) shown.point = GL_FRONT;
    return shown;
  }
  const GLint buffers = get_integer(GL_MAX_DRAW_BUFFERS);
  for (GLint i = 0; i < buffers; ++i) {
    const GLenum drawn = get_integer(GL_DRAW_BUFFER0 + i);
    for (const RenderTarget& target : targets) {
      if (target.point == drawn) return target;
    }
  }
  const auto depth = std::find_if(targets.begin(), targets.end(),
                                  [](const RenderTarget& target) { return target.aspect == Aspect::depth; });
  return buffers > 0 && depth != targets.end() ? *depth : targets.front();
}

}  // namespace retrace
