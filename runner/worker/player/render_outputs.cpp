#include "player/render_outputs.hpp"

#include <algorithm>
#include <map>

#include "gl/buffer_targets.hpp"
#include "gl/readback.hpp"
#include "gl/texture_targets.hpp"

namespace retrace {
namespace {

struct TextureImage {
  GLuint texture = 0;
  GLenum target = 0;
  GLint level = 0;
  GLint layer = 0;  ///< Or the face of a cube map.
};

/// How many layers or faces the level has; 0 for a texture of a kind without any.
int layer_count(GLenum target, const TextureLevel& level) {
  if (target == GL_TEXTURE_CUBE_MAP) return 6;
  if (target == GL_TEXTURE_1D_ARRAY) return level.height;
  const bool has_depth = target == GL_TEXTURE_3D || target == GL_TEXTURE_2D_ARRAY ||
                         target == GL_TEXTURE_CUBE_MAP_ARRAY || target == GL_TEXTURE_2D_MULTISAMPLE_ARRAY;
  return has_depth ? level.depth : 0;
}

Pixels read_texture_image(Windows& windows, const TextureImage& image, bool has_layers, RenderOutput::Kind kind) {
  GLuint framebuffer = 0;
  glGenFramebuffers(1, &framebuffer);
  Restorer restorer;
  restorer.at_end([=] { glDeleteFramebuffers(1, &framebuffer); });
  const ReadBinding binding(windows.current().context->features, framebuffer);
  const GLenum point = kind == RenderOutput::Kind::color   ? GL_COLOR_ATTACHMENT0
                       : kind == RenderOutput::Kind::depth ? GL_DEPTH_ATTACHMENT
                                                           : GL_STENCIL_ATTACHMENT;
  const auto [texture, target, level, layer] = image;
  if (target == GL_TEXTURE_CUBE_MAP) {
    glFramebufferTexture2D(binding.target(), point, GL_TEXTURE_CUBE_MAP_POSITIVE_X + layer, texture, level);
  } else if (has_layers) {
    glFramebufferTextureLayer(binding.target(), point, texture, level, layer);
  } else {
    (target == GL_TEXTURE_1D ? glFramebufferTexture1D : glFramebufferTexture2D)(binding.target(), point, target,
                                                                                texture, level);
  }
  const std::vector<RenderTarget> targets = targets_of(windows.current(), framebuffer);
  if (targets.empty()) fail("the texture cannot be attached for reading");
  return read_target(windows, targets.front());
}

/// Through a copy, since the buffer itself may be mapped, or not be readable.
Pixels read_buffer_range(const BufferRange& range) {
  const OptionalWork work("read buffers");
  std::vector<std::uint8_t> bytes = read_buffer(range);
  const std::size_t words = (bytes.size() + 3) / 4;
  bytes.resize(words * 4);
  return {.width = static_cast<int>(words),
          .height = 1,
          .channels = 1,
          .kind = Pixels::Kind::unsigned_integers,
          .data = std::move(bytes)};
}

class OutputLister {
 public:
  explicit OutputLister(GlReplayer& replayer) : windows_(replayer.windows()), context_(*replayer.context()) {}

  void add_attachments(GLuint framebuffer, const UsedOutputs& used) {
    using Kind = RenderOutput::Kind;
    for (const RenderTarget& target : targets_of(windows_.current(), framebuffer)) {
      const Kind kind = target.aspect == RenderTarget::Aspect::color   ? Kind::color
                        : target.aspect == RenderTarget::Aspect::depth ? Kind::depth
                                                                       : Kind::stencil;
      if (framebuffer == 0) {
        if (kind == Kind::color || (kind == Kind::depth ? used.window_depth : used.window_stencil))
          add_target({target.name() + " of the window", kind, true}, target);
        continue;
      }
      const AttachedImage& image = target.image;
      const std::string place =
          fmt::format("{} of framebuffer {}", target.name(), traced(ObjectClass::framebuffer, framebuffer));
      if (!image.is_texture) {
        const std::uint64_t name = traced(ObjectClass::renderbuffer, image.object);
        add_target({fmt::format("{} (renderbuffer {})", place, name), kind}, target);
      } else if (is_layered(target)) {
        add_texture(place, kind, image.object, image.level, std::nullopt);
      } else {
        const GLint layer = image.face != 0 ? GLint(image.face - GL_TEXTURE_CUBE_MAP_POSITIVE_X) : image.layer;
        add_target({name_of_image(place, {image.object, 0, image.level, layer}), kind}, target);
      }
    }
  }

  void add_images() {
    for (GLint unit = 0, units = get_integer(GL_MAX_IMAGE_UNITS); unit < units; ++unit) {
      const auto setting = [unit](GLenum name) {
        GLint value = 0;
        glGetIntegeri_v(name, unit, &value);
        return value;
      };
      const GLint texture = setting(GL_IMAGE_BINDING_NAME);
      if (texture == 0 || setting(GL_IMAGE_BINDING_ACCESS) == GL_READ_ONLY) continue;
      add_texture(
          fmt::format("image unit {}", unit), RenderOutput::Kind::color, texture, setting(GL_IMAGE_BINDING_LEVEL),
          setting(GL_IMAGE_BINDING_LAYERED) != 0 ? std::nullopt : std::optional(setting(GL_IMAGE_BINDING_LAYER)));
    }
  }

  void add_buffers() {
    const std::map<GLenum, const char*> titles = {{GL_SHADER_STORAGE_BUFFER, "storage binding"},
                                                  {GL_ATOMIC_COUNTER_BUFFER, "atomic counter binding"},
                                                  {GL_TRANSFORM_FEEDBACK_BUFFER, "transform feedback binding"}};
    for (const IndexedTarget& target : kIndexedTargets) {
      const GLint count = titles.contains(target.target) ? get_integer(target.count) : 0;
      for (GLint index = 0; index < count; ++index)
        add_buffer(fmt::format("{} {}", titles.at(target.target), index), range_bound_to(target, index));
    }
  }

  std::vector<OutputSource> take() { return std::move(sources_); }

 private:
  std::uint64_t traced(ObjectClass object_class, GLuint real) { return context_.names(object_class).traced(real); }

  void add(RenderOutput facts, std::function<Pixels()> read) {
    sources_.push_back({std::move(facts), std::move(read)});
  }

  void add_target(RenderOutput facts, const RenderTarget& target) {
    facts.width = target.width;
    facts.height = target.height;
    add(std::move(facts), [&windows = windows_, target] { return read_target(windows, target); });
    sources_.back().read_part = [&windows = windows_, target](const Rect& part) {
      return read_target(windows, target, part);
    };
  }

  bool is_layered(const RenderTarget& target) const {
    if (!context_.features.since(32, 32)) return false;
    const ReadBinding binding(context_.features, target.framebuffer);
    GLint layered = 0;
    glGetFramebufferAttachmentParameteriv(binding.target(), target.point, GL_FRAMEBUFFER_ATTACHMENT_LAYERED, &layered);
    return layered != 0;
  }

  std::string name_of_image(const std::string& place, const TextureImage& image) {
    const auto part = [](const char* title, GLint number) {
      return number == 0 ? "" : fmt::format(", {} {}", title, number);
    };
    return fmt::format("{} (texture {}{}{})", place, traced(ObjectClass::texture, image.texture),
                       part("level", image.level), part("layer", image.layer));
  }

  /// One layer, or with nothing, all.
  void add_texture(const std::string& place, RenderOutput::Kind kind, GLuint texture, GLint level,
                   std::optional<GLint> only_layer) {
    Restorer restorer;
    const GLenum target = bind_texture(texture, restorer);
    if (target == 0) return;
    if (target == GL_TEXTURE_BUFFER) {
      GLint buffer = 0;
      glGetTexLevelParameteriv(target, 0, GL_TEXTURE_BUFFER_DATA_STORE_BINDING, &buffer);
      return add_buffer(place, {static_cast<GLuint>(buffer)});
    }
    const int layers = layer_count(target, level_of(target, level));
    for (GLint layer = 0; layer < std::max(layers, 1); ++layer) {
      if (layers > 0 && only_layer && layer != *only_layer) continue;
      const TextureImage image{texture, target, level, layer};
      add({name_of_image(place, image), kind},
          [&windows = windows_, image, layers, kind] { return read_texture_image(windows, image, layers > 0, kind); });
    }
  }

  void add_buffer(const std::string& place, const BufferRange& range) {
    if (range.buffer == 0) return;
    const std::string start = range.offset == 0 ? "" : fmt::format(" from byte {}", range.offset);
    add({fmt::format("{} (buffer {}{})", place, traced(ObjectClass::buffer, range.buffer), start),
         RenderOutput::Kind::buffer},
        [range] { return read_buffer_range(range); });
  }

  Windows& windows_;
  Context& context_;
  std::vector<OutputSource> sources_;
};

}  // namespace

std::vector<OutputSource> list_outputs(GlReplayer& replayer, const UsedOutputs& used, Render kind,
                                       std::optional<std::uint64_t> framebuffer) {
  Context& context = *replayer.context();
  OutputLister lister(replayer);
  if (kind != Render::dispatch) {
    lister.add_attachments(framebuffer ? context.real_name(ObjectClass::framebuffer, *framebuffer)
                                       : bound_draw_framebuffer(context.features),
                           used);
  }
  if (used.images) lister.add_images();
  if (used.buffers) lister.add_buffers();
  // Without a barrier, what shaders stored need not be there to read.
  if ((used.images || used.buffers) && context.features.since(42, 31)) glMemoryBarrier(GL_ALL_BARRIER_BITS);
  return lister.take();
}

}  // namespace retrace
