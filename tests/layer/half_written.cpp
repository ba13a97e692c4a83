// The fault `mobilegl`: the habits of a layer that is half written, as MobileGL of June 2026 has them.
//   It reports no EGL extensions, and its surfaces need EGL_PLATFORM=surfaceless.
//   It refuses a make-current without a surface, and releasing a context.
//   It has one GL state for the process, which outlives its contexts, and one surface. A new one loses all objects.
//   Programs and shaders count from 1 each.
//   It answers 3.3 core to every request. Many functions are silent stubs that return 1.
//   It has no KHR_debug. It queues every error without end, and queries that it does not know raise one.
//   glReadPixels traps for all but RGBA and RGBA_INTEGER, and for GL_UNSIGNED_SHORT, after a FATAL line in the log.
//   It does not tell the type of an attachment, and reads nothing, without an error, from a float one as bytes.
#include <EGL/egl.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "layer/faults.hpp"
#include "layer/system_driver.hpp"

namespace fault_layer {
namespace {

bool is_half_written() {
  static const bool asked = fault("mobilegl").has_value();
  return asked;
}

EGLContext only_context = EGL_NO_CONTEXT;
EGLSurface only_surface = EGL_NO_SURFACE;
EGLint egl_error = EGL_SUCCESS;
std::deque<GLenum> gl_errors;
std::vector<unsigned> driver_names[2];  // Of programs and of shaders, from the caller's 1 on.

EGLBoolean refuse(EGLint error) {
  egl_error = error;
  return EGL_FALSE;
}

EGLint get_egl_error() { return egl_error; }
const char* query_string(EGLDisplay, EGLint) { return ""; }
EGLBoolean succeed() { return EGL_TRUE; }
EGLContext create_context() { return &only_context; }

EGLSurface create_pbuffer(EGLDisplay display, EGLConfig config, const EGLint* attributes) {
  const char* platform = std::getenv("EGL_PLATFORM");
  if (platform == nullptr || std::string_view(platform) != "surfaceless") return refuse(EGL_BAD_ALLOC), EGL_NO_SURFACE;
  const EGLint core[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
  call_system<EGLBoolean>("eglBindAPI", EGLenum{EGL_OPENGL_API});
  only_context = call_system<EGLContext>("eglCreateContext", display, config, EGL_NO_CONTEXT, &core[0]);
  only_surface = call_system<EGLSurface>("eglCreatePbufferSurface", display, config, attributes);
  return only_surface;
}

EGLBoolean make_current(EGLDisplay display, EGLSurface draw, EGLSurface, EGLContext context) {
  if (draw == EGL_NO_SURFACE || context == EGL_NO_CONTEXT) return refuse(EGL_BAD_MATCH);
  return call_system<EGLBoolean>("eglMakeCurrent", display, only_surface, only_surface, only_context);
}

GLenum get_error() {
  if (gl_errors.empty()) return call_system<GLenum>("glGetError");
  const GLenum error = gl_errors.front();
  gl_errors.pop_front();
  return error;
}

void get_integer(GLenum name, GLint* values) {
  call_system("glGetIntegerv", name, values);
  if (name == GL_CURRENT_PROGRAM) {
    *values = static_cast<GLint>(numbered_for_caller(false, *values));
  }
  // As many as a layer collects from queries that it does not know.
  constexpr std::size_t kErrorsOfAQuery = 20;
  if (name == GL_CONTEXT_PROFILE_MASK || name == GL_UNPACK_ALIGNMENT || name == GL_MAX_COLOR_ATTACHMENTS) {
    gl_errors.insert(gl_errors.end(), kErrorsOfAQuery, GL_INVALID_ENUM);
  }
}

const char* get_extension(GLenum, GLuint) { return "GL_ARB_framebuffer_object"; }

void get_attachment(GLenum target, GLenum attachment, GLenum name, GLint* value) {
  if (name == GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) return gl_errors.push_back(GL_INVALID_ENUM);
  call_system("glGetFramebufferAttachmentParameteriv", target, attachment, name, value);
}

bool reads_floats() {
  GLint type = 0;
  call_system("glGetIntegerv", GL_IMPLEMENTATION_COLOR_READ_TYPE, &type);
  return type == GL_FLOAT || type == GL_HALF_FLOAT;
}

void read_or_trap(GLint x, GLint y, GLsizei width, GLsizei height, GLenum format, GLenum type, void* pixels) {
  if ((format != GL_RGBA && format != GL_RGBA_INTEGER) || type == GL_UNSIGNED_SHORT) {
    write_mobilegl_log("[FATAL] Assertion failed: only RGBA can be read");
    for (int line = 0; line < 10; ++line) write_mobilegl_log("  at frame " + std::to_string(line));
    crash(SIGTRAP);
  }
  if (type == GL_UNSIGNED_BYTE && reads_floats()) return;
  call_system("glReadPixels", x, y, width, height, format, type, pixels);
}

std::size_t silent_stub() { return 1; }

}  // namespace

unsigned numbered_for_caller(bool is_shader, unsigned name) {
  if (!is_half_written() || name == 0) return other_name(name);
  std::vector<unsigned>& names = driver_names[is_shader ? 1 : 0];
  if (std::ranges::count(names, name) == 0) names.push_back(name);
  return std::ranges::find(names, name) - names.begin() + 1;
}

unsigned numbered_for_driver(bool is_shader, unsigned name) {
  if (!is_half_written() || name == 0) return other_name(name);
  const std::vector<unsigned>& names = driver_names[is_shader ? 1 : 0];
  return name <= names.size() ? names[name - 1] : ~0U;
}

void* half_written_function(const char* name) {
  if (!is_half_written()) return nullptr;
  const auto address = [](auto* function) { return reinterpret_cast<void*>(function); };
  static const std::map<std::string_view, void*> functions = {
      {"eglGetError", address(get_egl_error)},
      {"eglQueryString", address(query_string)},
      {"eglCreateContext", address(create_context)},
      {"eglDestroyContext", address(succeed)},
      {"eglBindAPI", address(succeed)},
      {"eglCreatePbufferSurface", address(create_pbuffer)},
      {"eglMakeCurrent", address(make_current)},
      {"glGetError", address(get_error)},
      {"glGetIntegerv", address(get_integer)},
      {"glGetStringi", address(get_extension)},
      {"glReadPixels", address(read_or_trap)},
      {"glGetFramebufferAttachmentParameteriv", address(get_attachment)},
      {"glBegin", address(silent_stub)},
      {"glEnd", address(silent_stub)},
      {"glGenLists", address(silent_stub)},
      {"glBindVertexBuffer", address(silent_stub)},
      {"glCopyImageSubData", address(silent_stub)},
      {"glCopyBufferSubData", address(silent_stub)},
      {"glGetTexImage", address(silent_stub)},
      {"glClientWaitSync", address(silent_stub)},
      {"glDebugMessageCallback", address(silent_stub)},
  };
  const auto found = functions.find(name);
  return found == functions.end() ? nullptr : found->second;
}

}  // namespace fault_layer
