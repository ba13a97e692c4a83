#include "gl/readback.hpp"

#include <algorithm>
#include <cstring>

#include "gl/messages.hpp"

namespace retrace {
namespace {

using Aspect = RenderTarget::Aspect;

void use_plain_transfer(Restorer& restorer) {
  const auto set = [&](GLenum name, GLfloat value) {
    GLfloat before = value;
    glGetFloatv(name, &before);
    if (before == value) return;
    glPixelTransferf(name, value);
    restorer.at_end([=] { glPixelTransferf(name, before); });
  };
  for (const GLenum scale : {GL_RED_SCALE, GL_GREEN_SCALE, GL_BLUE_SCALE, GL_ALPHA_SCALE, GL_DEPTH_SCALE})
    set(scale, 1);
  for (const GLenum other : {GL_RED_BIAS, GL_GREEN_BIAS, GL_BLUE_BIAS, GL_ALPHA_BIAS, GL_DEPTH_BIAS, GL_INDEX_SHIFT,
                             GL_INDEX_OFFSET, GL_MAP_COLOR, GL_MAP_STENCIL}) {
    set(other, 0);
  }
}

/// Blits the samples of the target, which is bound for reading, into a framebuffer of ours, and binds that instead.
void resolve(const Features& features, const RenderTarget& target, Restorer& restorer) {
  GLuint renderbuffer = 0;
  GLuint framebuffer = 0;
  glGenRenderbuffers(1, &renderbuffer);
  glGenFramebuffers(1, &framebuffer);
  restorer.at_end([=] {
    glDeleteFramebuffers(1, &framebuffer);
    glDeleteRenderbuffers(1, &renderbuffer);
  });
  restorer.set(GL_RENDERBUFFER_BINDING, renderbuffer, [](GLint name) { glBindRenderbuffer(GL_RENDERBUFFER, name); });
  restorer.set(GL_DRAW_FRAMEBUFFER_BINDING, framebuffer,
               [](GLint name) { glBindFramebuffer(GL_DRAW_FRAMEBUFFER, name); });
  glRenderbufferStorage(GL_RENDERBUFFER, target.internal_format, target.width, target.height);
  const bool is_color = target.aspect == Aspect::color;
  const bool is_depth = target.aspect == Aspect::depth;
  const GLenum point = is_color ? GL_COLOR_ATTACHMENT0 : is_depth ? GL_DEPTH_ATTACHMENT : GL_STENCIL_ATTACHMENT;
  glFramebufferRenderbuffer(GL_DRAW_FRAMEBUFFER, point, GL_RENDERBUFFER, renderbuffer);

  use_plain_blits(features, restorer);
  take_gl_errors();
  glBlitFramebuffer(0, 0, target.width, target.height, 0, 0, target.width, target.height,
                    is_color   ? GL_COLOR_BUFFER_BIT
                    : is_depth ? GL_DEPTH_BUFFER_BIT
                               : GL_STENCIL_BUFFER_BIT,
                    GL_NEAREST);
  if (take_gl_errors()) return;  // ES blits between equal formats only. The target is then read as it is.
  restorer.set(GL_READ_FRAMEBUFFER_BINDING, framebuffer,
               [](GLint name) { glBindFramebuffer(GL_READ_FRAMEBUFFER, name); });
}

/// False if the driver refuses this format and type. A layer may do that without an error, by writing nothing.
bool read_as(Pixels& pixels, GLenum format, GLenum type, Pixels::Kind kind) {
  pixels.kind = kind;
  pixels.data.resize(static_cast<std::size_t>(pixels.width) * pixels.height * pixels.channels *
                     (kind == Pixels::Kind::bytes ? 1 : 4));
  const auto first = std::span(pixels.data).first(std::min<std::size_t>(pixels.data.size(), 4));
  for (const std::uint8_t mark : {0xA7, 0x58}) {  // The first pixel may really have one of these values.
    std::ranges::fill(first, mark);
    take_gl_errors();
    glReadPixels(pixels.left, pixels.bottom, pixels.width, pixels.height, format, type, pixels.data.data());
    if (take_gl_errors()) return false;
    if (std::ranges::count(first, mark) != std::ssize(first)) return true;
  }
  return false;
}

/// ES reads depth, and colours that are signed or deeper than 8 bits, only in the type in which they are stored.
template <class Stored>
bool read_normalized_as(Pixels& pixels, GLenum format, GLenum type) {
  if (!read_as(pixels, format, type, Pixels::Kind::floats)) return false;
  for (std::size_t i = pixels.data.size() / sizeof(float); i-- > 0;) {
    Stored stored = 0;
    std::memcpy(&stored, &pixels.data[i * sizeof stored], sizeof stored);
    const auto level = static_cast<float>(static_cast<double>(stored) / std::numeric_limits<Stored>::max());
    std::memcpy(&pixels.data[i * sizeof level], &level, sizeof level);
  }
  return true;
}

bool read_values(Pixels& pixels, const RenderTarget& target) {
  using Kind = Pixels::Kind;
  if (target.aspect == Aspect::stencil) {
    const OptionalWork work("read stencil");
    return read_as(pixels, GL_STENCIL_INDEX, GL_UNSIGNED_BYTE, Kind::bytes);
  }
  if (target.aspect == Aspect::depth) {
    const OptionalWork work("read depth");
    return read_as(pixels, GL_DEPTH_COMPONENT, GL_FLOAT, Kind::floats) ||
           read_normalized_as<GLuint>(pixels, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT) ||
           read_normalized_as<GLushort>(pixels, GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT);
  }
  if (target.component_type == GL_INT) return read_as(pixels, GL_RGBA_INTEGER, GL_INT, Kind::signed_integers);
  if (target.component_type == GL_UNSIGNED_INT) {
    return read_as(pixels, GL_RGBA_INTEGER, GL_UNSIGNED_INT, Kind::unsigned_integers);
  }
  const bool is_float = target.component_type == GL_FLOAT;
  if (is_float && read_as(pixels, GL_RGBA, GL_FLOAT, Kind::floats)) return true;
  if (read_as(pixels, GL_RGBA, GL_UNSIGNED_BYTE, Kind::bytes)) return true;
  const OptionalWork work("read colours that are signed or deeper than 8 bits");
  return read_as(pixels, GL_RGBA, GL_FLOAT, Kind::floats) ||
         read_normalized_as<GLushort>(pixels, GL_RGBA, GL_UNSIGNED_SHORT) ||
         read_normalized_as<GLshort>(pixels, GL_RGBA, GL_SHORT) || read_normalized_as<GLbyte>(pixels, GL_RGBA, GL_BYTE);
}

Pixels read_current(const Context& context, const RenderTarget& target, const Rect& part) {
  const Features& features = context.features;
  if (std::int64_t{target.width} * target.height > kMaxImagePixels) {
    fail("a picture of {}x{} is past the limit of {} pixels", target.width, target.height, kMaxImagePixels);
  }
  const ReadBinding binding(features, target.framebuffer);
  if (target.framebuffer != 0 && glCheckFramebufferStatus(binding.target()) != GL_FRAMEBUFFER_COMPLETE) {
    fail("there is no picture: the framebuffer is incomplete");
  }
  Restorer restorer;
  const bool is_set = context.group->has_set_read_state;
  if (is_set || target.aspect == Aspect::stencil) use_plain_packing(features, restorer);
  const bool is_read_at_first = target.framebuffer == 0 || target.point == GL_COLOR_ATTACHMENT0;
  if (target.aspect == Aspect::color && (is_set || !is_read_at_first) && features.since(10, 30)) {
    restorer.set(GL_READ_BUFFER, target.point, [](GLint buffer) { glReadBuffer(buffer); });
  }
  // A read from a window should resolve by itself, but llvmpipe's gives the first sample.
  if (target.samples > 0 && (target.framebuffer != 0 || features.read_framebuffer)) resolve(features, target, restorer);
  Pixels pixels{.left = part.x,
                .bottom = target.height - part.y - part.height,
                .width = part.width,
                .height = part.height,
                .channels = target.aspect == Aspect::color ? 4 : 1};
  if (!read_values(pixels, target)) {
    throw Unreadable(
        fmt::format("the driver refuses to read the {} attachment ({})", target.name(), target.format_name()));
  }
  return pixels;
}

}  // namespace

void use_plain_packing(const Features& features, Restorer& restorer) {
  const auto store = [&](GLenum name, GLint value) {
    restorer.set(name, value, [name](GLint setting) { glPixelStorei(name, setting); });
  };
  store(GL_PACK_ALIGNMENT, 1);
  if (features.since(10, 30) || features.has("GL_NV_pack_subimage")) {
    for (const GLenum name : {GL_PACK_ROW_LENGTH, GL_PACK_SKIP_ROWS, GL_PACK_SKIP_PIXELS}) store(name, 0);
  }
  if (!features.profile.es) {
    for (const GLenum name : {GL_PACK_SWAP_BYTES, GL_PACK_IMAGE_HEIGHT, GL_PACK_SKIP_IMAGES}) store(name, 0);
  }
  if (features.has("GL_MESA_pack_invert")) store(GL_PACK_INVERT_MESA, 0);
  if (features.has("GL_ANGLE_pack_reverse_row_order")) store(GL_PACK_REVERSE_ROW_ORDER_ANGLE, 0);
  if (features.pixel_buffers) {
    restorer.set(GL_PIXEL_PACK_BUFFER_BINDING, 0, [](GLint buffer) { glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer); });
  }
  if (features.is_compatibility()) use_plain_transfer(restorer);
}

void use_plain_blits(const Features& features, Restorer& restorer) {
  // Blits heed the first scissor box only, and the others must stay as they are.
  if (!features.offers_any("GL_VERSION_4_1 GL_ARB_viewport_array GL_OES_viewport_array")) {
    restorer.enable(GL_SCISSOR_TEST, false);
  } else if (glIsEnabledi(GL_SCISSOR_TEST, 0) == GL_TRUE) {
    glDisablei(GL_SCISSOR_TEST, 0);
    restorer.at_end([] { glEnablei(GL_SCISSOR_TEST, 0); });
  }
  if (features.since(30, 30)) restorer.enable(GL_RASTERIZER_DISCARD, false);
}

Pixels read_target(Windows& windows, const RenderTarget& target, const std::optional<Rect>& part) {
  const Current current = windows.current();
  Pixels pixels;
  windows.borrow({current.context, current.draw, target.framebuffer == 0 ? current.draw : current.read}, [&] {
    pixels = read_current(*current.context, target, part.value_or(Rect{0, 0, target.width, target.height}));
  });
  return pixels;
}

Image take_picture(Windows& windows, const ReplaySpec& spec, bool of_window) {
  const Context* context = windows.current().context.get();
  if (context == nullptr) fail("there is no picture: no context is current");
  const OwnCalls own(*context);
  return read_target(windows, visible_target(windows.current(), of_window || spec.snapshot_window)).to_image();
}

void wait_for_drawing(Windows& windows) {
  try {
    const OwnCalls own(*windows.current().context);
    RenderTarget target = visible_target(windows.current(), false);
    if (target.framebuffer == 0) target.samples = 0;  // Any sample will do, and resolving all would take time.
    if (target.aspect == Aspect::color) read_target(windows, target, Rect{0, 0, 1, 1});
  } catch (const Error&) {
    // Nothing is bound that has a pixel.
  }
  glFinish();
}

}  // namespace retrace
