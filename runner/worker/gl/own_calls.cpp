#include "gl/own_calls.hpp"

#include <map>

#include "gl/progress_page.hpp"
#include "model/function.hpp"
#include "window/code_owner.hpp"

namespace retrace {
namespace {

bool has_unchecked_calls = false;
std::map<std::string, std::string> unusable_work;

/// Finds the function, or else an alias of it such as its OES form.
void* find_any(const WindowSystem& system, const char* name) {
  if (void* entry = system.find_function(name)) return entry;
  const Function* wanted = find_function(name);
  if (wanted == nullptr) return nullptr;
  for (const Function& other : all_functions()) {
    void* entry = other.canonical_index == wanted->canonical_index ? system.find_function(other.name) : nullptr;
    if (entry != nullptr) return entry;
  }
  return nullptr;
}

struct InOwnCall {
  explicit InOwnCall(const char* name) { progress_page().own_function.store(name, std::memory_order_relaxed); }
  InOwnCall(const InOwnCall&) = delete;
  InOwnCall& operator=(const InOwnCall&) = delete;
  ~InOwnCall() {
    progress_page().own_function.store(nullptr, std::memory_order_relaxed);
    has_unchecked_calls = true;
  }

  const CodeOwner in{CodeOwner::driver};
};

template <class Result, class... Arguments, class Name>
void route(const WindowSystem& system, Result (*&pointer)(Arguments...), Name) {
  static const auto entry = reinterpret_cast<Result (*)(Arguments...)>(find_any(system, Name()()));
  pointer = [](Arguments... arguments) -> Result {
    if (entry == nullptr) fail("the GL library has no {}", Name()());
    const InOwnCall noted{Name()()};
    return entry(arguments...);
  };
}

}  // namespace

void route_own_calls(const WindowSystem& system, const DriverRequest& request) {
  unusable_work = request.unusable;
#define RETRACE_OWN_CALL(function) route(system, function, [] { return #function; });
#include "own_calls.inc"
#undef RETRACE_OWN_CALL
}

bool may_have_own_errors() { return has_unchecked_calls; }

GLenum take_gl_error() {
  const GLenum error = glGetError();
  has_unchecked_calls = false;
  return error;
}

bool take_gl_errors() {
  // GL has a few flags, but some layers queue every error, and a lost context answers for ever.
  constexpr int kLongestQueue = 1 << 16;
  int count = 0;
  for (GLenum error = take_gl_error(); error != GL_NO_ERROR; error = take_gl_error()) {
    if (++count == kLongestQueue || error == GL_CONTEXT_LOST) break;
  }
  return count > 0;
}

OwnCalls::OwnCalls(const Context& context) : was_reporting_(context.features.debug_output) {
  if (was_reporting_) was_reporting_ = glIsEnabled(GL_DEBUG_OUTPUT) == GL_TRUE;
  if (was_reporting_) glDisable(GL_DEBUG_OUTPUT);
  take_gl_errors();
}

OwnCalls::~OwnCalls() {
  take_gl_errors();
  if (was_reporting_) glEnable(GL_DEBUG_OUTPUT);
}

OptionalWork::OptionalWork(const char* what) : outer_(progress_page().optional_work) {
  if (const auto crash = unusable_work.find(what); crash != unusable_work.end()) {
    throw Unreadable(fmt::format("retrace cannot {} on this driver: {}", what, crash->second));
  }
  progress_page().optional_work = what;
}

OptionalWork::~OptionalWork() { progress_page().optional_work = outer_; }

}  // namespace retrace
