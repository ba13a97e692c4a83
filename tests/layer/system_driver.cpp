#include "layer/system_driver.hpp"

#include <dlfcn.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>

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

std::FILE* call_list() {
  static std::FILE* const file = fault("calls") ? std::fopen(fault("calls")->c_str(), "a") : nullptr;
  return file;
}

constexpr std::size_t kMostIntegers = 16;

/// Stands in for a function of any signature. On 64-bit Linux each integer or pointer argument has a word of its own,
/// in order, and floats travel apart. The words past the last argument mean nothing.
template <class... Words>
std::size_t list_arguments(Words... words) {
  (std::fprintf(call_list(), " %zu", words), ...);
  std::fputc('\n', call_list());
  std::fflush(call_list());
  return 0;
}

template <std::size_t... index>
void* any_function(std::index_sequence<index...>) {
  return reinterpret_cast<void*>(&list_arguments<decltype(index)...>);
}

}  // namespace

void* system_function(const char* name) {
  static void* const egl = load_system_egl();
  static const auto look_up = reinterpret_cast<void* (*)(const char*)>(::dlsym(egl, "eglGetProcAddress"));
  void* exported = ::dlsym(egl, name);
  return exported != nullptr ? exported : look_up(name);
}

bool lacks(const char* name) { return fault("lack") && std::string_view(name).starts_with(*fault("lack")); }

void* next_function(const char* name, void*& resolved) {
  static const std::string first_swallowed = fault("swallow").value_or("");
  static const std::string crashing = fault("crash_in").value_or("");
  static bool swallows = false;
  if (name == crashing) crash(SIGSEGV);
  if (call_list() != nullptr) {
    swallows |= name == first_swallowed;
    const std::string_view function = name;
    const bool is_question =
        function.starts_with("glGet") || function.starts_with("glIs") || function == "glReadPixels";
    const bool is_swallowed = swallows && !is_question;
    std::fprintf(call_list(), is_swallowed ? "%s" : "%s\n", name);
    std::fflush(call_list());
    if (is_swallowed) return any_function(std::make_index_sequence<kMostIntegers>());
  }
  if (resolved == nullptr && fault("stub") == name) resolved = reinterpret_cast<void*>(+[] { return 1; });
  if (resolved == nullptr) resolved = hook_for(name);
  if (resolved == nullptr) resolved = system_function(name);
  return resolved;
}

}  // namespace fault_layer
