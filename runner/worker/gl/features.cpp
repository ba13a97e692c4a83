#include "gl/features.hpp"

#include <algorithm>
#include <cstdio>

#include "base/text.hpp"
#include "window/code_owner.hpp"

namespace retrace {
namespace {

std::string text_of(const GLubyte* text) { return text == nullptr ? "" : reinterpret_cast<const char*>(text); }

}  // namespace

GLint get_integer(GLenum name) {
  GLint values[4] = {};
  glGetIntegerv(name, values);
  return values[0];
}

Features Features::of_current_context() {
  const CodeOwner in(CodeOwner::driver);  // A stub may give any address for a string.
  Features features;
  features.renderer = text_of(glGetString(GL_RENDERER));
  features.vendor = text_of(glGetString(GL_VENDOR));
  features.version = text_of(glGetString(GL_VERSION));
  Profile& profile = features.profile;
  profile.es = features.version.starts_with("OpenGL ES");
  const std::size_t digits = features.version.find_first_of("0123456789");
  if (digits == std::string::npos ||
      std::sscanf(features.version.c_str() + digits, "%d.%d", &profile.major, &profile.minor) != 2) {
    fail("the driver gives '{}' as its GL version", features.version);
  }

  if (features.since(30, 30)) {
    const GLint count = get_integer(GL_NUM_EXTENSIONS);
    for (GLint i = 0; i < count; ++i) features.extensions.insert(text_of(glGetStringi(GL_EXTENSIONS, i)));
  } else {
    for (std::string& name : split(text_of(glGetString(GL_EXTENSIONS)), ' '))
      features.extensions.insert(std::move(name));
  }
  if (features.since(32, 0)) {
    profile.core = (get_integer(GL_CONTEXT_PROFILE_MASK) & GL_CONTEXT_CORE_PROFILE_BIT) != 0;
  } else if (features.since(31, 0)) {
    profile.core = !features.has("GL_ARB_compatibility");
  }

  const auto with = [&](int desktop, int embedded, std::string_view names) {
    return features.since(desktop, embedded) || features.offers_any(names);
  };
  features.framebuffers = with(30, 20, "GL_ARB_framebuffer_object GL_EXT_framebuffer_object GL_OES_framebuffer_object");
  features.read_framebuffer = with(30, 30, "GL_ARB_framebuffer_object GL_EXT_framebuffer_blit");
  features.pixel_buffers = with(21, 30, "GL_ARB_pixel_buffer_object GL_NV_pixel_buffer_object");
  features.query_buffers = with(44, 0, "GL_ARB_query_buffer_object GL_AMD_query_buffer_object");
  features.pipelines =
      with(41, 31, "GL_ARB_separate_shader_objects") || (profile.es && features.has("GL_EXT_separate_shader_objects"));
  features.debug_output = with(43, 32, "GL_KHR_debug");
  features.texture_level_queries = features.since(10, 31);
  if (with(31, 30, "GL_ARB_uniform_buffer_object")) {
    features.uniform_alignment = get_integer(GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT);
  }
  if (with(43, 31, "GL_ARB_shader_storage_buffer_object")) {
    features.storage_alignment = get_integer(GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT);
  }
  if (with(43, 32, "GL_ARB_texture_buffer_range GL_OES_texture_buffer GL_EXT_texture_buffer")) {
    features.texture_alignment = get_integer(GL_TEXTURE_BUFFER_OFFSET_ALIGNMENT);
  }
  return features;
}

bool Features::offers_any(std::string_view providers) const {
  const Strings names = split(providers, ' ');
  return std::any_of(names.begin(), names.end(), [&](const std::string& name) {
    const auto number = [&] { return (name[name.size() - 3] - '0') * 10 + (name.back() - '0'); };
    if (name.starts_with("GL_VERSION_ES_CM_")) return profile.es && profile.major == 1;
    if (name.starts_with("GL_VERSION_")) return since(number(), 0);
    if (name.starts_with("GL_ES_VERSION_")) return since(0, number());
    return has(name);
  });
}

}  // namespace retrace
