// The EGL functions that every implementation exports. The others come from eglGetProcAddress.
#include <EGL/egl.h>
#include <dlfcn.h>

#include <csignal>

#include "layer/faults.hpp"
#include "layer/system_driver.hpp"

namespace {

void* own_function(const char* name) {
  Dl_info self;
  ::dladdr(reinterpret_cast<void*>(own_function), &self);
  return ::dlsym(::dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD), name);
}

void* egl_function(const char* name) {
  if (fault_layer::fault("crash_in") == name) fault_layer::crash(SIGSEGV);
  void* habit = fault_layer::half_written_function(name);
  return habit != nullptr ? habit : fault_layer::system_function(name);
}

}  // namespace

FAULT_LAYER_EXPORT __eglMustCastToProperFunctionPointerType eglGetProcAddress(const char* name) {
  void* own = own_function(name);
  if (fault_layer::lacks(name) || (own == nullptr && fault_layer::fault("mobilegl"))) return nullptr;
  return reinterpret_cast<void (*)()>(own != nullptr ? own : fault_layer::system_function(name));
}

// NOLINTBEGIN(bugprone-macro-parentheses): `parameters` and `arguments` come in their own.
#define FORWARD(Result, name, parameters, arguments)                           \
  FAULT_LAYER_EXPORT Result name parameters {                                  \
    return reinterpret_cast<decltype(&(name))>(egl_function(#name)) arguments; \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
FORWARD(EGLBoolean, eglBindAPI, (EGLenum a), (a))
FORWARD(EGLBoolean, eglChooseConfig, (EGLDisplay a, const EGLint* b, EGLConfig* c, EGLint d, EGLint* e), (a, b, c, d, e))
FORWARD(EGLContext, eglCreateContext, (EGLDisplay a, EGLConfig b, EGLContext c, const EGLint* d), (a, b, c, d))
FORWARD(EGLSurface, eglCreatePbufferSurface, (EGLDisplay a, EGLConfig b, const EGLint* c), (a, b, c))
FORWARD(EGLBoolean, eglDestroyContext, (EGLDisplay a, EGLContext b), (a, b))
FORWARD(EGLBoolean, eglDestroySurface, (EGLDisplay a, EGLSurface b), (a, b))
FORWARD(EGLBoolean, eglGetConfigAttrib, (EGLDisplay a, EGLConfig b, EGLint c, EGLint* d), (a, b, c, d))
FORWARD(EGLDisplay, eglGetDisplay, (EGLNativeDisplayType a), (a))
FORWARD(EGLint, eglGetError, (), ())
FORWARD(EGLBoolean, eglInitialize, (EGLDisplay a, EGLint* b, EGLint* c), (a, b, c))
FORWARD(EGLBoolean, eglMakeCurrent, (EGLDisplay a, EGLSurface b, EGLSurface c, EGLContext d), (a, b, c, d))
FORWARD(const char*, eglQueryString, (EGLDisplay a, EGLint b), (a, b))
FORWARD(EGLBoolean, eglSwapBuffers, (EGLDisplay a, EGLSurface b), (a, b))
FORWARD(EGLBoolean, eglTerminate, (EGLDisplay a), (a))
// clang-format on
