// The buffers that a window of the recording had, and a pbuffer lacks: a front buffer, and the images of a texture.
#include <algorithm>
#include <utility>

#include "gl/texture_targets.hpp"
#include "gl/windows.hpp"

namespace retrace {
namespace {

constexpr GLbitfield kDepthAndStencil = GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT;

}  // namespace

std::shared_ptr<Drawable> Windows::swapped_by(const window::Swap& swap) const {
  const auto named = drawables_.find(swap.drawable);
  if (named != drawables_.end() && named->second->surface) return named->second;
  // GLX and WGL let any thread swap a window, also one without a context.
  return current_.context ? back_of(current_.draw) : last_window_.lock();
}

/// The context that is best placed to read a window.
Current Windows::context_with(const std::shared_ptr<Drawable>& window) const {
  if (window == back_of(current_.draw)) return current_;
  for (const auto& context : {window->last_context.lock(), current_.context, last_with_window_.lock()}) {
    if (context && context->format == window->format) return {context, window, window};
  }
  return {};
}

Current Windows::prepare_to_show(const window::Swap& swap) {
  const auto window = swapped_by(swap);
  if (!window) return current_;
  Current source = context_with(window);
  if (!source.context) return source;
  source.draw = window;
  if (swap.parts.empty() || source.context->is_busy()) return source;
  borrow(source, [&] {
    if (!has_front(window)) return;
    copy(*window, *window->front, GL_COLOR_BUFFER_BIT, swap.parts);
    source.draw = window->front;
  });
  return source;
}

/// Makes it at the first need.
bool Windows::has_front(const std::shared_ptr<Drawable>& window) {
  if (!window || !current_.context || !history_.with_front.contains(window->id)) return false;
  const Features& features = current_.context->features;
  if (!features.read_framebuffer || (features.profile.es && window->format.samples > 0)) return false;  // No blit.
  if (!window->front) {
    window->front = make_twin(*window);
    window->front->back = window;
  }
  return true;
}

/// A blank surface of the same size and format.
std::shared_ptr<Drawable> Windows::make_twin(const Drawable& drawable) {
  auto twin = std::make_shared<Drawable>(Drawable{drawable.id, drawable.srgb, drawable.width, drawable.height});
  const auto [width, height] = final_size(drawable);
  twin->format = drawable.format;
  twin->surface = system_.create_surface(twin->format, width, height, twin->srgb || current_.context->visual.srgb);
  in_own_context(*twin, *twin, [] { glClear(GL_COLOR_BUFFER_BIT); });
  return twin;
}

/// With no parts, it copies all.
void Windows::copy(const Drawable& from, const Drawable& to, GLbitfield mask, std::vector<Rect> parts) {
  const auto [width, height] = final_size(from);
  if (parts.empty()) parts.push_back({0, 0, width, height});
  in_own_context(to, from, [&] {
    for (const Rect& part : parts) {
      const int right = part.x + std::max(part.width, 0);
      const int top = part.y + std::max(part.height, 0);
      glBlitFramebuffer(part.x, part.y, right, top, part.x, part.y, right, top, mask, GL_NEAREST);
    }
  });
}

void Windows::choose_buffers(const BufferChoice& choice) {
  Current wanted{current_.context, back_of(current_.draw), back_of(current_.read)};
  if (choice.reads_front && has_front(wanted.read)) wanted.read = wanted.read->front;
  if (const auto window = wanted.draw; has_front(window)) {
    if (choice.drew_both) copy(*window, *window->front, GL_COLOR_BUFFER_BIT);
    if (choice.draws_front) wanted.draw = window->front;
    if (std::exchange(window->is_depth_in_front, choice.draws_front) != choice.draws_front)
      copy(choice.draws_front ? *window : *window->front, *wanted.draw, kDepthAndStencil);
  }
  threads_[thread_] = wanted;
  activate(wanted);
}

void Windows::handle(const window::ChooseFace& event) {
  const auto pbuffer = drawable_for(event.drawable);
  if (!pbuffer || pbuffer->texture.target != GL_TEXTURE_CUBE_MAP) return;
  const int before = std::exchange(pbuffer->face, event.face);
  const Current user = context_with(pbuffer);
  if (before == event.face || !user.context) return;
  borrow(user, [&] {
    for (const int face : {before, event.face}) {
      if (!pbuffer->faces[face]) pbuffer->faces[face] = make_twin(*pbuffer);
    }
    copy(*pbuffer, *pbuffer->faces[before], GL_COLOR_BUFFER_BIT);
    copy(*pbuffer->faces[event.face], *pbuffer, GL_COLOR_BUFFER_BIT);
  });
}

void Windows::handle(const window::BindTexImage& event) {
  const auto source = drawable_for(event.drawable);
  if (!current_.context || !source) return;
  if (!source->surface) borrow({current_.context, source, source}, [] {});
  window::PbufferTexture texture = source->texture;
  if (source->format.alpha_bits == 0) texture.format = GL_RGB;
  if (event.is_depth) texture.format = GL_DEPTH_COMPONENT;
  if (texture.target != GL_TEXTURE_CUBE_MAP) return copy_to_texture(*source, texture.target, texture);
  for (int face = 0; face < std::ssize(source->faces); ++face) {
    const auto& kept = face == source->face ? source : source->faces[face];
    copy_to_texture(kept ? *kept : *source, GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, texture);
  }
}

/// The pbuffer's format may be one that the current context cannot read.
void Windows::copy_to_texture(const Drawable& source, GLenum target, const window::PbufferTexture& texture) {
  const GLuint bound = texture_bound_to(texture.target);
  in_own_context(source, source, [&] {
    glBindTexture(texture.target, bound);
    if (target == GL_TEXTURE_1D) {
      glCopyTexImage1D(target, 0, texture.format, 0, 0, source.width, 0);
    } else {
      glCopyTexImage2D(target, 0, texture.format, 0, 0, source.width, source.height, 0);
    }
    glBindTexture(texture.target, 0);
  });
  glBindTexture(texture.target, bound);  // GL shows another context's changes only after this.
}

}  // namespace retrace
