#include "gl/shared_images.hpp"

#include <utility>

#include "gl/invocation.hpp"
#include "gl/restorer.hpp"

namespace retrace {
namespace {

/// Binds a new 2D texture until `restorer` ends. An image keeps its memory beyond that.
GLuint bind_scratch_texture(Restorer& restorer) {
  GLuint texture = 0;
  glGenTextures(1, &texture);
  restorer.at_end([=] { glDeleteTextures(1, &texture); });
  restorer.set(GL_TEXTURE_BINDING_2D, texture, [](GLint name) { glBindTexture(GL_TEXTURE_2D, name); });
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  return texture;
}

/// The snapshot was not made for the application's unpack state.
void use_plain_unpacking(const Features& features, Restorer& restorer) {
  const auto store = [&](GLenum name, GLint value) {
    restorer.set(name, value, [name](GLint setting) { glPixelStorei(name, setting); });
  };
  store(GL_UNPACK_ALIGNMENT, 4);
  if (features.since(10, 30) || features.has("GL_EXT_unpack_subimage")) {
    for (const GLenum name : {GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS}) store(name, 0);
  }
  if (features.pixel_buffers)
    restorer.set(GL_PIXEL_UNPACK_BUFFER_BINDING, 0, [](GLint name) { glBindBuffer(GL_PIXEL_UNPACK_BUFFER, name); });
}

}  // namespace

void SharedImages::create(const window::CreateImage& event, Context* owner) {
  SharedImage& image = images_[event.image];
  image = {.is_own = event.source.target != 0, .width = event.width, .height = event.height};
  if (!image.is_own || owner == nullptr || !owner->native) return;
  ImageSource source = event.source;
  source.name = owner->real_name(source.target == GL_RENDERBUFFER ? ObjectClass::renderbuffer : ObjectClass::texture,
                                 source.name);
  image.native = system_.create_image(owner->native, source);
}

void SharedImages::make_blank(Context& context, SharedImage& image) const {
  Restorer restorer;
  use_plain_unpacking(context.features, restorer);
  const GLuint texture = bind_scratch_texture(restorer);
  require_possible_window({}, image.width, image.height);
  const std::vector<char> zeros(image.width * image.height * 4);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, image.width, image.height, 0, GL_RGBA, GL_UNSIGNED_BYTE, zeros.data());
  image.native = system_.create_image(context.native, {GL_TEXTURE_2D, texture});
}

void SharedImages::attach(Invocation& call) {
  const auto handle = static_cast<Handle>(call["image"].integer());
  SharedImage& image = images_[handle];
  can_attach_ = call.entry != nullptr && system_.has_images();
  if (!can_attach_) image.native.reset();
  const bool gets_snapshot = std::string_view(call.function.name) == "glEGLImageTargetTexture2DOES";
  if (gets_snapshot)
    call.context.attached_image = {handle, static_cast<GLenum>(call["target"].integer()), call.call.number};
  if (!gets_snapshot && !image.native && !image.is_own) {
    if (image.width <= 0 || image.height <= 0)
      fail(
          "cannot be replayed: the image is of another API or process, and the trace holds neither its size nor its "
          "pixels");
    make_blank(call.context, image);
    constexpr std::string_view kLack = "the trace lacks the pixels of the image, so it starts black";
    // A renderbuffer is there to be drawn into.
    call["target"].integer() == GL_RENDERBUFFER ? call.warn(kLack) : call.warn_of_failure(kLack);
  }
  if (image.native) {
    call.prepare();
    call.set_pointer(call.function.index_of("image"), image.native.get());
    call.invoke();
  } else if (!gets_snapshot) {
    fail("cannot be replayed: the driver makes no EGLImage of this kind");
  } else if (image.is_own) {
    call.warn_of_failure(
        "the driver makes no EGLImage of this kind, so the texture gets the pixels that were recorded, "
        "and does not follow later writes");
  }
}

void SharedImages::upload(Invocation& snapshot, SharedImage& image) const {
  const SharedImage recorded{.width = snapshot["width"].integer(), .height = snapshot["height"].integer()};
  Restorer restorer;
  const GLuint texture = bind_scratch_texture(restorer);
  snapshot.prepare();
  // Whatever else has the image shares the new pixels, so it stays the same image if it can.
  if (image.native && image.width == recorded.width && image.height == recorded.height) {
    glEGLImageTargetTexture2DOES(GL_TEXTURE_2D, image.native.get());
    return glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, image.width, image.height, snapshot["format"].integer(),
                           snapshot["type"].integer(), reinterpret_cast<const void*>(snapshot.slot("pixels").bits));
  }
  snapshot.slot("target").bits = GL_TEXTURE_2D;
  snapshot.invoke();
  image = recorded;
  image.native = system_.create_image(snapshot.context.native, {GL_TEXTURE_2D, texture});
}

bool SharedImages::take_snapshot(Invocation& call) {
  Context& context = call.context;
  const Context::AttachedImage attached = std::exchange(context.attached_image, {});
  SharedImage& image = images_[attached.image];
  const bool is_snapshot = std::string_view(call.function.name) == "glTexImage2D" &&
                           call["target"].integer() == attached.target && (call.call.fake || !has_fake_calls);
  if (image.is_own && image.native) return is_snapshot;
  if (!is_snapshot || call["width"].integer() <= 0 || !call["pixels"].has_bytes()) {
    call.warn_of_failure(fmt::format("the trace lacks the pixels of the EGLImage of call {}", attached.call));
    return is_snapshot;
  }
  Restorer restorer;
  use_plain_unpacking(context.features, restorer);
  if (!image.is_own && can_attach_) upload(call, image);
  if (image.native) {
    glEGLImageTargetTexture2DOES(attached.target, image.native.get());
  } else if (attached.target == GL_TEXTURE_2D) {
    call.run();
  } else {
    call.warn_of_failure("the driver makes no EGLImages, so the external texture has no pixels");
  }
  return true;
}

}  // namespace retrace
