#include "gl/library.hpp"

#include <dlfcn.h>
#include <epoxy/egl.h>
#include <epoxy/gl.h>
#include <link.h>

#include "model/function.hpp"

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
  link_map* owner = nullptr;
  Dl_info ignored;
  const bool is_own = symbol != nullptr && ::dlinfo(handle, RTLD_DI_LINKMAP, &library) == 0 &&
                      ::dladdr1(symbol, &ignored, reinterpret_cast<void**>(&owner), RTLD_DL_LINKMAP) != 0 &&
                      owner == library;
  return is_own ? symbol : nullptr;
}

/// Finds the function, or else an alias of it such as its OES form.
void* find_any(const Library& library, const char* name) {
  if (void* entry = library.find(name)) return entry;
  const Function* wanted = find_function(name);
  if (wanted == nullptr) return nullptr;
  for (const Function& other : all_functions()) {
    void* entry = other.canonical_index == wanted->canonical_index ? library.find(other.name) : nullptr;
    if (entry != nullptr) return entry;
  }
  return nullptr;
}

template <class Result, class... Arguments, class Name>
void point_at(const Library& library, Result (*&pointer)(Arguments...), Name) {
  pointer = reinterpret_cast<Result (*)(Arguments...)>(find_any(library, Name()()));
  if (pointer == nullptr) pointer = [](Arguments...) -> Result { fail("the GL library has no {}", Name()()); };
}

}  // namespace

Library::Library(const fs::path& egl, const fs::path& gl) {
  gl_ = gl.empty() ? nullptr : open_library(gl);
  egl_ = open_library(egl.empty() ? "libEGL.so.1" : egl);
  get_proc_address_ = reinterpret_cast<void* (*)(const char*)>(own_symbol(egl_, "eglGetProcAddress"));
  if (get_proc_address_ == nullptr) fail_at({.file = egl}, "is no EGL library: it does not export eglGetProcAddress");

#define RETRACE_OWN_CALL(function) point_at(*this, function, [] { return #function; });
#include "own_calls.inc"
#undef RETRACE_OWN_CALL
}

void* Library::find(const char* name) const {
  if (void* entry = name[0] == 'g' ? own_symbol(gl_, name) : nullptr) return entry;
  if (void* entry = own_symbol(egl_, name)) return entry;
  return get_proc_address_(name);
}

}  // namespace retrace
