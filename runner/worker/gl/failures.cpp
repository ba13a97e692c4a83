#include "gl/failures.hpp"

#include <utility>

#include "base/text.hpp"

namespace retrace {

void Failures::add_broken(const Context& context, ObjectClass object_class, std::uint64_t traced, std::size_t message) {
  if (!is_wanted_) return;
  Built& broken = built(context, object_class, traced);
  broken.logs.insert(message);
  for (const std::uint64_t name : broken.shaders) {
    const Built& shader = built(context, ObjectClass::shader, name);
    broken.logs.insert(shader.logs.begin(), shader.logs.end());
    broken.failed_in_recording |= shader.failed_in_recording;
  }
}

void Failures::use(const Call& call, const Context& context, std::uint64_t program) {
  const Built& used = built(context, ObjectClass::program, program);
  if (used.failed_in_recording) return;
  for (const std::size_t log : used.logs) add(log, call);
}

void Failures::before(const Call& call, const Function& function, const Context& context) {
  const std::string_view name = function.canonical().name;
  const auto first = static_cast<std::uint64_t>(call[0].integer());
  const auto second = static_cast<std::uint64_t>(call[1].integer());
  OfContext& of_context = contexts_[context.number];
  if (function.render == Render::draw || function.render == Render::dispatch) {
    use(call, context, of_context.program);
  } else if (name == "glUseProgram") {
    of_context.program = first;
  } else if (name == "glUseProgramStages") {
    use(call, context, call[2].integer());
  } else if (name == "glCreateProgram" || name == "glCreateShader") {
    built(context, function.result_class, call.result.integer()) = {};
  } else if (name == "glAttachShader") {
    built(context, ObjectClass::program, first).shaders.insert(second);
  } else if (name == "glDetachShader") {
    built(context, ObjectClass::program, first).shaders.erase(second);
  } else if (name == "glCompileShader" || name == "glLinkProgram" || name == "glProgramBinary") {
    Built& again = built(context, function.parameters[0].object_class, first);
    again = {.shaders = again.shaders};
  } else if (name == "glGetShaderiv" || name == "glGetProgramiv" || name == "glGetObjectParameterivARB") {
    const bool asks_status = second == GL_COMPILE_STATUS || second == GL_LINK_STATUS;
    if (asks_status && !call[2].items().empty() && call[2].items()[0].integer() == GL_FALSE)
      built(context, function.parameters[0].object_class, first).failed_in_recording = true;
  } else if (name == "glGetError") {
    const std::vector<Failure> errors = std::exchange(of_context.unconfirmed, {});
    if (!call.result.is_null() && call.result.integer() == GL_NO_ERROR)
      all_.insert(all_.end(), errors.begin(), errors.end());
  }
}

void Failures::after(const Call& call, const Function& function, const Context& context, const Messages& messages) {
  OfContext& of_context = contexts_[context.number];
  for (const std::size_t error : messages.fresh_errors()) {
    const std::string text = messages.text_of(error);
    if (contains(text, "OUT_OF_MEMORY")) {
      add(error, call);
    } else if (of_context.incomplete && function.render != Render::none && contains(text, "INVALID_FRAMEBUFFER")) {
      add(*of_context.incomplete, call);
    } else {
      of_context.unconfirmed.push_back({error, call.number});
    }
  }
}

}  // namespace retrace
