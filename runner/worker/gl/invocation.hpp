#pragma once

#include <string_view>

#include "gl/failures.hpp"
#include "gl/mappings.hpp"
#include "gl/messages.hpp"
#include "gl/pixel_size.hpp"
#include "gl/scratch.hpp"
#include "gl/shared_images.hpp"
#include "gl/windows.hpp"
#include "model/function.hpp"
#include "window/code_owner.hpp"

namespace retrace {

/// A draw, the start of one, or a dispatch.
inline bool runs_shaders(const Function& function) {
  return function.render == Render::draw || function.render == Render::dispatch ||
         std::string_view(function.name) == "glBegin";
}

/// What all the calls of a replay share.
struct ReplayState {
  const ReplaySpec& spec;
  Messages messages;
  Windows windows;
  Failures failures;
  SharedImages images;
  Mappings mappings;
  Scratch scratch;
};

/// One GL call on its way from the trace to the driver. It lives for that call only.
struct Invocation {
  /// Leaves `slots` unset: clearing them would cost as much as the rest of a small call.
  Invocation(const Call& recorded, const Function& described, void* driver_entry, Context& current, ReplayState& shared)
      : call(recorded),
        function(described),
        entry(driver_entry),
        context(current),
        windows(shared.windows),
        mappings(shared.mappings),
        messages(shared.messages),
        scratch(shared.scratch),
        failures(shared.failures),
        images(shared.images),
        spec(shared.spec) {}

  const Call& call;
  const Function& function;
  void* entry;
  Context& context;
  Windows& windows;
  Mappings& mappings;
  Messages& messages;
  Scratch& scratch;
  Failures& failures;
  SharedImages& images;
  const ReplaySpec& spec;
  Slot slots[kMostParameters];

  /// All that a function without a handler needs: prepare(), then invoke().
  std::uint64_t run() {
    prepare();
    return invoke();
  }
  /// Fills `slots` from the recorded arguments, by the role of each parameter.
  void prepare();
  /// Calls the driver with `slots`, and learns the names that it hands out.
  std::uint64_t invoke();
  /// The same, without learning names.
  std::uint64_t call_driver();
  /// The same, without a look at errors either.
  std::uint64_t enter_driver() {
    const CodeOwner in(CodeOwner::driver);
    return function.call(entry, slots);
  }

  /// The recorded argument of this name; null where the function has none.
  const Value& operator[](std::string_view parameter) const { return call[function.index_of(parameter)]; }
  Slot& slot(std::string_view parameter) { return slots[function.index_of(parameter)]; }
  void set_pointer(std::size_t index, const void* pointer) {
    slots[index].bits = reinterpret_cast<std::uintptr_t>(pointer);
  }
  /// The real name in the argument, which prepare() need not have seen.
  GLuint real_name(std::size_t index) {
    return static_cast<GLuint>(context.real_name(class_of(function, index, call), call[index].integer()));
  }
  /// The pixels that the arguments format, type, width, height and depth describe.
  PixelBlock pixel_block() const;
  /// Bytes of the trace, or an offset, as the driver takes them. Throws an Error if fewer than `needed` were recorded.
  const void* bytes(const Value& value, std::uint64_t needed, const char* what);
  void warn(std::string_view text) { messages.add("warning", text); }
  /// The call does not do what it did in the recording.
  void warn_of_failure(std::string_view text) { failures.add(messages.add("warning", text), call); }

 private:
  const void* pointer_for(std::size_t index);
  std::uint64_t count_needed(const Parameter& parameter) const;
  const void* pixels(const Value& value, const Parameter& parameter);
  const void* numbers(const Value& value, const Parameter& parameter);
  const void* pointers(const Value& value, const Parameter& parameter);
  const void* client_array(const Value& value);
  void note_source(ArraySources::Source source, std::size_t vertices = SIZE_MAX);
  GLint location(const Value& value);
};

}  // namespace retrace
