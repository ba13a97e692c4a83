#include "window/library.hpp"

#include <dlfcn.h>
#include <epoxy/egl.h>
#include <epoxy/gl.h>
#include <link.h>

#include <cstdlib>
#include <string_view>
#include <utility>

#include "window/code_owner.hpp"

namespace retrace {
namespace {

void* open_library(const fs::path& path) {
  void* handle = ::dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (handle == nullptr) fail("cannot load the GL library: {}", ::dlerror());
  return handle;
}

/// dlsym() also searches a library's dependencies, and for a translation layer those hold the system's driver.
void* own_symbol(void* handle, const char* name) {
  void* symbol = handle == nullptr ? nullptr : ::dlsym(handle, name);
  link_map* library = nullptr;
  Dl_info owner;
  const bool is_own = symbol != nullptr && ::dlinfo(handle, RTLD_DI_LINKMAP, &library) == 0 &&
                      ::dladdr(symbol, &owner) != 0 && std::string_view(owner.dli_fname) == library->l_name;
  return is_own ? symbol : nullptr;
}

template <class Result, class... Arguments, class Name>
void point_at(const Library& library, Result (*&pointer)(Arguments...), Name) {
  static const auto entry = reinterpret_cast<Result (*)(Arguments...)>(library.find(Name()()));
  pointer = [](Arguments... arguments) -> Result {
    if (entry == nullptr) fail("the GL library has no {}", Name()());
    const CodeOwner in(CodeOwner::driver);
    return entry(arguments...);
  };
}

/// The user's own values win.
void set_defaults_for_layers() {
  ::setenv("EGL_PLATFORM", "surfaceless", 0);  // A layer opens the default display beneath itself.
  ::setenv("LIBGL_NOPSA", "1", 0);  // gl4es would draw with the programs that an earlier build left in the home folder.
  ::setenv("LIBGL_NOCLEAN", "1", 0);  // gl4es crashes at exit in freeing any display list.
}

}  // namespace

Library::Library(const DriverRequest& request) {
  constexpr const char* kSystemEgl = "libEGL.so.1";
  const auto look_up_in = [](void* handle, const char* name) {
    return reinterpret_cast<LookUp>(own_symbol(handle, name));
  };
  if (!request.egl.empty()) set_defaults_for_layers();
  gl_ = request.gl.empty() ? nullptr : open_library(request.gl);
  egl_ = open_library(request.egl.empty() ? kSystemEgl : request.egl);
  if (gl_ == nullptr && own_symbol(egl_, "eglGetProcAddress") == nullptr &&
      own_symbol(egl_, "glGetString") != nullptr) {
    gl_ = std::exchange(egl_, open_library(kSystemEgl));
  }
  look_up_egl_ = look_up_in(egl_, "eglGetProcAddress");
  if (look_up_egl_ == nullptr) {
    fail_at({.file = request.egl}, "is no EGL library: it does not export eglGetProcAddress, nor GL's glGetString");
  }
  // The system's EGL would hand out the system's GL, past the library.
  look_up_gl_ = look_up_in(gl_, "glXGetProcAddressARB");
  if (look_up_gl_ == nullptr && (gl_ == nullptr || !request.gl.empty())) look_up_gl_ = look_up_egl_;

#define RETRACE_OWN_CALL(function) point_at(*this, function, [] { return #function; });
#include "own_calls.inc"
#undef RETRACE_OWN_CALL
}

void* Library::find(const char* name) const {
  const CodeOwner in(CodeOwner::driver);
  const bool is_gl = name[0] == 'g';
  if (void* entry = is_gl ? own_symbol(gl_, name) : nullptr) return entry;
  if (void* entry = own_symbol(egl_, name)) return entry;
  const LookUp look_up = is_gl ? look_up_gl_ : look_up_egl_;
  return look_up == nullptr ? nullptr : look_up(name);
}

}  // namespace retrace
