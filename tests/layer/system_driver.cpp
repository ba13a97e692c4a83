#include "layer/system_driver.hpp"

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

#include "layer/faults.hpp"

namespace fault_layer {
namespace {

void* load_system_egl() {
  prepare_process();
  void* library = ::dlopen("libEGL.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    std::fprintf(stderr, "fault layer: %s\n", ::dlerror());
    std::abort();
  }
  return library;
}

}  // namespace

void* system_function(const char* name) {
  static void* const egl = load_system_egl();
  static const auto look_up = reinterpret_cast<void* (*)(const char*)>(::dlsym(egl, "eglGetProcAddress"));
  void* exported = ::dlsym(egl, name);
  return exported != nullptr ? exported : look_up(name);
}

void* next_function(const char* name, void*& resolved) {
  static std::FILE* const calls = fault("calls") ? std::fopen(fault("calls")->c_str(), "a") : nullptr;
  if (calls != nullptr) {
    std::fprintf(calls, "%s\n", name);
    std::fflush(calls);
  }
  if (resolved == nullptr) resolved = hook_for(name);
  if (resolved == nullptr) resolved = system_function(name);
  return resolved;
}

}  // namespace fault_layer
